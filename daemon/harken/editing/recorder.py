"""Cutting takes out of live audio."""

import numpy as np

from harken.arrays import Floats
from harken.editing.sound_recorder import SoundRecorder
from harken.errors import HarkenError
from harken.features import FRAME_RATE, FRAME_SAMPLES, STEP_SAMPLES
from harken.features.gate import levels_of
from harken.features.timeline import Timeline
from harken.model.catalogue import LONGEST_COMMAND, Kind

_WAIT_SECONDS = 15  # for speech to begin
_AROUND = 35  # frames of pause that end a take, and that are kept before it
_LEAST = 6  # frames of speech
_ABOVE_FLOOR = 10.0  # dB
# By then it has given a take or given up: the wait, a burst that is too short, a command and its pause.
_LONGEST_FRAMES = 2 * round((_WAIT_SECONDS + LONGEST_COMMAND) * FRAME_RATE)


class TakeRecorder:
    """Waits for speech and then for a pause. It is light enough to run beside the detector."""

    def __init__(self) -> None:
        self._timeline = Timeline("encoder", _LONGEST_FRAMES)
        self._samples = np.zeros(0, np.float32)
        self._first = 0  # the frame at which those start
        self.level = -110.0  # dBFS

    @property
    def _count(self) -> int:
        """The frames that have been heard since the last take."""
        return self._timeline.levels.stop - self._first

    def push(self, samples: Floats) -> Floats | None:
        """Returns a take once one is complete, and then waits for the next."""
        self._samples = np.concatenate([self._samples, samples])
        while len(step := self._samples[self._count * FRAME_SAMPLES :][:STEP_SAMPLES]) == STEP_SAMPLES:
            levels = levels_of(step)
            self._timeline.push(self._timeline.levels.stop, step, levels)
            self.level = float(levels.max())
            if (take := self._take()) is not None:
                return take
        return None

    def _take(self) -> Floats | None:
        known, count = slice(self._first, self._timeline.speech.stop), self._count
        levels = self._timeline.levels[known]
        least = max(np.percentile(levels, 10) + _ABOVE_FLOOR, levels.max() - 35)
        spoken = np.flatnonzero((self._timeline.speech[known] > 0) & (levels > least))
        spoken = max(np.split(spoken, np.flatnonzero(np.diff(spoken) > _AROUND) + 1), key=len)
        if len(spoken) < _LEAST:
            if count > _WAIT_SECONDS * FRAME_RATE:
                raise HarkenError(
                    f"heard no speech for {_WAIT_SECONDS} s: check that the microphone is the right one, "
                    "and not muted; a bark or a bell is recorded as a sound"
                )
            return None
        if spoken[-1] - spoken[0] > LONGEST_COMMAND * FRAME_RATE:
            raise HarkenError(
                f"the speech went on for over {LONGEST_COMMAND:g} s: say the command once, in a quiet room"
            )
        if count - spoken[-1] < _AROUND:
            return None
        take = self._samples[max(0, spoken[0] - _AROUND) * FRAME_SAMPLES : count * FRAME_SAMPLES]
        self._samples, self._first = self._samples[count * FRAME_SAMPLES :], self._first + count
        return take


Recorder = TakeRecorder | SoundRecorder


def new_recorder(kind: Kind) -> Recorder:
    """Its kernels are ready: their first use may compile them, which must not hold up live audio."""
    make = SoundRecorder if kind == "sound" else TakeRecorder
    make().push(np.zeros(STEP_SAMPLES, np.float32))
    return make()
