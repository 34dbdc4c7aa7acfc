import numpy as np
import pytest

import harken
from harken import Detection, Detector, NearMiss
from harken.audio import SAMPLE_RATE
from harken.audio.files import read_file
from harken.editing import edits
from harken.model import store
from support.models import clip
from support.sentences import typed, understood
from support.speech import SPEECH, bare, detections, said, scene, silence

FIFTEEN, FIFTY = (f"set the kitchen lights to {number} percent" for number in ("fifteen", "fifty"))
OPPOSED = ["turn on the kitchen light", "bedroom lights on", "a timer for five minutes", "kitchen lights off"]
OPPOSED += ["set a timer for ten minutes"]


@pytest.fixture(scope="module")
def sentences(shared_house):
    return harken.load(shared_house)


@pytest.fixture(scope="module")
def opposed(tmp_path_factory):
    harken.apply(model := tmp_path_factory.mktemp("opposed") / "model", edits.Type(f"({'|'.join(OPPOSED)})", "any"))
    return harken.load(model)


def dim(room, level):
    return "dim", {"room": room, "level": level, "domain": "light"}


def test_each_sentence_gives_its_intent_its_slots_and_its_words(sentences):
    long = "set the living room lights to seventy five percent"
    events = detections(sentences, scene(typed(FIFTEEN), typed(FIFTY), typed(long), said("turn off the light")))
    assert [(event.label, event.slots) for event in events] == [
        dim("kitchen", 15),
        dim("kitchen", 50),
        dim("lounge", 75),
        ("light", {"state": "off"}),
    ]
    assert [event.text for event in events] == [FIFTEEN, FIFTY, long, "turn off the light"]
    assert {(event.kind, type(event.slots.get("level", 0))) for event in events} == {("command", int)}


def test_a_skip_word_is_passed_over(sentences):
    (event,) = detections(sentences, scene(typed("please turn on the light in the kitchen")))
    assert (event.text, event.slots) == ("turn on the light in the kitchen", {"state": "on", "room": "kitchen"})


def test_a_sentence_is_found_amid_other_speech_but_a_short_one_only_alone(sentences):
    amid = np.concatenate([bare(said("sentences", 4)), bare(typed(FIFTY)), bare(said("sentences", 5))])
    assert understood(sentences, amid, said("sentences", 1), said("stop")) == [dim("kitchen", 50), ("stop", {})]


@pytest.mark.parametrize("seconds", [0.3, 1.2])
def test_a_sentence_may_hold_a_hesitation(sentences, seconds):
    halting = np.concatenate([bare(typed("set the kitchen lights to")), silence(seconds), bare(typed("sixty percent"))])
    assert understood(sentences, halting) == [dim("kitchen", 60)]


@pytest.mark.parametrize("decibels", [-42, -39, -36])
def test_in_noise_the_gate_does_not_shut_on_the_soft_end_of_a_sentence(sentences, decibels):
    talk, sentence = bare(said("sentences", 4)), bare(typed("set the living room lights to seventy five percent"))
    audio = scene(silence(10), np.concatenate([talk, talk, 0.35 * sentence]), gap=1.5, noise=decibels)
    assert [(event.label, event.slots) for event in detections(sentences, audio)] == [dim("lounge", 75)]


def test_a_very_faint_word_is_doubted_but_a_quiet_microphone_is_still_heard(sentences):
    audio = scene(said("stop"), typed(FIFTY))
    usual, faint = (detections(sentences, audio * np.float32(gain)) for gain in (1, 0.005))
    assert [event.text for event in faint] == [event.text for event in usual] == ["stop", FIFTY]
    assert faint[0].confidence < usual[0].confidence - 0.01


