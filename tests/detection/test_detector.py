import tracemalloc

import numpy as np
import pytest
import soxr

import harken
from harken import Detection, Detector, Utterance, Vocabulary
from harken.audio import SAMPLE_RATE, acoustics
from harken.model import store
from support.frames import cut
from support.models import editing
from support.speech import COMMANDS, bare, detections, heard, hiss, said, scene, silence, takes_folder


def television():
    return np.concatenate([bare(said("sentences", n)) for n in (3, 4, 5)])


def delays(vocabulary, audio):
    """(label, seconds from the event's end to the block that gave it), in the blocks of a microphone."""
    detector = Detector(vocabulary)
    blocks = audio[: len(audio) // 1280 * 1280].reshape(-1, 1280)
    return [
        (e.label, detector.seconds - e.end) for block in blocks for e in detector.push(block) if type(e) is Detection
    ]


@pytest.mark.parametrize("command", COMMANDS)
def test_similar_commands_give_the_one_that_was_said_once(vocabulary, command):
    """Among them are "turn on/off the light", and "lights" and "lights off"; each matches three takes."""
    assert heard(vocabulary, scene(*(said(command, take) for take in (4, 5, 6)))) == [command] * 3


def test_an_event_has_the_start_and_end_of_the_command(vocabulary):
    word = bare(said("open the door"))
    (event,) = detections(vocabulary, scene(word, gap=2))
    assert (event.start, event.end) == pytest.approx((2, 2 + len(word) / SAMPLE_RATE), abs=0.12)
    assert 0.5 < event.confidence <= 1
    assert 0 < event.distance < 0.5
    assert -30 < event.level < 0


@pytest.mark.parametrize("takes", [(1, 2, 3), (2, 3, 4, 5)])
def test_a_phrase_that_begins_a_longer_one_waits_for_it(tmp_path, takes):
    both = ["open the door", "open the door to the garden"]
    harken.enroll(takes_folder(tmp_path / "takes", both, takes), tmp_path / "model")
    vocabulary = harken.load(tmp_path / "model")
    for take in range(1, 7):
        assert heard(vocabulary, scene(*(said(text, take) for text in both), gap=0.3, noise=-90)) == both


@pytest.mark.parametrize("word", ["shop", "mop", "kites", "turn on the radio"])
def test_a_rhyme_gives_nothing(vocabulary, word):
    assert heard(vocabulary, scene(said("others", word))) == []


def test_a_phrase_fires_inside_a_sentence_and_a_short_word_only_if_told_to(model):
    before, phrase, after = map(bare, (said("sentences", 3), said("turn on the light"), said("sentences", 4)))
    audio = scene(said("sentences", 1), np.concatenate([before, phrase, after]))  # the first holds "stop"
    assert heard(harken.load(model), audio) == ["turn on the light"]
    with editing(model) as contents:
        contents.catalogue.entry("stop").placement = "anywhere"
        contents.catalogue.entry("turn on the light").placement = "alone"
    assert heard(harken.load(model), audio) == ["stop"]


def test_a_short_word_is_heard_over_a_quieter_television(vocabulary):
    audio = scene(said("stop"), gap=2)
    assert heard(vocabulary, audio + television()[: len(audio)] * np.float32(0.05)) == ["stop"]


@pytest.mark.parametrize("pair", [("stop", "stop"), ("lights", "stop"), ("open the door", "open the door")])
def test_two_commands_half_a_second_apart_give_two_events(vocabulary, pair):
    assert heard(vocabulary, scene(bare(said(pair[0], 4)), bare(said(pair[1], 5)), gap=0.5)) == list(pair)


@pytest.mark.parametrize("kind", ["television", "hiss", "hum", "zeros"])
def test_endless_background_gives_nothing_in_flat_memory(vocabulary, kind):
    hum = (0.2 * np.sin(2 * np.pi * 50 / SAMPLE_RATE * np.arange(20 * SAMPLE_RATE))).astype(np.float32)
    audio = {"television": television(), "hiss": hiss(20, -20), "hum": hum, "zeros": silence(20)}[kind]
    detector, sizes = Detector(vocabulary), []
    detector.warm_up()
    tracemalloc.start()
    try:
        while detector.seconds < 1200:
            for event in detector.push(audio):
                assert not isinstance(event, Detection)
                assert np.isfinite(event.level)
                assert 0 < event.end - event.start <= 30.001
            sizes.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert max(sizes[-10:]) < max(sizes[:10]) + 50_000
    assert heard(vocabulary, np.concatenate([audio, scene(said("lights off"))])) == ["lights off"]


def test_slams_taps_and_coughs_give_nothing(vocabulary):
    rng, time = np.random.default_rng(1), np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    slams = [
        np.sin(2 * np.pi * pitch * time) * np.exp(-12 * time) + hiss(0.5, -8) * np.exp(-30 * time)
        for pitch in (50, 120)
    ]
    coughs = [acoustics.steady_noise(rng, len(time)) * np.exp(-9 * time) * 0.3 for _ in range(10)]
    taps = [np.eye(1, 100)[0], acoustics.clatter(rng, 10 * SAMPLE_RATE) * 0.05]
    assert heard(vocabulary, scene(*slams, *coughs, *taps)) == []


def test_commands_come_on_time_through_noise_that_holds_the_gate_open(vocabulary):
    audio = np.concatenate([silence(70), scene(said("stop"), said("open the door"), gap=1)])
    time = np.arange(len(audio)) / SAMPLE_RATE
    fan = hiss(len(audio) / SAMPLE_RATE, -44) + 0.004 * np.sign(np.sin(2 * np.pi * 180 * time))
    audio += (fan * (1 + 0.8 * np.sin(14 * time))).astype(np.float32)
    utterances = [e for e in Detector(vocabulary).push(audio) if isinstance(e, Utterance)]
    assert [(u.start, u.end) for u in utterances] == [(0, 30), (30, 60)]
    found = delays(vocabulary, audio)
    assert [label for label, _ in found] == ["stop", "open the door"]
    assert max(delay for _, delay in found) < 0.45


def test_a_command_in_endless_speech_comes_while_the_speech_goes_on(vocabulary):
    ((label, delay),) = delays(
        vocabulary, np.concatenate([television(), bare(said("turn off the light")), television()])
    )
    assert (label, delay < 0.45) == ("turn off the light", True)


def test_each_commands_own_sensitivity_holds(model):
    audio = scene(said("stop"), said("lights"), said("open the door"))
    _, second, third = detections(harken.load(model), audio)
    with editing(model) as contents:
        contents.catalogue.entry("stop").sensitivity = 0
        contents.catalogue.entry("lights").sensitivity = (1 - second.confidence) * 1.1
        contents.catalogue.entry("open the door").sensitivity = (1 - third.confidence) * 0.9
    assert detections(harken.load(model), audio) == [second]
    assert heard(harken.load(model), audio, sensitivity=0.6) == ["lights", "open the door"]


def test_a_command_that_is_turned_down_does_not_become_its_neighbour(model):
    with editing(model) as contents:
        contents.catalogue.entry("turn on the light").sensitivity = 0
        contents.catalogue.entry("lights off").sensitivity = 0
    assert heard(harken.load(model), scene(said("turn on the light"), said("lights off"))) == []


@pytest.mark.parametrize(
    "microphone",
    [
        pytest.param(lambda x: np.round(x * 0.01 * 32768) / 32768, id="quiet"),
        pytest.param(lambda x: np.clip(x * 8, -1, 1), id="clipping"),
        pytest.param(lambda x: x + 0.3, id="dc offset"),
        pytest.param(lambda x: np.convolve(x, [1, -0.95]), id="thin"),
        pytest.param(lambda x: np.convolve(x, acoustics.room(np.random.default_rng(0), 0.5, 3)), id="far"),
        pytest.param(lambda x: np.concatenate([[np.nan, np.inf, 1e30] * 99, x]), id="garbage first"),
        pytest.param(lambda x: (x * 32767).astype(np.int16), id="int16"),
        pytest.param(lambda x: (x * 2**31).astype(np.int32), id="int32"),
    ],
)
def test_another_microphone_still_hears(vocabulary, microphone):
    assert heard(vocabulary, microphone(scene(*map(said, COMMANDS)))) == COMMANDS


@pytest.mark.parametrize("seed", range(4))
def test_events_depend_neither_on_the_blocks_nor_on_pruning(shared_model, vocabulary, seed):
    rng, rate = np.random.default_rng(seed), (16_000, 44_100)[seed % 2]
    parts = [
        television(),
        television(),
        *(said(text, 4 + seed % 3) for text in COMMANDS),
        said("others", "nights"),
        silence(3),
    ]
    audio = soxr.resample(
        scene(*(parts[n] for n in rng.permutation(len(parts))), gap=0.1, noise=-45), SAMPLE_RATE, rate
    )
    whole = Detector(Vocabulary(store.read(shared_model), prune=False), rate=rate, sensitivity=0.8)
    expected = whole.push(audio) + whole.flush()
    pieces = Detector(vocabulary, rate=rate, sensitivity=0.8)
    assert [event for block in cut(rng, audio, most=900) for event in pieces.push(block)] + pieces.flush() == expected
    assert sum(isinstance(event, Detection) for event in expected) >= len(COMMANDS)


def test_channels_in_opposite_phase_do_not_cancel(vocabulary):
    audio = scene(said("lights off"))
    assert heard(vocabulary, np.stack([audio, -audio], axis=1), channels=2) == ["lights off"]


@pytest.mark.parametrize("block", [b"bytes", np.zeros(3), np.zeros((4, 3)), np.zeros(4, np.uint8)])
def test_a_block_of_another_kind_is_refused(vocabulary, block):
    with pytest.raises(harken.HarkenError, match="cannot take"):
        Detector(vocabulary, channels=2).push(block)


def test_a_stream_may_start_and_end_with_the_command(vocabulary):
    word = bare(said("lights off"))
    (event,) = detections(vocabulary, word)
    assert (event.label, event.start >= 0, event.end <= len(word) / SAMPLE_RATE + 1e-4) == ("lights off", True, True)


def test_nothing_half_heard_fires_after_a_gap_and_times_stay_true(vocabulary):
    detector, word = Detector(vocabulary), bare(said("open the door"))
    assert detector.push(np.concatenate([silence(1), word])) == []
    detector.skip(100)
    (event,) = (e for e in detector.push(scene(word, gap=1)) if isinstance(e, Detection))
    assert event.start == pytest.approx(102 + len(word) / SAMPLE_RATE, abs=0.12)


@pytest.mark.parametrize("moment", np.arange(1.1, 2.8, 0.15))
def test_a_model_can_change_at_any_moment_of_a_command(shared_model, vocabulary, moment):
    audio, detector = scene(said("open the door")), Detector(vocabulary)
    events = detector.push(audio[: int(moment * SAMPLE_RATE)])
    detector.use(harken.load(shared_model))
    events += detector.push(audio[int(moment * SAMPLE_RATE) :]) + detector.flush()
    assert [e for e in events if isinstance(e, Detection)] == detections(vocabulary, audio)
