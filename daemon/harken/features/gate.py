"""The VAD gate, which keeps a quiet room from costing anything.

It leans toward opening: whatever it lets through is judged again, but what it holds back is lost.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import webrtcvad
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.features import FRAME_SAMPLES, STEP_FRAMES, STEP_SAMPLES
from harken.native.jit import kernel
from harken.native.lanes import LANES, fma, load, splat, total

PRE_ROLL = 5  # steps
HANGOVER = 8  # steps, at least; enough for the look-ahead and the pause after a command
_TRUST = 3  # steps after a "speech" in which webrtcvad is not asked again
# Times the noise floor's power. The floor creeps up under a long sentence, so less will keep the gate open.
RISE_TO_OPEN, _RISE_TO_STAY = 2.5, 1.7
_SILENCE = 1e-11  # power; below the last bit of 16-bit audio
_VAD_LEVEL = -30  # dBFS. webrtcvad is mostly a level detector, so it gets every frame at the level of normal speech.


class Stretch(NamedTuple):
    """Consecutive steps that the gate lets through."""

    first: int  # the number of its first step in the stream
    samples: Floats
    levels: Floats  # dBFS for each frame
    closes: bool  # whether the utterance ends with it


def rises(samples: Floats, floors: Floats, levels: Floats) -> Floats:
    """Write each frame's level, and say of each step how many times the noise floor's power it has.

    There are two floors, after two difference filters that both reject DC and hum: one for vowels, one for hiss.
    Their sum weights the level roughly as the ear does, and reads a 1 kHz tone at its true level.
    """
    _rises(samples, floors, levels, out := np.zeros(len(samples) // STEP_SAMPLES, np.float32))
    return out


@kernel
def _rises(samples: Floats, floors: Floats, levels: Floats, out: Floats) -> None:
    for step in range(len(out)):
        low = high = 0.0
        for frame in range(step * STEP_FRAMES, (step + 1) * STEP_FRAMES):
            vowels = hiss = splat(0.0)
            for n in range(frame * FRAME_SAMPLES + LANES, (frame + 1) * FRAME_SAMPLES, LANES):
                x = load(samples, (n,))
                slow, fast = x - load(samples, (n - 5,)), x - load(samples, (n - 1,))
                vowels, hiss = fma(slow, slow, vowels), fma(fast, fast, hiss)
            low, high = low + total(vowels), high + total(hiss)
            levels[frame] = 10 * np.log10(max(total(vowels + hiss) / (2.92 * (FRAME_SAMPLES - LANES)), _SILENCE))
        for band, energy in enumerate((low, high)):
            ratio = max(energy / STEP_SAMPLES, _SILENCE) / floors[band]
            out[step] = max(out[step], ratio)
            floors[band] *= ratio ** (0.04 if ratio > 1 else 0.4)


@kernel
def _amplify(steps: Floats, levels: Floats, step: int, pcm: NDArray[np.int16]) -> None:
    """Write a step's loudest frame at _VAD_LEVEL, without its mean."""
    loudest = step * STEP_FRAMES
    for frame in range(loudest, loudest + STEP_FRAMES):
        loudest = frame if levels[frame] > levels[loudest] else loudest
    samples, sums = steps[loudest * FRAME_SAMPLES :], splat(0.0)
    for n in range(0, FRAME_SAMPLES, LANES):
        sums = sums + load(samples, (n,))
    mean, gain = np.float32(total(sums) / FRAME_SAMPLES), np.float32(10 ** ((_VAD_LEVEL - levels[loudest]) / 20))
    for n in range(FRAME_SAMPLES):
        pcm[n] = min(
            max(np.rint((samples[n] - mean) * gain * np.float32(32768)), np.float32(-32768)), np.float32(32767)
        )


def levels_of(steps: Floats) -> Floats:
    """dBFS for each frame of a whole number of steps."""
    levels = np.empty(len(steps) // FRAME_SAMPLES, np.float32)
    rises(steps, np.ones(2, np.float32), levels)
    return levels


class Gate:
    def __init__(self) -> None:
        self._vad = webrtcvad.Vad(0)
        # The floors start low and rise to the room's noise in a few seconds, so a new gate errs on the open side.
        self._floors = np.full(2, 1e-8, np.float32)
        self._pcm = np.zeros(FRAME_SAMPLES, np.int16)
        self._steps = 0
        self._remaining = 0  # steps until it closes
        self._held = np.zeros(0, np.float32)  # the pre-roll
        self._held_levels = np.zeros(0, np.float32)
        self.levels = np.zeros(0, np.float32)  # of the last push, open or not

    def push(self, steps: Floats, still_speaks: Callable[[], bool] = lambda: False) -> Iterator[Stretch]:
        """Take a whole number of steps.

        In noise, the soft end of a long sentence does not rise above the floor. So before the last step of an
        utterance, with all the earlier ones passed on, `still_speaks` can put off the closing.
        """
        levels = self.levels = np.empty(len(steps) // FRAME_SAMPLES, np.float32)
        begin = 0  # the first step here that has not been let through
        ratios = rises(steps, self._floors, levels).tolist()
        for step, rise in enumerate(ratios):
            rose = rise > (_RISE_TO_STAY if self._remaining else RISE_TO_OPEN)
            if rose and self._remaining <= HANGOVER and self._is_speech(steps, levels, step):
                if not self._remaining:
                    self._hold(steps, levels, begin, step)
                    if len(self._held):
                        first = self._steps + step - len(self._held) // STEP_SAMPLES
                        yield Stretch(first, self._held, self._held_levels, False)
                    self._held, self._held_levels, begin = self._held[:0], self._held_levels[:0], step
                self._remaining = HANGOVER + _TRUST
            elif self._remaining > 1:
                self._remaining -= 1
            elif self._remaining:
                if begin < step:
                    yield Stretch(self._steps + begin, *_cut(steps, levels, begin, step), False)
                    begin = step
                if not still_speaks():
                    self._remaining, begin = 0, step + 1
                    yield Stretch(self._steps + step, *_cut(steps, levels, step, step + 1), True)
        if self._remaining:
            rest = _cut(steps, levels, begin, len(ratios)) if begin else (steps, levels)
            yield Stretch(self._steps + begin, *rest, False)
        else:
            self._hold(steps, levels, begin, len(ratios))
        self._steps += len(ratios)

    def _is_speech(self, steps: Floats, levels: Floats, step: int) -> bool:
        _amplify(steps, levels, step, self._pcm)
        return bool(self._vad.is_speech(self._pcm.tobytes(), SAMPLE_RATE))

    def _hold(self, steps: Floats, levels: Floats, begin: int, end: int) -> None:
        samples, levels = _cut(steps, levels, max(begin, end - PRE_ROLL), end)
        self._held = np.concatenate((self._held, samples))[-PRE_ROLL * STEP_SAMPLES :]
        self._held_levels = np.concatenate((self._held_levels, levels))[-PRE_ROLL * STEP_FRAMES :]


def _cut(steps: Floats, levels: Floats, begin: int, end: int) -> tuple[Floats, Floats]:
    return steps[begin * STEP_SAMPLES : end * STEP_SAMPLES], levels[begin * STEP_FRAMES : end * STEP_FRAMES]
