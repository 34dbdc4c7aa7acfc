"""The recent frames of a stream, by their numbers in it.

The front end's outputs come late, each by its own look-ahead. That is undone here, once, so that `vectors[a:b]`,
`speech[a:b]` and `levels[a:b]` describe the same audio.
"""

from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.features import STEP_FRAMES, STEP_SAMPLES, Features
from harken.features.frontend import Frontend
from harken.features.mfcc import HOP
from harken.features.outputs import Cue

MOST_FRAMES_AT_ONCE = 512
_SILENT = -120.0  # as a level and as a logit
_SPEECH, _HINDSIGHT = int(Cue.SPEECH), int(Cue.SPEECH_IN_HINDSIGHT)  # numpy is slow to index by an enum


class Frames(NamedTuple):
    """Whole steps of consecutive frames. Row n of `values` describes frame `start + n` of the stream."""

    start: int
    stop: int
    values: Floats


class _Tape:
    """The rows that the tracks share: each output of the front end, as it came."""

    def __init__(self, kept_frames: int, dimensions: int) -> None:
        rows = kept_frames + 2 * MOST_FRAMES_AT_ONCE
        self.vectors, self.cues = np.zeros((rows, dimensions), np.float32), np.zeros((rows, len(Cue)), np.float32)
        self.levels = np.full(rows, _SILENT, np.float32)
        self.cues[:, _SPEECH] = self.cues[:, _HINDSIGHT] = _SILENT
        self._kept = self.filled = kept_frames
        self.heard = 0  # the frame at which the audio ends

    def append(self, vectors: Floats, cues: Floats, levels: Floats, heard: int) -> None:
        at = self.filled
        if at + len(levels) > len(self.levels):
            for rows in (self.vectors, self.cues, self.levels):
                rows[: self._kept] = rows[at - self._kept : at]
            at = self._kept
        new = slice(at, at + len(levels))
        self.vectors[new], self.cues[new], self.levels[new] = vectors, cues, levels
        self.filled, self.heard = new.stop, heard


class Track:
    """A number or a vector for each recent frame. What it returns is a view, which holds until the next push."""

    def __init__(self, tape: _Tape, rows: Floats, late_frames: int) -> None:
        self._tape, self._rows, self.late_frames = tape, rows, late_frames

    @property
    def stop(self) -> int:
        """The frame after the newest."""
        return self._tape.heard - self.late_frames

    def __getitem__(self, frames: slice) -> Floats:
        row_of_zero = self._tape.filled - self._tape.heard + self.late_frames
        return self._rows[frames.start + row_of_zero : frames.stop + row_of_zero]


class Timeline:
    """Runs the front end on what the gate lets through, and keeps `kept_frames` of each of its outputs.

    What the gate held back is missing: looking back past `utterance_start` shows the quiet end of the last utterance.
    """

    def __init__(self, features: Features, kept_frames: int) -> None:
        frontend = self._frontend = Frontend(features)
        late, tape = frontend.lateness, _Tape(kept_frames, frontend.dimensions)
        self._tape = tape
        self.vectors = Track(tape, tape.vectors, late.frames)
        self.cues = Track(tape, tape.cues, late.frames)  # but for those of speech, which are these two:
        self.speech = Track(tape, tape.cues[:, _SPEECH], late.speech)
        self.speech_in_hindsight = Track(tape, tape.cues[:, _HINDSIGHT], late.hindsight)
        self.levels = Track(tape, tape.levels, 0)  # dBFS
        self.utterance_start = self.vectors.stop
        self._is_between_utterances = True
        self._unbroken_from = 0  # the frame since which the gate has held nothing back

    def push(self, first: int, samples: Floats, levels: Floats) -> Frames:
        """Take whole steps of audio, from frame `first` on. Returns the vectors that have become known."""
        (vectors, cues), heard = self._frontend.push(samples), first + len(levels)
        if first != self._tape.heard:
            self._unbroken_from = first
        self._tape.append(vectors, cues, levels, heard)
        late = self.vectors.late_frames
        frames = Frames(first - late, heard - late, vectors)
        if self._is_between_utterances:
            self.utterance_start, self._is_between_utterances = frames.start, False
        return frames

    def end_utterance(self) -> None:
        self.utterance_start, self._is_between_utterances = self.vectors.stop, True

    def step_cepstra(self, start: int) -> Floats | None:
        """The MFCCs of the step from frame `start`, if it is the newest. Its windows reach into the step before it."""
        is_known = self._unbroken_from < start == self._tape.heard - STEP_FRAMES
        return self._frontend.cepstra[-STEP_SAMPLES // HOP :] if is_known else None

    def heard(self, frames: slice) -> tuple[Floats, Floats]:
        """The vectors and the cues. Hindsight has yet to come for the last of them."""
        cues = self.cues[frames].copy()
        cues[:, _SPEECH] = cues[:, _HINDSIGHT] = self.speech[frames]
        return self.vectors[frames], cues

    def level(self, start: int, stop: int) -> float:
        """That of the loudest frame, in dBFS."""
        return float(self.levels[start:stop].max())

    def speech_known_at(self, frame: int) -> int:
        """How far the vectors have come when `speech` is known up to `frame`."""
        return frame + self.speech.late_frames - self.vectors.late_frames

    def hindsight_at(self, frame: int) -> int:
        """How far `speech_in_hindsight` has come when the vectors have come to `frame`."""
        return frame + self.vectors.late_frames - self.speech_in_hindsight.late_frames
