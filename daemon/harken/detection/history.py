"""The recent past of a stream, which a candidate is judged on."""

import numpy as np

from harken.arrays import Floats
from harken.model.compiled import LONGEST_TEMPLATE

MOST_AT_ONCE = 512  # frames in one `append`
_KEPT = 4 * LONGEST_TEMPLATE + 64  # the slowest match of the longest template, the wait for a longer one, and pauses
_SILENT = -120.0

_PAUSE_BEFORE = 15  # frames
PAUSE_AFTER = 13
_EDGE = 4  # frames at each end of a match that may still be the word itself
_CERTAIN = 3.0  # logit of speech; clatter and echoes reach less
_QUIETER = 20.0  # dB; speech this far below the word is background, such as a television
_STRAY = 2  # frames of speech that a pause may hold


class History:
    """Rows are numbered from the stream's start, as the front end gave them. Frames and speech are late by their
    look-aheads, and the methods here take the numbers of frames."""

    def __init__(self, dimensions: int, lookahead: int, speech_lookahead: int) -> None:
        size = _KEPT + 2 * MOST_AT_ONCE
        self._frames = np.zeros((size, dimensions), np.float32)
        self._speech, self._levels = np.full((2, size), _SILENT, np.float32)
        self._lookahead = lookahead
        self.speech_lead = lookahead - speech_lookahead  # how far past the newest frame speech is known
        self._first = -_KEPT  # the number of the row at index 0
        self.now = 0  # the number of rows so far

    def append(self, frames: Floats, speech: Floats, levels: Floats) -> None:
        at = self.now - self._first
        if at + len(frames) > len(self._frames):
            for array in (self._frames, self._speech, self._levels):
                array[:_KEPT] = array[at - _KEPT : at]
            self._first, at = self.now - _KEPT, _KEPT
        rows = slice(at, at + len(frames))
        self._frames[rows], self._speech[rows], self._levels[rows] = frames, speech, levels
        self.now += len(frames)

    def frames(self, start: int, stop: int) -> Floats:
        return self._frames[start - self._first : stop - self._first]

    def level(self, start: int, stop: int) -> float:
        """That of the loudest frame."""
        return float(self._levels[self._rows(start, stop, self._lookahead)].max())

    def pause_before(self, start: int, stop: int) -> bool:
        return self._is_pause(start - _PAUSE_BEFORE, start - _EDGE, self.level(start, stop))

    def pause_after(self, start: int, stop: int) -> bool:
        return self._is_pause(stop + _EDGE, stop + PAUSE_AFTER, self.level(start, stop))

    def may_go_on(self, stop: int) -> bool:
        """Whether any speech may follow. A weak "to the" can pass for a pause, but not for the end of a command."""
        return bool(self._speech[self._rows(stop + _EDGE, stop + PAUSE_AFTER, self.speech_lead)].max() > 0)

    def _is_pause(self, start: int, stop: int, word_level: float) -> bool:
        speech = self._speech[self._rows(start, stop, self.speech_lead)] > _CERTAIN
        loud = self._levels[self._rows(start, stop, self._lookahead)] > word_level - _QUIETER
        return bool(np.count_nonzero(speech & loud) <= _STRAY)

    def _rows(self, start: int, stop: int, lead: int) -> slice:
        return slice(start - lead - self._first, stop - lead - self._first)
