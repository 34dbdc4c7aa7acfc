import copy
import subprocess
import sys

import numpy as np
import pytest
from msgspec import structs
from scipy.special import logit

from harken import Detection, Detector, NearMiss, SoundEnd, Utterance
from harken.audio import SAMPLE_RATE
from harken.audio.files import read_file
from harken.errors import HarkenError
from harken.features import STEP_SAMPLES
from harken.model.compiled import Array
from harken.recognisers.sounds.kinds.compiled import Machines
from harken.recognisers.sounds.kinds.listener import Kinds
from harken.recognisers.sounds.kinds.windows import windows_of
from naive_sequences import CORPUS, SPEECH, hiss, in_room, knocks, needs_corpus, whistle
from sound_recipe.throat import cough
from support.sounds import knock_and_whistle, sound_model, sound_vocabulary
from support.speech import detections

RNG = np.random.default_rng(5)
STREAM = in_room(RNG, 2, knocks(RNG), 3.4, whistle(RNG), 3.5, hiss(RNG), 3.2, knocks(RNG), 2)


def both(knock=0.5, whistle=0.5):
    return sound_vocabulary(knock_and_whistle(), knock=knock, whistle=whistle)


def heard(vocabulary, samples):
    return [(event.label, round(event.start)) for event in detections(vocabulary, samples)]


def matches(events):
    return [event for event in events if not isinstance(event, Utterance | SoundEnd)]


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (0.004, 0), (3, 0), (1, 0.3)])
def test_finds_its_sounds_and_not_the_unknown_one(gain, offset):
    assert heard(both(), STREAM * gain + offset) == [("knock", 2), ("whistle", 6), ("knock", 15)]


def test_what_is_far_fainter_than_the_microphone_usually_hears_does_not_fire():
    rng = np.random.default_rng(0)
    loud = in_room(rng, 1, hiss(rng, 2), 1) * 3
    assert heard(both(), np.concatenate([loud, in_room(rng, 30) * 0.004, STREAM * 0.004])) == []


def test_a_faint_sound_needs_less_once_one_has_shown_that_the_microphone_is_quiet():
    rng = np.random.default_rng(0)
    clear, other = whistle(rng), knocks(rng)

    def confidence(*before):
        return detections(both(), in_room(np.random.default_rng(0), 2, *before, 20, other, 2) * 0.004)[-1].confidence

    assert logit(confidence(clear)) > logit(confidence(len(clear) / SAMPLE_RATE)) + 0.5


def test_an_event_comes_soon_and_describes_the_sound():
    (event,) = matches(Detector(both()).push(STREAM[: 40 * STEP_SAMPLES]))
    assert (event.start, event.end) == pytest.approx((2, 2.5), abs=0.15)
    assert 0.5 < event.confidence <= 1
    assert 0 <= event.distance < 0.65
    assert -35 < event.level < -10


def test_blocks_do_not_matter():
    detector = Detector(both(whistle=0))
    whole = detector.push(STREAM) + detector.flush()
    cuts, detector = np.sort(np.random.default_rng(0).integers(len(STREAM), size=60)), Detector(both(whistle=0))
    assert [event for block in np.split(STREAM, cuts) for event in detector.push(block)] + detector.flush() == whole


@pytest.mark.parametrize("sensitivity", [0.5, 0.9])
def test_a_long_sound_is_one_event(sensitivity):
    rng = np.random.default_rng(0)
    stream = in_room(rng, 2, whistle(rng, 40), 4, *[knocks(rng), 1] * 8)
    assert heard(both(sensitivity, sensitivity), stream) == [("whistle", 2), ("knock", 46)]


def test_a_sound_that_is_turned_down_is_one_near_miss_and_nothing_else():
    rng, detector = np.random.default_rng(0), Detector(both(whistle=0, knock=0.9))
    events = matches(detector.push(in_room(rng, 2, whistle(rng, 10), 4, whistle(rng))) + detector.flush())
    assert [(type(event), event.label) for event in events] == [(NearMiss, "whistle")] * 2


def test_a_new_sensitivity_does_not_make_a_long_sound_fire_again():
    rng, detector = np.random.default_rng(0), Detector(both())
    first, second = np.split(in_room(rng, 2, whistle(rng, 8), 2), [6 * SAMPLE_RATE])
    events = detector.push(first)
    detector.use(both(knock=0.6), sensitivity=0.6)
    assert [type(event) for event in matches(events + detector.push(second))] == [Detection]


def test_flush_finds_the_sound_that_ends_a_stream():
    detector = Detector(both())
    assert not matches(detector.push(STREAM[: 32 * STEP_SAMPLES]))
    (event,) = matches(detector.flush())
    assert event.label == "knock"
    assert event.end <= 32 * STEP_SAMPLES / SAMPLE_RATE


