"""Signals, from their clips to the detector's events."""

import copy

import msgspec
import numpy as np
import pytest
from scipy.signal import fftconvolve

import harken
from harken import Detection, Detector, NearMiss, SoundEnd, Utterance, Vocabulary
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import room
from harken.audio.files import read_file
from harken.editing import edits
from harken.editing.arranging import rename
from harken.model.compiled import Array
from harken.model.description import describe
from harken.recognisers.registry import compile_model
from naive_sequences import CORPUS, SPEECH, in_room, needs_corpus
from support.sounds import ALARM, BELL, alarm_and_bell, beeps, chime, played, sound_model, sound_vocabulary
from support.speech import heard

BEEPS = CORPUS.parent / "cases/beeps"


def stream(*parts):
    return in_room(np.random.default_rng(9), 2, *parts, 4)


def events(vocabulary, samples):
    detector = Detector(vocabulary)
    return [event for event in detector.push(samples) + detector.flush() if not isinstance(event, Utterance)]


def row(model, label):
    return next(row for row in describe(model) if row["label"] == label)


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (0.003, 0), (5, 0), (1, 0.3)])
def test_each_is_found_once_at_any_gain(gain, offset):
    samples = stream(played(BELL, 7), 3, played(ALARM, 8), 3, BELL) * gain + offset
    assert heard(Vocabulary(alarm_and_bell()), samples) == ["bell", "alarm", "bell"]


def test_they_are_found_under_speech_which_alone_fires_nothing():
    speech = np.concatenate([read_file(path, longest=60) for path in sorted(SPEECH.glob("sentences/*"))])
    signals = stream(played(BELL, 7), 3, played(ALARM, 8))
    speech *= 0.02 / speech.std()
    assert heard(Vocabulary(alarm_and_bell()), speech) == []
    assert heard(Vocabulary(alarm_and_bell()), signals + speech[: len(signals)]) == ["bell", "alarm"]


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(beeps(2000, 4, 0.3, 0.3), id="microwave"),
        pytest.param(beeps(3200, 14, 0.06, 0.06), id="oven at the alarm's pitch"),
        pytest.param(beeps(3200, 1, 0.1, 0), id="low battery"),
        pytest.param(beeps(3200, 1, 4, 0), id="one long tone"),
        pytest.param(beeps(3200, 5, 0.3, 0.3), id="another tempo"),
        pytest.param(beeps(2900, 3, 0.5, 0.5), id="another pitch"),
        pytest.param(chime(523, 660), id="dong ding"),
        pytest.param(chime(660), id="ding"),
        pytest.param(chime(740, 587), id="a tone higher"),
    ],
)
def test_a_lookalike_is_neither(other):
    assert heard(Vocabulary(alarm_and_bell()), stream(played(other, 3))) == []


def test_a_tune_from_a_file_is_found_in_a_hall_and_its_first_half_is_not():
    notes = 523, 659, 587, 784
    vocabulary = Vocabulary(sound_model({"bell": [chime(*notes, beat=0.25)]}))
    halls = [room(np.random.default_rng(seed), 1.2, -12) for seed in range(6)]
    for count, expected in (4, ["bell"] * 6), (2, []):
        plays = [fftconvolve(chime(*notes[:count], beat=0.25), hall) / 8 for hall in halls]
        assert heard(vocabulary, stream(*(part for play in plays for part in (play, 3)))) == expected


def test_a_little_drift_in_pitch_and_tempo_is_the_same_signal():
    samples = stream(beeps(3225, 3, 0.51, 0.51), 3, chime(662, 525, beat=0.44))
    assert heard(Vocabulary(alarm_and_bell()), samples) == ["alarm", "bell"]


@needs_corpus
def test_only_the_alarm_is_smoke(tmp_path):
    harken.enroll(BEEPS / "takes", tmp_path / "model", sounds=True)
    vocabulary = harken.load(tmp_path / "model")
    found = [(path.stem, event.label) for path in BEEPS.glob("*.flac") for event in harken.detect(vocabulary, path)]
    assert found == [("alarm", "smoke")]


def test_an_alarm_fires_while_it_goes_on_and_its_end_gives_its_length():
    samples, detector = stream(*[ALARM, 1] * 15), Detector(Vocabulary(alarm_and_bell()))
    early, late = np.split(samples, [6 * SAMPLE_RATE])
    (detection,) = (event for event in detector.push(early) if not isinstance(event, Utterance))
    (end,) = (event for event in detector.push(late) if not isinstance(event, Utterance))
    assert (type(detection), type(end), end.label, end.start) == (Detection, SoundEnd, "alarm", detection.start)
    assert (detection.start, end.seconds, detection.level) == pytest.approx((2, 58.5, -23), abs=0.3)


