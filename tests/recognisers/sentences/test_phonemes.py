import pytest

from harken.errors import HarkenError
from harken.recognisers.sentences.forms import in_running_speech, with_an_accent
from harken.recognisers.sentences.phonemes import PHONEMES, folded, pronounce


def test_the_phonemes_are_in_the_order_that_the_speller_learnt():
    assert " ".join(PHONEMES) == (
        "i ɪ e ɛ æ a ɑ ɔ o ʊ u ʌ ə ɚ y ø ɨ ɑ̃ ɛ̃ ɔ̃ p b t d k ɡ ʔ f v θ ð s z ʃ ʒ x h ç tʃ dʒ m n ŋ ɲ l ɹ r ʁ j w"
    )


def test_stress_and_length_are_dropped_and_an_affricate_is_one_phoneme():
    assert folded("tʃˈiːz") == ["tʃ", "i", "z"]
    assert folded("ɑ̃_f_ˈɑ̃") == ["ɑ̃", "f", "ɑ̃"]


def test_each_text_keeps_its_own_words_whatever_it_holds():
    said = pronounce(["go. stop", "", "[[x", "cat"], "en-us")
    assert said[:2] == [[["ɡ", "o", "ʊ"], ["s", "t", "ɑ", "p"]], []]
    assert said[3] == [["k", "æ", "t"]]


def test_a_missing_espeak_gives_the_apt_line(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(HarkenError, match="sudo apt install espeak-ng"):
        pronounce(["go"], "en-us")


@pytest.mark.parametrize(
    ("language", "way", "others"),
    [
        ("en-GB", "l aɪ t", ["l aɪ"]),
        ("en", "æ t", []),
        ("en", "t w ɛ n t i", ["t w ɛ n i"]),
        ("en", "æ n d", ["æ n", "ə n"]),
        ("nl", "ɡ e v ə n", ["ɡ e v ə", "x e v ə n", "x e v ə"]),
    ],
)
def test_a_word_is_also_listened_for_as_running_speech_has_it(language, way, others):
    assert [" ".join(one) for one in in_running_speech([tuple(way.split())], language)] == [way, *others]


@pytest.mark.parametrize(("language", "others"), [("en", [("t", "r", "o")]), ("es", [])])
def test_english_sounds_are_also_listened_for_as_foreigners_say_them(language, others):
    assert with_an_accent([("θ", "ɹ", "o")], language) == [("θ", "ɹ", "o"), *others]
