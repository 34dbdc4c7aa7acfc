"""Cutting clips of a sound out of live audio, by level alone."""

import numpy as np

from harken.arrays import Floats
from harken.errors import HarkenError
from harken.features import FRAME_RATE, FRAME_SAMPLES, STEP_SAMPLES
from harken.features.gate import levels_of

_WAIT_SECONDS = 60  # enough to walk to the door
_LONGEST_SECONDS = 10  # an alarm that goes on is cut here
_BEFORE_FRAMES = 35
_PAUSE_FRAMES = 100  # that end a clip; a smoke alarm rests for 1.5 s between its threes
_LEAST_FRAMES = 2
_ABOVE_ROOM_DB, _BELOW_PEAK_DB = 12, 30


class SoundRecorder:
    """Waits for something to rise above the room's noise, and then for a pause."""

    def __init__(self) -> None:
        self._steps: list[Floats] = []
        self._rest = np.zeros(0, np.float32)
        self._levels: list[float] = []
        self.level = -110.0  # dBFS

    def push(self, samples: Floats) -> Floats | None:
        """Returns a clip once one is complete, and then waits for the next."""
        self._rest = np.concatenate([self._rest, samples])
        while len(self._rest) >= STEP_SAMPLES:
            step, self._rest = np.split(self._rest, [STEP_SAMPLES])
            levels = levels_of(step)
            self._steps.append(step)
            self._levels += levels.tolist()
            self.level = float(levels.max())
            if (clip := self._clip()) is not None:
                self._steps, self._levels = [], []
                return clip
        return None

    def _clip(self) -> Floats | None:
        levels = np.array(self._levels)
        loud = np.flatnonzero(levels > max(np.percentile(levels, 20) + _ABOVE_ROOM_DB, levels.max() - _BELOW_PEAK_DB))
        loud = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE_FRAMES) + 1)[-1]
        if len(loud) < _LEAST_FRAMES:
            if len(levels) > _WAIT_SECONDS * FRAME_RATE:
                raise HarkenError(
                    f"nothing rose above the room's noise for {_WAIT_SECONDS} s: "
                    "check that the microphone is the right one, and not muted"
                )
            return None
        start, limit = max(loud[0] - _BEFORE_FRAMES, 0), loud[0] + _LONGEST_SECONDS * FRAME_RATE
        if len(levels) < min(loud[-1] + _PAUSE_FRAMES, limit):
            return None
        return np.concatenate(self._steps)[start * FRAME_SAMPLES : limit * FRAME_SAMPLES]