def test_a_steady_tone_lasts_until_it_stops():
    model = sound_model({"tone": [played(beeps(1000, 1, 6, 0), 0)]})
    _, end = events(Vocabulary(model), stream(beeps(1000, 1, 40, 0)))
    assert end.seconds == pytest.approx(40, abs=0.3)


@pytest.mark.parametrize("how", ["flush", "skip", "interrupt"])
def test_a_sound_that_is_cut_off_still_gets_its_end(how):
    detector = Detector(Vocabulary(alarm_and_bell()))
    detector.push(stream(*[ALARM, 1] * 3)[: 8 * SAMPLE_RATE])
    after = (getattr(detector, how)() or []) + detector.push(stream())
    (end,) = (event for event in after if not isinstance(event, Utterance))
    assert (end.label, end.end) == ("alarm", pytest.approx(7.6, abs=0.2))


def test_blocks_do_not_matter():
    samples, vocabulary = stream(BELL, 3, ALARM), sound_vocabulary(alarm_and_bell(), alarm=0)
    detector, cuts = Detector(vocabulary), np.sort(np.random.default_rng(0).integers(len(samples), size=60))
    found = [e for block in np.split(samples, cuts) for e in detector.push(block) if not isinstance(e, Utterance)]
    assert found == events(vocabulary, samples)
    assert [type(event) for event in found] == [Detection, SoundEnd, NearMiss]


def test_one_clip_is_enough_even_if_it_is_cut_close():
    model = sound_model({"bell": [BELL]})
    assert row(model, "bell")["sound"] == "signal"
    assert heard(Vocabulary(model), stream(played(BELL, 1), 3, played(chime(523, 660), 1))) == ["bell"]


def test_a_label_can_hold_two_signals_and_an_odd_clip_is_named():
    back = chime(880, 1109, 1319, beat=0.2)
    model = sound_model({"door": [played(sound, n) for n, sound in enumerate([BELL, back, ALARM, BELL, back])]})
    assert [take["name"] for take in row(model, "door")["takes"] if take["problem"]] == ["2.wav"]
    assert heard(Vocabulary(model), stream(BELL, 3, ALARM, 3, back)) == ["door", "door"]


def test_a_wrong_clip_stops_firing_at_any_sensitivity_and_the_signal_goes_on():
    near = played(chime(660, 523, 784, beat=0.4), 4)
    assert heard(Vocabulary(alarm_and_bell()), stream(near)) == ["bell"]
    taught = sound_model({}, wrong={"bell": [near]}, start=alarm_and_bell())
    for sensitivity in 0.5, 0.8:
        samples = stream(0.013, near / 3, 3, played(BELL, 5))
        assert [round(e.start) for e in events(sound_vocabulary(taught, bell=sensitivity), samples)] == [9, 9]


def test_background_or_another_label_that_holds_the_signal_is_named_and_does_no_harm():
    model = sound_model({"smoke": [played(ALARM, 5)]}, background=[stream(21, BELL)], start=alarm_and_bell())
    assert row(model, "bell")["in_background"] == [{"name": "room.wav", "at": pytest.approx(23, abs=0.1)}]
    assert row(model, "smoke")["verdict"] == "a signal, confusable with “alarm”"
    assert heard(Vocabulary(model), stream(played(BELL, 7))) == ["bell"]


@pytest.mark.parametrize("name", ["frames", "chords"])
@pytest.mark.parametrize("damage", [lambda x: x[..., :-1], lambda x: x[:0], lambda x: x * np.float32(np.nan)])
def test_damaged_arrays_are_refused(name, damage):
    model = sound_model({}, start=alarm_and_bell())
    model.compiled = msgspec.msgpack.decode(msgspec.msgpack.encode(model.compiled), type=type(model.compiled))
    reference = model.compiled.sounds.by_label["bell"].references[0]
    setattr(reference, name, Array.of(damage(getattr(reference, name).unpack())))
    with pytest.raises(harken.HarkenError, match="harken rebuild"):
        Vocabulary(model)


def test_a_renamed_signal_needs_no_compiling_and_compiling_still_brings_the_old_label_back():
    before = alarm_and_bell()
    model = copy.copy(before)
    model.catalogue = copy.deepcopy(before.catalogue)
    rename(model.catalogue, edits.Rename("alarm", "siren"))
    model.compiled = before.compiled.relabelled(before.catalogue, "alarm", "siren")
    assert model.compiled.fits(model.catalogue)
    assert heard(Vocabulary(model), stream(ALARM, 3, BELL)) == ["siren", "bell"]
    model.catalogue = before.catalogue
    compile_model(model)
    assert model.compiled == before.compiled
