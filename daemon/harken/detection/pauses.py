"""Whether the voice of a candidate pauses beside it. A farther voice, such as a television's, may go on."""

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.detection import tuning
from harken.features.timeline import Timeline
from harken.recognisers.contract import Candidate


def pause_before(timeline: Timeline, c: Candidate, since: Candidate | None = None) -> bool:
    """With `since`, only what lies between the two counts."""
    first, stop = c.start - tuning.PAUSE_BEFORE_FRAMES, c.start - tuning.EDGE_FRAMES
    if since:
        first = min(max(first, since.stop + tuning.EDGE_FRAMES), stop)
    # Only in hindsight is it known that the voice before the word was a farther one.
    stop = max(first, min(stop, timeline.hindsight_at(c.found)))
    return _is_pause(
        timeline.speech_in_hindsight[first:stop] > tuning.SPEECH_BEFORE_LOGIT, timeline.levels[first:stop], c.level
    )


def pause_after(timeline: Timeline, c: Candidate) -> bool:
    return _is_pause(timeline.speech[_after(c)] > tuning.SPEECH_AFTER_LOGIT, timeline.levels[_after(c)], c.level)


def may_go_on(timeline: Timeline, c: Candidate) -> bool:
    """Whether any speech may follow. A weak "to the" can pass for a pause, but not for the end of a command."""
    return bool(timeline.speech[_after(c)].max() > 0)


def goes_on_so_far(timeline: Timeline, c: Candidate, now: int) -> bool:
    """Whether any speech has followed, as far as is known when the vectors have come to frame `now`."""
    return bool(timeline.speech[_after(c).start : now - timeline.speech_known_at(0)].max(initial=0) > 0)


def is_sure_after(timeline: Timeline, c: Candidate, now: int) -> bool:
    """Whether `pause_after` will hold, since too few of its frames are still to come for them to spoil it."""
    return now >= known_at(timeline, c) - tuning.STRAY_FRAMES and not goes_on_so_far(timeline, c, now)


def has_begun(timeline: Timeline, now: int) -> bool:
    """Whether the newest frames are a pause already. A template that ends in quiet can reach far into it."""
    stop = now - timeline.speech_known_at(0)
    return bool(timeline.speech[stop - tuning.QUIET_FRAMES : stop].max() <= 0)


def is_yet_to_come(timeline: Timeline) -> bool:
    """Whether the last speech is too recent for the pause after it to be judged."""
    stop = timeline.speech.stop
    newest = timeline.speech[stop - tuning.PAUSE_AFTER_FRAMES - tuning.EDGE_FRAMES : stop]
    return bool(np.count_nonzero(newest > tuning.SPEECH_BEFORE_LOGIT) > tuning.STRAY_FRAMES)


def known_at(timeline: Timeline, c: Candidate) -> int:
    """The frame from which `pause_after` and `may_go_on` can tell."""
    return timeline.speech_known_at(_after(c).stop)


def _after(c: Candidate) -> slice:
    return slice(c.stop + tuning.EDGE_FRAMES, c.stop + tuning.PAUSE_AFTER_FRAMES)


def _is_pause(speech: NDArray[np.bool_], levels: Floats, word_level: float) -> bool:
    loud = levels > word_level - tuning.BACKGROUND_SPEECH_DB
    return bool(np.count_nonzero(speech & loud) <= tuning.STRAY_FRAMES)