def delay(vocabulary, samples):
    """From the end of the sentence to its event."""
    detector, audio = Detector(vocabulary), scene(samples, gap=1.5)
    for first in range(0, len(audio), SAMPLE_RATE // 50):
        for event in detector.push(audio[first : first + SAMPLE_RATE // 50]):
            if isinstance(event, Detection):
                return event.text, detector.seconds - event.end


def test_it_waits_for_an_optional_ending_and_not_for_a_sentence_that_cannot_go_on(sentences):
    whole, start = (delay(sentences, said(text)) for text in ("open the door to the garden", "open the door"))
    assert (whole[0], start[0]) == ("open the door to the garden", "open the door")
    assert whole[1] < 0.45 < start[1] < 1


def test_what_is_outside_the_grammar_gives_nothing(sentences):
    unlisted = (
        typed("set the garage lights to twenty percent"),
        typed("set the kitchen lights to one hundred and forty"),
    )
    others = [said("others", text) for text in ("turn on the radio", "mop", "kites")]
    assert understood(sentences, *unlisted, *others, said("sentences", 3), typed("set the kitchen lights to")) == []


def test_a_value_that_is_not_listed_is_not_taken_for_the_nearest_one(tmp_path):
    rooms = ["hall", "bedroom", "garden", "office", "attic", "cellar", "porch", "laundry", "gym", "library", "lounge"]
    for sentence in ("set the {room} lights to {0..100} percent", "please turn on the light in the {room}"):
        harken.apply(tmp_path / "model", edits.Type(sentence, sentence.split()[0], lists={"room": rooms}))
    unlisted = [FIFTY, "set the garage lights to twenty percent", "set the living room lights to seventy five percent"]
    clips = [typed(text) for text in (*unlisted, "please turn on the light in the kitchen")]
    assert understood(harken.load(tmp_path / "model"), *clips, said("sentences", 2)) == [("please", {"room": "hall"})]


@pytest.mark.parametrize(
    ("before", "after", "is_heard"), [(1.0, 1.0, True), (0.4, 1.0, False), (1.0, 0.35, False), (7.0, 0.35, True)]
)
def test_after_talk_a_short_sentence_needs_longer_pauses(sentences, before, after, is_heard):
    talk, stop = bare(said("sentences", 2))[: 2 * SAMPLE_RATE // 3], bare(said("stop"))
    audio = np.concatenate([*[talk] * 5, silence(before), stop, silence(after), talk])
    assert understood(sentences, audio) == [("stop", {})] * is_heard


def test_the_beam_changes_no_event(sentences, shared_house):
    audio = scene(typed(FIFTEEN), said("sentences", 3), said("open the door"), typed("set the kitchen lights to ten"))
    unpruned = harken.Vocabulary(store.read(shared_house), prune=False)
    assert detections(unpruned, audio) == detections(sentences, audio) != []


def test_a_slot_that_could_be_either_of_two_values_is_a_near_miss(tmp_path):
    takes = [(name, clip(typed(f"shivawn {take}"))) for name in ("Ann", "Bea") for take in (1, 2)]
    harken.apply(tmp_path / "model", edits.AddTakes(takes, "word"))
    harken.apply(tmp_path / "model", edits.Type("call {name}", lists={"name": ["Ann", "Bea"]}))
    detector = Detector(harken.load(tmp_path / "model"))
    events = detector.push(scene(typed("call shivawn"))) + detector.flush()
    assert [type(event) for event in events if hasattr(event, "label")] == [NearMiss]


@pytest.mark.parametrize("voice", ["ljspeech", "john", "cori"])
def test_the_opposite_of_a_typed_sentence_is_not_taken_for_it(opposed, voice):
    def heard(take):
        clips = [read_file(SPEECH / "opposites" / voice / text / f"{take}.opus", longest=60) for text in OPPOSED]
        return [event.text for event in detections(opposed, scene(*clips))]

    assert heard("1") == OPPOSED
    assert heard("opposite-1") == []


def test_fifteen_is_not_fifty_even_if_only_fifty_is_listed(tmp_path):
    harken.apply(tmp_path / "model", edits.Type("set the kitchen lights to {0..100,10} percent", "dim"))
    assert understood(harken.load(tmp_path / "model"), typed(FIFTEEN), typed(FIFTY)) == [("dim", {"number": 50})]


def test_the_events_do_not_depend_on_how_the_audio_is_cut(sentences):
    audio = scene(typed(FIFTEEN), said("open the door"), said("sentences", 2), typed("set the kitchen lights to ten"))
    whole, detector, cut = Detector(sentences), Detector(sentences), []
    for block in np.split(audio, np.sort(np.random.default_rng(0).integers(0, len(audio), 150))):
        cut += detector.push(block)
    assert cut + detector.flush() == whole.push(audio) + whole.flush()
    assert dim("kitchen", 10) in [(event.label, event.slots) for event in cut if isinstance(event, Detection)]


def test_a_sentence_that_is_half_spoken_survives_a_change_of_model(sentences, shared_house):
    detector, audio = Detector(sentences), scene(typed(FIFTY))
    events = detector.push(audio[: len(audio) // 2])
    detector.use(harken.load(shared_house))
    events += detector.push(audio[len(audio) // 2 :]) + detector.flush()
    assert [event.text for event in events if isinstance(event, Detection)] == [FIFTY]
