import numpy as np
import pytest

from harken.audio import RATE
from harken.features import STEP
from harken.features.gate import Gate, measure
from support.speech import bare, hiss, said, silence


def passed(audio):
    """For each sample, whether the gate let it through, unchanged and in its place."""
    audio = audio[: len(audio) // STEP * STEP]
    mask = np.zeros(len(audio), bool)
    for stretch in Gate().push(audio):
        place = slice(stretch.first * STEP, stretch.first * STEP + len(stretch.samples))
        np.testing.assert_array_equal(stretch.samples, audio[place])
        assert not mask[place].any()
        mask[place] = True
    return mask


@pytest.mark.parametrize("decibels", [-200, -70, -45, -20])
def test_a_steady_room_closes_the_gate(decibels):
    assert not passed(hiss(40, decibels))[15 * RATE :].any()


@pytest.mark.parametrize(("gain", "noise"), [(1, -200), (1, -40), (0.01, -75)])
def test_no_onset_or_tail_is_lost(gain, noise):
    word = bare(said("stop")) * np.float32(gain)
    audio = np.concatenate([silence(15), word, silence(4)])
    mask = passed(audio + hiss(len(audio) / RATE, noise))
    assert mask[int(14.8 * RATE) : int(15.4 * RATE) + len(word)].all()
    assert not mask[13 * RATE : 14 * RATE].any()
    assert not mask[-RATE:].any()


def test_levels_equal_the_naive_twin_and_ignore_dc():
    audio = (0.1 * np.sqrt(2) * np.sin(2 * np.pi * 1000 / RATE * np.arange(STEP)) + 0.3).astype(np.float32)
    levels = np.empty(4, np.float32)
    measure(audio, np.ones(2, np.float32), levels)
    frames = audio.reshape(4, -1).astype(float)
    power = np.mean((frames[:, 8:] - frames[:, 3:-5]) ** 2 + (frames[:, 8:] - frames[:, 7:-1]) ** 2, axis=1) / 2.92
    np.testing.assert_allclose(levels, 10 * np.log10(power), atol=1e-3)
    np.testing.assert_allclose(levels, -20, atol=0.1)
