"""The arbiter, mostly by itself: on made-up candidates over real frames of speech and of quiet."""

import functools

import numpy as np
import pytest

from harken import Vocabulary
from harken.detection.arbiter import Arbiter
from harken.detection.rules import Rules, Setting
from harken.features import FRAME_SAMPLES, STEP_FRAMES
from harken.features.frontend import hear
from harken.features.timeline import Timeline
from harken.model import store
from harken.recognisers.contract import LOOK_BACK_FRAMES, Candidate
from support.speech import bare, heard, said, scene, silence

IN_SPEECH, ALONE = 40, 300  # frames at which a candidate may start
DEFAULT, TURNED_OFF, ONLY_ALONE = Setting(0.5, False), Setting(0, False), Setting(0.5, True)


@functools.cache
def stream():
    speech = np.concatenate([bare(said("sentences", n)) for n in (3, 4, 5)])[: 200 * FRAME_SAMPLES]
    audio, timeline = scene(speech, silence(6), gap=0), Timeline("encoder", LOOK_BACK_FRAMES)
    return timeline, timeline.push(0, audio, hear(audio, "encoder").levels)


def match(label, start, length, evidence, **traits):
    return Candidate(label, "command", start, start + length, start + length, evidence, 0.2, -20.0, 1.0, **traits)


def decided(candidates, **settings):
    timeline, frames = stream()
    arbiter = Arbiter(timeline, Rules({c.label: settings.get(c.label, DEFAULT) for c in candidates}, 0.5))
    return [(d.candidate.label, d.fires) for d in arbiter.judge_speech(candidates, frames) + arbiter.end_utterance([])]


@pytest.mark.parametrize("rival_evidence", [3, 7])
@pytest.mark.parametrize("rival_length", [40, 50, 70])
@pytest.mark.parametrize("setting", [TURNED_OFF, ONLY_ALONE])
def test_a_silenced_winner_hands_nothing_to_its_rival(setting, rival_length, rival_evidence):
    both = [match("on", IN_SPEECH, 50, 5), match("off", IN_SPEECH, rival_length, rival_evidence)]
    (winner,) = decided(both)
    assert [label for label, fires in decided(both, on=setting) if fires] == (["off"] if winner[0] == "off" else [])


@pytest.mark.parametrize("seed", range(20))
def test_turning_a_label_down_only_takes_its_own_detections_away(seed):
    rng = np.random.default_rng(seed)
    candidates = [
        match(label, int(rng.integers(20, 380)), int(rng.integers(20, 60)), rng.uniform(-2, 6), linger_frames=linger)
        for label, linger in [("a", 0), ("b", 20), ("c", 0)] * 10
    ]
    fired = [label for label, fires in decided(candidates) if fires]
    assert fired
    for silenced in "abc":
        left = [label for label, fires in decided(candidates, **{silenced: TURNED_OFF}) if fires]
        assert left == [label for label in fired if label != silenced]


def test_only_alone_is_no_near_miss_in_speech_and_fires_between_pauses():
    assert decided([match("go", IN_SPEECH, 30, 5), match("go", ALONE, 30, 5)], go=ONLY_ALONE) == [("go", True)]


def test_a_short_word_in_speech_silences_its_rhyme_but_not_a_longer_command():
    go = match("go", IN_SPEECH, 20, 8, is_short=True)
    assert decided([go, match("no", IN_SPEECH, 22, 4, is_short=True)], go=ONLY_ALONE) == []
    assert decided([go, match("open the gate", IN_SPEECH, 60, 4)], go=ONLY_ALONE) == [("open the gate", True)]


@pytest.mark.parametrize(("setting", "value"), [("sensitivity", 0), ("placement", "alone")])
@pytest.mark.parametrize("silenced", ["turn on the light", "turn off the light"])
def test_silencing_a_command_in_speech_does_not_wake_its_rival(shared_model, silenced, setting, value):
    parts = [part for take in (4, 5, 6) for part in (bare(said("sentences", 3)), bare(said(silenced, take)))]
    audio, model = scene(*parts, bare(said("sentences", 4)), gap=0), store.read(shared_model)
    assert heard(Vocabulary(model), audio, sensitivity=0.8) == [silenced] * 3
    setattr(model.catalogue.entry(silenced), setting, value)
    assert heard(Vocabulary(model), audio, sensitivity=0.8) == []


def wait_frames(candidates, **settings):
    """From the end of the last candidate until the first decision."""
    timeline, frames = stream()
    arbiter = Arbiter(timeline, Rules({c.label: settings.get(c.label, DEFAULT) for c in candidates}, 0.5))
    for now in range(frames.start + STEP_FRAMES, frames.stop, STEP_FRAMES):
        found = [c for c in candidates if now - STEP_FRAMES < c.found <= now]
        if arbiter.judge_speech(found, frames._replace(start=now - STEP_FRAMES, stop=now)):
            return now - candidates[-1].stop


def test_only_a_clear_match_is_spared_the_wait():
    assert wait_frames([match("on", IN_SPEECH, 39, 5)]) == 1
    assert wait_frames([match("on", IN_SPEECH, 39, 4.9), match("on", IN_SPEECH, 40, 5)]) == 0
    assert wait_frames([match("on", IN_SPEECH, 39, 4), match("on", IN_SPEECH, 40, 5)]) == 4
    assert wait_frames([match("off", IN_SPEECH, 39, 4.8), match("on", IN_SPEECH, 39, 5)]) == 9
    assert wait_frames([match("on", IN_SPEECH, 39, 1.2)]) == 9
    assert wait_frames([match("on", IN_SPEECH, 39, 5, is_short=True)]) == 9
    assert wait_frames([match("on", IN_SPEECH, 39, 5, linger_frames=20)]) == 21
    assert wait_frames([match("on", IN_SPEECH, 39, 5)], on=DEFAULT._replace(beside_sentences=True)) == 9
    assert wait_frames([match("on", ALONE, 38, 5, linger_frames=3)]) == 6


def test_a_match_that_ends_in_its_pause_waits_no_longer_if_it_leads():
    def short(label, stop, evidence):
        return match(label, stop - 20, 20, evidence, is_short=True)

    settings = {"on": ONLY_ALONE, "off": ONLY_ALONE}
    assert wait_frames([short("on", ALONE + 38, 5)], **settings) == 2
    assert wait_frames([short("on", ALONE + 38, 0.3)], **settings) == 6
    assert wait_frames([short("off", ALONE + 38, 4.8), short("on", ALONE + 38, 5)], **settings) == 6
    last_speech = int(np.flatnonzero(stream()[0].speech[0:ALONE] > 0)[-1])
    assert wait_frames([match("on", last_speech - 20, 20, 5, is_short=True)]) >= 6


@pytest.mark.parametrize("setting", [DEFAULT, TURNED_OFF, ONLY_ALONE, Setting(0.1, False)])
def test_a_clear_match_keeps_a_later_rival_out_however_it_is_set(setting):
    both = [match("on", IN_SPEECH, 39, 5), match("off", IN_SPEECH, 43, 6)]
    assert ("off", True) not in decided(both, on=setting)
