"""Whether a sentence is only a part of someone's talk.

People who talk do say "yes" or "six" between two breaths, and nothing in the word tells that from a command. But they
soon go on. So after talk, a short sentence needs longer pauses, and only then does it wait longer.
"""

import numpy as np
from numpy.typing import NDArray

from harken.detection.tuning import EDGE_FRAMES, PAUSE_AFTER_FRAMES, STRAY_FRAMES
from harken.features.timeline import Timeline
from harken.recognisers.contract import Candidate
from harken.recognisers.sentences import tuning


class Talk:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._first = timeline.utterance_start  # what the timeline holds before this frame is long past

    def resume(self, stopped: int, frame: int) -> None:
        """The timeline lacks the frames between the two, so it shows what came before as that much later."""
        self._first = frame if frame - stopped > tuning.TALK_WINDOW_FRAMES else self._first + frame - stopped

    def known_at(self, c: Candidate) -> int:
        """The frame from which `holds` can tell."""
        return self._timeline.speech_known_at(c.stop + tuning.LONG_PAUSE_AFTER_FRAMES) if self._leads_to(c) else c.stop

    def holds(self, c: Candidate) -> bool:
        """Whether the candidate is a part of it."""
        # After a word, the cue itself leaves out a farther voice, such as a television's. Before it, the level must.
        before = slice(c.start - tuning.LONG_PAUSE_BEFORE_FRAMES, c.start - EDGE_FRAMES)
        is_near = self._timeline.levels[before] > c.level - tuning.TALK_DB
        heard = min(c.stop + tuning.LONG_PAUSE_AFTER_FRAMES, c.found - self._timeline.speech_known_at(0))
        sides = self._is_speech(before) & is_near, self._is_speech(slice(c.stop + EDGE_FRAMES, heard))
        return any(side.sum() > STRAY_FRAMES for side in sides) and self._leads_to(c)

    def runs_on(self, c: Candidate) -> bool:
        """Stricter than the arbiter's pause, which a weak "and" can pass for. It can tell from the same frame on."""
        after = self._timeline.speech[c.stop + tuning.RUN_ON_EDGE_FRAMES : c.stop + PAUSE_AFTER_FRAMES]
        return bool(np.count_nonzero(after > tuning.SPEECH_LOGIT) > STRAY_FRAMES)

    def _leads_to(self, c: Candidate) -> bool:
        first = min(max(c.start - tuning.TALK_WINDOW_FRAMES, self._first), c.start)
        return bool(np.count_nonzero(self._is_speech(slice(first, c.start))) >= tuning.TALK_FRAMES)

    def _is_speech(self, frames: slice) -> NDArray[np.bool_]:
        return self._timeline.speech[frames] > tuning.SPEECH_LOGIT