def test_speech_and_silence_are_no_sounds():
    speech = [read_file(path, longest=60) for path in sorted(SPEECH.glob("*/1.opus"))]
    assert len(speech) > 3
    assert not heard(both(), in_room(np.random.default_rng(0), *speech))
    assert not heard(both(), np.zeros(100 * STEP_SAMPLES, np.float32))


def test_a_higher_sensitivity_turns_near_misses_into_detections():
    rng = np.random.default_rng(0)
    noises = [knocks(rng, pitch) for pitch in np.geomspace(200, 2000, 16)]
    stream = in_room(rng, *(part for noise in noises for part in (4, noise)), 2)
    events = matches(Detector(both()).push(stream))
    assert {type(event) for event in events} == {Detection, NearMiss}
    assert heard(both(knock=0.8), stream)[: len(events)] == [("knock", round(event.start)) for event in events]
    assert heard(both(knock=0, whistle=1), stream) == []


@pytest.mark.parametrize("name", ["vectors", "weights"])
@pytest.mark.parametrize(
    "damage", [lambda x: x[..., :-1], lambda x: np.float32(x * np.nan), lambda x: np.stack([x, x])]
)
def test_damaged_arrays_are_refused(name, damage):
    model = copy.copy(knock_and_whistle())
    model.compiled = copy.deepcopy(model.compiled)
    svm = model.compiled.sounds.machines.kinds[0].svms[1]
    setattr(svm, name, Array.of(damage(getattr(svm, name).unpack())))
    with pytest.raises(HarkenError, match="harken rebuild"):
        sound_vocabulary(model)


@pytest.mark.parametrize("damage", [lambda x: x[:-1], lambda x: np.float32(x * np.nan)])
def test_a_damaged_centre_is_refused(damage):
    machines = copy.deepcopy(knock_and_whistle().compiled.sounds.machines)
    machines.kinds[0].centre = Array.of(damage(machines.kinds[0].centre.unpack()))
    with pytest.raises(HarkenError, match="harken rebuild"):
        Kinds(machines, ["knock", "whistle"], 1)


def test_the_listener_stays_small():
    modules = "sys, harken.detection.detector, harken.recognisers.sounds.listener"
    code = f"import {modules}; print(*{{'sklearn', 'librosa', 'scipy.signal'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


@needs_corpus
def test_a_real_dog_is_found_although_dogs_ship_as_negatives():
    def clips(pattern):
        return [read_file(path, longest=10) for path in sorted((CORPUS / "sounds").glob(pattern))]

    vocabulary = sound_vocabulary(sound_model({"dog": clips("dog-bark/[12]-*")}))

    def share(pattern):
        return np.mean([bool(heard(vocabulary, in_room(RNG, 1, clip))) for clip in clips(pattern)])

    assert share("dog-bark/[45]-*") >= 0.75
    assert share("r*/4-*") <= 0.1


@needs_corpus
def test_a_cough_is_no_sneeze_unless_coughs_are_enrolled():
    rng = np.random.default_rng(7)
    sneezes = [read_file(path, longest=10) for path in sorted(CORPUS.glob("sounds/person-sneeze/1-*"))]
    coughs = [cough(rng) * 0.05 for _ in range(15)]
    stream = in_room(rng, *(part for clip in coughs[5:] for part in (5, clip)), 2)
    assert len(heard(sound_vocabulary(sound_model({"sneeze": sneezes})), stream)) <= 1
    assert len(heard(sound_vocabulary(sound_model({"cough": coughs[:5]})), stream)) >= 8


def test_speechiness_counts_against_a_kind_only_beyond_its_own():
    words = [read_file(path, longest=60) for path in sorted(SPEECH.glob("*/1.opus"))][:4]
    (babble,) = sound_model({"babble": words}).compiled.sounds.machines.kinds
    knock = knock_and_whistle().compiled.sounds.machines.kinds[0]
    windows = list(windows_of([in_room(np.random.default_rng(0), 1, words[0], 2)]))

    def mean_score(kind):
        return np.mean(list(map(Kinds(Machines([kind]), ["a"], 1).scores, windows)))

    assert babble.speechiness > knock.speechiness + 3
    assert mean_score(babble) > mean_score(structs.replace(babble, speechiness=knock.speechiness)) + 0.2


def test_a_window_that_is_like_two_kinds_says_less_for_either():
    machines = knock_and_whistle().compiled.sounds.machines
    knock, window = machines.kinds[0], list(windows_of([STREAM[: 3 * SAMPLE_RATE]]))[-1]
    (alone,) = Kinds(Machines([knock]), ["knock"], 1).scores(window)
    assert alone > 0
    assert Kinds(machines, ["knock", "whistle"], 1).scores(window)[0] == pytest.approx(alone, abs=0.1)
    assert Kinds(Machines([knock, knock]), ["a", "b"], 1).scores(window)[0] < alone - 0.4
