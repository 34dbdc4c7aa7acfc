"""Statistics of the last 1.6 s of sound, taken whenever something rises above the room's noise.

webrtcvad would hold a knock back, so the gate here is level alone.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.features import STEP_FRAMES, STEP_SAMPLES
from harken.features.gate import RISE_TO_OPEN, rises
from harken.features.sound_frames import DIMENSIONS, MEAN, PEAK, SoundFrames
from harken.native.jit import kernel
from harken.recognisers.sounds.clips import whole_steps
from harken.recognisers.sounds.kinds import tuning

STATISTICS = 2 * DIMENSIONS + 4

_F = np.float32


class Window(NamedTuple):
    statistics: Floats
    frames: Floats  # (WINDOW_FRAMES, DIMENSIONS), with their levels against the peak; zeros before the gate opened
    weights: Floats  # of each frame, from 0 for the room's own to 1 for the loudest
    start: int  # the frames of its loud part
    stop: int
    level: float  # dBFS, of its loudest frame
    usual_level: float  # that the seconds before it mostly kept below


@kernel
def summarise(frames: Floats, out: Floats, weights: Floats) -> tuple[int, int]:
    """Write each column's mean and deviation, weighted by loudness, and four measures of the envelope.

    `weights` gets each frame's weight, from 0 to 1.

    Returns the first loud frame and the one after the last, or (0, 0) if the sound is not in the middle.
    """
    count, peak, quietest = len(frames), frames[0, PEAK], frames[0, PEAK]
    for t in range(count):
        peak, quietest = max(peak, frames[t, PEAK]), min(quietest, frames[t, PEAK])
    # The room's own frames get no weight, so it does not matter how many of them the window holds.
    base = min(max(quietest - peak + _F(8), _F(-tuning.DEPTH_DB)), _F(-6))
    least = np.exp(base * _F(np.log(10) / 30))
    mass = age = _F(0)
    for t in range(count):
        weights[t] = max(np.exp((frames[t, PEAK] - peak) * _F(np.log(10) / 30)) - least, _F(0)) / (_F(1) - least)
        mass, age = mass + weights[t], age + weights[t] * _F(count - t)
    age /= mass
    if not tuning.AGE_FRAMES[0] <= age <= tuning.AGE_FRAMES[1]:
        return 0, 0
    means, deviations = out[:DIMENSIONS], out[DIMENSIONS : 2 * DIMENSIONS]
    out[:] = 0
    first, stop, spread, climb = count, 0, _F(0), _F(0)
    for t in range(count):
        share = weights[t] / mass
        for n in range(DIMENSIONS):
            means[n] += share * frames[t, n]
        spread += share * (_F(count - t) - age) ** 2
        climb += max(weights[t] - weights[t - 1], _F(0)) if t else weights[0]
        if weights[t] > 0.15:
            first, stop = min(first, t), t + 1
    for t in range(count):
        share = weights[t] / mass
        for n in range(DIMENSIONS):
            deviations[n] += share * (frames[t, n] - means[n]) ** 2
    for n in range(DIMENSIONS):
        deviations[n] = np.sqrt(deviations[n])
    means[PEAK] -= peak
    means[MEAN] -= peak
    out[-4], out[-3], out[-2], out[-1] = np.log(mass), np.log(_F(1) + spread), np.log(climb), base
    return first, stop


@kernel
def _against_peak(frames: Floats) -> Floats:
    rows, peak = np.zeros((tuning.WINDOW_FRAMES, DIMENSIONS), np.float32), frames[0, PEAK]
    for t in range(len(frames)):
        peak = max(peak, frames[t, PEAK])
    for t in range(len(frames)):
        row, frame = rows[len(rows) - len(frames) + t], frames[t]
        for n in range(DIMENSIONS):
            row[n] = frame[n]
        row[PEAK] -= peak
        row[MEAN] -= peak
    return rows


class SoundWindows:
    """Holds one stream's state."""

    EVERY_FRAMES = tuning.WINDOW_EVERY_STEPS * STEP_FRAMES

    def __init__(self, first_frame: int = 0) -> None:
        self._first_frame = first_frame
        self._floors = np.full(2, 1e-8, np.float32)
        self._source: SoundFrames | None = None
        self._before = np.zeros((2, STEP_SAMPLES), np.float32)  # the last two steps, by the parity of their number
        self._tape, self._filled = np.zeros((2 * tuning.WINDOW_FRAMES, DIMENSIONS), np.float32), 0  # of frames
        self._levels = np.zeros(STEP_FRAMES, np.float32)  # of the last step
        self._heard = 0  # frames since the gate opened
        self._remaining = 0  # steps until it closes
        self._recent = -np.inf  # the loudest level, fading
        self._loudest = tuning.FIRST_LOUDEST_DBFS  # the same over hours, which shows the microphone's gain
        self._step_levels: deque[float] = deque(maxlen=tuning.CONTEXT_STEPS)
        self._steps = 0

    @property
    def faintest_level(self) -> float:
        """The features ignore gain, so in a still room the least rustle could pass for a bark."""
        return min(self._loudest - tuning.FAINT_DB, tuning.NEVER_FAINT_DBFS)

    def step(self, samples: Floats, cepstra: Floats | None = None, *, hold: bool = False) -> Window | None:
        """Take one step, with its MFCCs if they are known.

        `hold` keeps the gate open, for a steady sound that would soon pass for the room's noise.
        """
        if not self._steps:
            self._before[:] = samples[0]  # so that a DC offset does not start with a click
        rose = rises(samples, self._floors, self._levels).item() > RISE_TO_OPEN
        self._remaining = tuning.HANGOVER_STEPS if rose or hold else max(self._remaining - 1, 0)
        older = self._steps % 2
        self._steps += 1
        self._step_levels.append(level := max(self._levels.tolist()))
        self._recent = max(self._recent - tuning.MASK_DECAY_DB_PER_STEP, level)
        self._loudest = min(self._loudest + tuning.LOUDEST_RISE_DB, max(self._loudest - tuning.LOUDEST_FADE_DB, level))
        if not self._remaining:
            self._source = None
        elif self._source is None:
            self._source, self._heard = SoundFrames(self._before[older]), 0
            self._append(self._source.push(self._before[1 - older]))
        self._before[older] = samples
        if self._source is None:
            return None
        self._append(self._source.push(samples, cepstra))
        return None if self._steps % tuning.WINDOW_EVERY_STEPS else self._window()

    def _append(self, frames: Floats) -> None:
        if self._filled == len(self._tape):
            self._tape[: tuning.WINDOW_FRAMES] = self._tape[-tuning.WINDOW_FRAMES :]
            self._filled = tuning.WINDOW_FRAMES
        self._tape[self._filled : self._filled + STEP_FRAMES] = frames
        self._filled, self._heard = self._filled + STEP_FRAMES, self._heard + STEP_FRAMES

    def _window(self) -> Window | None:
        count, statistics = min(self._heard, tuning.WINDOW_FRAMES), np.empty(STATISTICS, np.float32)
        frames, weights = self._tape[self._filled - count : self._filled], np.zeros(tuning.WINDOW_FRAMES, np.float32)
        first, stop = summarise(frames, statistics, weights[-count:])
        if not stop:
            return None
        levels = list(self._step_levels)
        level = max(levels[-min(count, self._heard - STEP_FRAMES) // STEP_FRAMES :])  # since the gate opened
        if level < self._recent - tuning.MASK_DB:
            return None
        origin = self._first_frame + self._steps * STEP_FRAMES - count
        span = max(origin + first, self._first_frame), origin + stop
        before = sorted(levels[: -((count - first) // STEP_FRAMES + 3)]) or [-np.inf]
        return Window(statistics, _against_peak(frames), weights, *span, level, before[len(before) * 6 // 10])


def windows_of(pieces: Iterable[Floats], *, hold: bool = False) -> Iterator[Window]:
    """Of a recording that comes in pieces. Of each, only whole steps count."""
    stream = SoundWindows()
    return filter(None, (stream.step(step, hold=hold) for piece in pieces for step in whole_steps(piece)))
