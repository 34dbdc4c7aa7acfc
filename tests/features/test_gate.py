import numpy as np
import pytest

from harken.audio import SAMPLE_RATE
from harken.features import STEP_SAMPLES
from harken.features.gate import Gate, levels_of
from support.speech import bare, hiss, said, silence


def passed(audio):
    """For each sample, whether the gate let it through, unchanged and in its place."""
    audio = audio[: len(audio) // STEP_SAMPLES * STEP_SAMPLES]
    mask = np.zeros(len(audio), bool)
    for stretch in Gate().push(audio):
        place = slice(stretch.first * STEP_SAMPLES, stretch.first * STEP_SAMPLES + len(stretch.samples))
        np.testing.assert_array_equal(stretch.samples, audio[place])
        assert not mask[place].any()
        mask[place] = True
    return mask


@pytest.mark.parametrize("decibels", [-200, -70, -45, -20])
def test_a_steady_room_closes_the_gate(decibels):
    assert not passed(hiss(40, decibels))[15 * SAMPLE_RATE :].any()


@pytest.mark.parametrize(("gain", "noise"), [(1, -200), (1, -40), (0.01, -75)])
def test_no_onset_or_tail_is_lost(gain, noise):
    word = bare(said("stop")) * np.float32(gain)
    audio = np.concatenate([silence(15), word, silence(4)])
    mask = passed(audio + hiss(len(audio) / SAMPLE_RATE, noise))
    assert mask[int(14.8 * SAMPLE_RATE) : int(15.4 * SAMPLE_RATE) + len(word)].all()
    assert not mask[13 * SAMPLE_RATE : 14 * SAMPLE_RATE].any()
    assert not mask[-SAMPLE_RATE:].any()


def test_levels_equal_the_naive_twin_and_ignore_dc():
    audio = (0.1 * np.sqrt(2) * np.sin(2 * np.pi * 1000 / SAMPLE_RATE * np.arange(STEP_SAMPLES)) + 0.3).astype(
        np.float32
    )
    levels = levels_of(audio)
    frames = audio.reshape(4, -1).astype(float)
    power = np.mean((frames[:, 8:] - frames[:, 3:-5]) ** 2 + (frames[:, 8:] - frames[:, 7:-1]) ** 2, axis=1) / 2.92
    np.testing.assert_allclose(levels, 10 * np.log10(power), atol=1e-3)
    np.testing.assert_allclose(levels, -20, atol=0.1)


def test_the_closing_is_put_off_while_someone_still_speaks_however_the_audio_is_cut():
    audio = np.concatenate([silence(1), bare(said("stop")), silence(3)])
    audio = audio[: len(audio) // STEP_SAMPLES * STEP_SAMPLES]

    def closing_steps(blocks, speaks_until):
        gate, heard, closed = Gate(), [0], []
        for block in blocks:
            for stretch in gate.push(block, lambda: heard[-1] < speaks_until):
                heard.append(stretch.first + len(stretch.samples) // STEP_SAMPLES)
                closed += heard[-1:] * stretch.closes
        return closed

    (usual,) = closing_steps([audio], 0)
    assert closing_steps([audio], usual + 6) == closing_steps(audio.reshape(-1, STEP_SAMPLES), usual + 6) == [usual + 7]
