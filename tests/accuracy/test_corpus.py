"""A small fixed slice of the corpus, as a guard against regressions. docs/accuracy.md has the whole."""

import pytest

import harken
from harken.evaluation.streams import score


@pytest.mark.parametrize(
    ("scene", "conditions", "most_missed"),
    [
        ("commands-1", ["noisy", "far"], 0.06),
        ("digits-1", ["quiet", "noisy"], 0.06),
        ("phrases-2", ["in-speech", "far"], 0.06),
        ("commands-3", ["guest"], 0.5),
        ("phrases-1", ["talk"], 0.2),
    ],
)
def test_misses_and_false_alarms(corpus, tmp_path, scene, conditions, most_missed):
    harken.enroll(corpus / "scenes" / scene / "enroll", tmp_path / "model")
    streams = [corpus / "scenes" / scene / f"{condition}.opus" for condition in conditions]
    background = [corpus / "background" / f"{kind}-3.opus" for kind in ("household", "orders", "reading")]
    result = score(harken.load(tmp_path / "model"), streams, background, [0.5])[0.5]
    assert result.rates()["miss"] <= most_missed
    assert result.rates()["wrong"] <= 0.03
    assert not result.alarms


def test_sentences_that_end_in_another_word_give_nothing(corpus, tmp_path):
    scene = corpus / "scenes/lookalikes-1"
    harken.enroll(scene / "enroll", tmp_path / "model")
    rates = score(harken.load(tmp_path / "model"), [scene / "word.opus"], [], [0.5])[0.5].rates()
    assert rates["miss"] <= 0.25
    assert rates["wrong"] <= 0.1


@pytest.mark.parametrize(("scene", "condition", "most_missed"), [("dates-1", "noisy", 0.2), ("phrases-2", "far", 0.1)])
def test_typed_sentences(corpus, tmp_path, scene, condition, most_missed):
    harken.enroll(corpus / "scenes" / scene / "sentences.yaml", tmp_path / "model")
    streams = [corpus / "scenes" / scene / f"{condition}.opus"]
    background = [corpus / "background" / f"{kind}-4.opus" for kind in ("household", "music", "reading")]
    result = score(harken.load(tmp_path / "model"), streams, background, [0.5])[0.5]
    assert result.rates()["miss"] <= most_missed
    assert result.rates()["wrong"] <= 0.03
    assert not result.alarms
