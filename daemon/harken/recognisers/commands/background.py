"""The user's recordings of the room, as frames, and what a template finds in them.

People do say commands while a room is recorded, and learning such a stretch as a negative would teach the verifier to
miss the command. So what seems to be the command is left out. Amid other speech that is hard to tell, so the rest is
only nudged below firing. Both are named, if they would about fire.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.features import FRAME_RATE, FRAME_SAMPLES, STEP_SAMPLES
from harken.features.timeline import MOST_FRAMES_AT_ONCE, Timeline
from harken.model.catalogue import Take
from harken.model.compiled import Array
from harken.progress import Report
from harken.recognisers.commands import matches, negatives, tuning
from harken.recognisers.commands.compiled import BackgroundStretch, EncodedBackground
from harken.recognisers.commands.examples import Examples
from harken.recognisers.contract import Recordings

_TAIL_SAMPLES = 4 * STEP_SAMPLES  # of silence, which bring out the last frames


def encoded(old: dict[str, EncodedBackground], recordings: Recordings, report: Report) -> dict[str, EncodedBackground]:
    """By the recordings' ids. The model keeps the result, so a recording is encoded only once."""
    takes, out = sorted(recordings.catalogue.background, key=lambda take: take.id), {}
    for done, take in enumerate(takes):
        if take.id not in old:
            report("Reading the background", done, len(takes))
        out[take.id] = old.get(take.id) or _encode(recordings, take)
    return out


def _encode(recordings: Recordings, take: Take) -> EncodedBackground:
    timeline, first = Timeline(recordings.catalogue.features, kept_frames=MOST_FRAMES_AT_ONCE), 0
    pieces, vectors, is_speech = recordings.pieces(take, MOST_FRAMES_AT_ONCE / FRAME_RATE), [], []
    for piece in itertools.chain(pieces, [np.zeros(_TAIL_SAMPLES, np.float32)]):
        steps = np.pad(piece, (0, -len(piece) % STEP_SAMPLES))
        frames = timeline.push(first, steps, np.zeros(len(steps) // FRAME_SAMPLES, np.float32))
        first, known = first + len(frames.values), slice(max(frames.start, 0), max(frames.stop, 0))
        vectors.append(negatives.shrunk(timeline.vectors[known]))
        is_speech.append(timeline.speech[known] > tuning.CERTAIN_SPEECH_LOGIT)
    return EncodedBackground(Array.of(np.concatenate(vectors)), Array.of(np.concatenate(is_speech).astype(np.int8)))


class Found(NamedTuple):
    lined_up: Floats  # (matches, template frames, dimensions)
    target_score: float  # what the verifier should learn to give them
    stretches: list[BackgroundStretch]


class Background:
    """All the recordings, end to end."""

    def __init__(self, recordings: dict[str, EncodedBackground]) -> None:
        self._ids = list(recordings)
        self._starts = np.cumsum([0, *(one.frames.shape[0] for one in recordings.values())])
        self.frames = np.concatenate([one.frames.unpack() for one in recordings.values()])
        self._is_speech = np.concatenate([one.is_speech.unpack() for one in recordings.values()])

    def is_in_running_speech(self, start: int, stop: int) -> bool:
        side = tuning.AROUND_FRAMES // 2
        around = self._is_speech[max(start - side, 0) : start], self._is_speech[stop : stop + side]
        return sum(map(np.count_nonzero, around)) >= tuning.RUNNING_SPEECH_FRAMES

    def stretch(self, frame: int, *, is_left_out: bool) -> BackgroundStretch:
        number = int(np.searchsorted(self._starts, frame, "right")) - 1
        return BackgroundStretch(self._ids[number], int(frame - self._starts[number]) / FRAME_RATE, is_left_out)


class RoomMatches(NamedTuple):
    background: Background
    ending: Floats  # a template's `matches.distances`

    def sift(self, own: Examples, scores: Callable[[Floats], Floats]) -> Found:
        """`scores` is a verifier that knows no background.

        Only matches that come close to firing count. In running speech, one is taken for the command if it scores
        nearly as the takes do, or if it would fire and is as near as one of the command's own copies. Elsewhere, all
        of them are.
        """
        background, ending = self
        inner_radius, length = float(own.member_distances.max()), len(own.template)
        least_score = own.least_score
        firing_score = least_score - tuning.USUAL_ALLOWANCE
        sure_score = 1 - tuning.SAID_SHARE * (1 - least_score)
        close_score, named_score = firing_score - tuning.CLOSE_SCORE, firing_score - tuning.DOUBTFUL_SCORE
        is_said = np.zeros(len(ending), np.bool_)  # for each end, whether its match overlaps the command
        kept: dict[int, tuple[int, float, Floats]] = {}  # by end
        stretches, too_far = [], 0
        for end, start, score, match in self._best_first(own.template, scores, is_said):
            is_near, is_full = ending[end] < inner_radius, len(kept) == tuning.BACKGROUND_MATCHES
            if not is_near and (is_full or too_far >= tuning.BACKGROUND_MATCHES):
                break
            said_score = least_score if is_near else sure_score
            if score <= close_score:
                too_far += 1
            elif score > said_score or not background.is_in_running_speech(start, end + 1):
                stretches += [background.stretch(start, is_left_out=True)] if score > named_score else []
                is_said[(start + end) // 2 : end + length // 2] = True
                kept = {other: found for other, found in kept.items() if not is_said[other]}
            elif not is_full:
                kept[end] = start, score, match.copy()
        doubtful = [start for start, score, _ in kept.values() if score > named_score]
        stretches += [background.stretch(start, is_left_out=False) for start in doubtful]
        lined_up = np.array([match for *_, match in kept.values()], np.float32).reshape(-1, *own.template.shape)
        return Found(lined_up, close_score, stretches)

    def _best_first(
        self, template: Floats, scores: Callable[[Floats], Floats], passed_over: NDArray[np.bool_]
    ) -> Iterator[tuple[int, int, float, Floats]]:
        """Each match's end, start, score and frames. The caller may add to the ends that are `passed_over`."""
        for some in matches.best_first(self.ending):
            starts, lined_up = matches.ending_at(template, self.background.frames, ends := some[~passed_over[some]])
            found = zip(ends.tolist(), starts.tolist(), scores(lined_up).tolist(), lined_up, strict=True)
            yield from (match for match in found if not passed_over[match[0]])
