"""Finds kinds in a stream. A first stage scores every window, and a second judges the few that it proposes."""

import math
from collections import deque

import numpy as np

from harken.arrays import Floats
from harken.classifiers.margins import margins
from harken.features.sound_frames import DIMENSIONS
from harken.features.timeline import Frames, Timeline
from harken.recognisers.contract import Candidate
from harken.recognisers.sounds.chance import threshold_by_chance
from harken.recognisers.sounds.checks import checked, damaged
from harken.recognisers.sounds.kinds import restrike, shipped, tuning
from harken.recognisers.sounds.kinds.compiled import Machines, Svm
from harken.recognisers.sounds.kinds.views import LEARNT_WIDTH, VIEWS, WIDTH, cosines, unpacked
from harken.recognisers.sounds.kinds.windows import SoundWindows, Window
from harken.recognisers.sounds.tuning import GAP_FRAMES

_LINGER_FRAMES = GAP_FRAMES + tuning.HOLD_FRAMES // 2  # a window comes that long after its sound


def fused(first: Floats, fisher: Floats, learnt: Floats, cosines: Floats, extra_speechiness: Floats) -> Floats:
    """From the SVMs' margins, the cosine with a kind's centre, and the speechiness beyond the kind's own.

    The centre knows nothing of negatives, so it may only add a little to what the SVM says.
    """
    central = np.minimum((cosines - tuning.CENTRAL_COSINE) * tuning.SCORE_PER_COSINE, learnt + tuning.CENTRAL_LEAD)
    views = first, fisher, learnt + tuning.CENTRAL_SHARE * (central - learnt)
    judged = sum(share * scores for share, scores in zip(tuning.VIEW_SHARES, views, strict=True))
    judged -= tuning.SCORE_PER_SPEECHINESS * np.maximum(extra_speechiness, 0)
    return np.where(first > tuning.JUDGED_SCORE, judged, first)


def _tables(svms: list[Svm], width: int) -> tuple[Floats, Floats, Floats]:
    """Of all kinds in one view, for `margins`. They share the support vectors that they have in common."""
    vectors = [checked(unpacked(svm.vectors.unpack()), range(2**31), width) for svm in svms]
    rows: dict[bytes, int] = {}
    places = [[rows.setdefault(vector.tobytes(), len(rows)) for vector in own] for own in vectors]
    weights = np.zeros((len(rows), len(svms)), np.float32)
    for kind, (svm, own) in enumerate(zip(svms, places, strict=True)):
        np.add.at(weights[:, kind], own, checked(svm.weights.unpack(), len(own)))
    shared = np.frombuffer(b"".join(rows), np.float32).reshape(-1, width).copy()
    return shared, weights, np.array([svm.bias for svm in svms], np.float32)


def _doubt_of_length(window: Window, now: int) -> float:
    """A long sound has more windows, and so more tries. And the start of one can be like anything."""
    shortest, usual, longest = tuning.LENGTH_FRAMES
    octaves = math.log2(min(max(window.stop - window.start, shortest), longest) / usual)
    is_unfinished = now - window.stop < tuning.PAUSE_FRAMES and now - window.start < tuning.UNFINISHED_FRAMES
    return tuning.SCORE_PER_DOUBLING * octaves + tuning.UNFINISHED_SCORE * is_unfinished


class Kinds:
    """All of a model's, which any number of streams can share. Each may fire `alarms_per_hour` times by chance."""

    def __init__(self, machines: Machines, labels: list[str], alarms_per_hour: float) -> None:
        kinds = machines.kinds
        if len(kinds) != len(labels) or any(len(kind.svms) != len(VIEWS) for kind in kinds):
            raise damaged()
        self.labels, self._views = labels, shipped.views()
        self._first, self._fisher, self._learnt = (
            _tables([kind.svms[n] for kind in kinds], view.stop - view.start) for n, view in enumerate(VIEWS)
        )
        self._rivals = _tables([kind.rival for kind in kinds], LEARNT_WIDTH)
        self._centres = np.array([checked(kind.centre.unpack(), LEARNT_WIDTH) for kind in kinds], np.float32)
        self._speechiness = np.array([kind.speechiness for kind in kinds], np.float32)
        self.restrike_dbs = [kind.restrike_db for kind in kinds]
        self.faint_levels = [kind.level - tuning.UNUSUALLY_FAINT_DB for kind in kinds]
        by_chance = (threshold_by_chance(kind.tail, alarms_per_hour) for kind in kinds)
        self.thresholds = [min(max(score, tuning.LOWEST_THRESHOLD), tuning.HIGHEST_THRESHOLD) for score in by_chance]

    def scores(self, window: Window, doubt: float = 0) -> list[float]:
        """A window says less for a kind if it is also like another, or like the kind's shipped rivals.

        `doubt` only spares hopeless ones the judging.
        """
        scores = margins(self._views.statistics(window), *self._first)
        if max(scores.tolist()) - doubt <= tuning.JUDGED_SCORE:
            return [tuning.LOWEST_SCORE] * len(scores)
        learnt, speechiness = self._views.learnt(window)
        by_svms = scores, margins(self._views.fisher(window), *self._fisher), margins(learnt, *self._learnt)
        judged = fused(*by_svms, cosines(learnt, self._centres), speechiness - self._speechiness).tolist()
        best, second, *_ = sorted([*judged, -1.0, -1.0], reverse=True)
        by_enrolled = [tuning.RIVAL_SHARE * ((second if score == best else best) + 1) for score in judged]
        by_shipped = tuning.SHIPPED_RIVAL_SHARE * (margins(learnt, *self._rivals) + 1)
        return list(np.maximum(judged - np.maximum(by_enrolled, by_shipped), tuning.LOWEST_SCORE).tolist())

    def listener(self, timeline: Timeline) -> "KindListener":
        return KindListener(self, timeline)

    def warm_up(self) -> None:
        margins(np.zeros(WIDTH, np.float32), *self._first)
        frames = np.zeros((tuning.WINDOW_FRAMES, DIMENSIONS), np.float32)
        self._views.learnt(Window(frames[0], frames, frames[:, 0] + 1, 0, 0, 0, 0))


class KindListener:
    """Proposes the best kind of each window. Which kinds are going on is judged at the default threshold."""

    def __init__(self, kinds: Kinds, timeline: Timeline) -> None:
        self._kinds, self._timeline = kinds, timeline
        self._windows: SoundWindows | None = None
        self._recent: deque[tuple[int, list[float]]] = deque(maxlen=tuning.SMOOTHED_WINDOWS)  # frames and scores
        self._heard = [-math.inf] * len(kinds.labels)  # the frame up to which each has gone on
        self._latest = -math.inf  # the last of those
        self._is_quiet = False  # the microphone: whether the last sound that fired was far fainter than its clips

    def push(self, frames: Frames, floor: float) -> list[Candidate]:
        self._windows = self._windows or SoundWindows(frames.start)
        hold = frames.start < self._latest + tuning.HOLD_FRAMES
        window = self._windows.step(frames.values.ravel(), self._timeline.step_cepstra(frames.start), hold=hold)
        if window is None or max(scores := self._smoothed_scores(window, frames.stop)) < tuning.LEAST_SCORE:
            return []
        excess = [score - threshold for score, threshold in zip(scores, self._kinds.thresholds, strict=True)]
        best, since = excess.index(max(excess)), window.start - GAP_FRAMES
        least = tuning.INTERRUPTS_SCORE if self._heard[best] <= since < self._latest else tuning.LEAST_SCORE
        is_proposed = scores[best] > least and window.level > self._windows.faintest_level
        candidates = []
        for kind, score in enumerate(scores):
            evidence = excess[kind] * tuning.EVIDENCE_PER_SCORE if kind == best and is_proposed else -math.inf
            goes_on = self._heard[kind] > since and score > tuning.GOES_ON_SCORE
            if goes_on or evidence >= 0:
                self._heard[kind] = self._latest = window.stop
            if evidence >= 0 and not goes_on:
                self._is_quiet = window.level < self._kinds.faint_levels[kind]
            if goes_on or evidence >= floor:
                figures = window.start, window.stop, frames.stop, evidence, max(0.0, (1 - score) / 2), window.level
                candidates.append(Candidate(self._kinds.labels[kind], "sound", *figures, linger_frames=_LINGER_FRAMES))
        return candidates

    def _smoothed_scores(self, window: Window, now: int) -> list[float]:
        """One odd window is not enough, and chance has more tries during speech or music, and among faint sounds."""
        low, high = tuning.BUSY_DB
        most = tuning.GOING_ON_BUSY_SCORE if window.start < self._latest + GAP_FRAMES else tuning.BUSY_SCORE
        doubt = most * min(max((high - window.level + window.usual_level) / (high - low), 0), 1)
        self._recent.append((now, self._kinds.scores(window, doubt)))
        recent = [scores for then, scores in self._recent if now - then <= tuning.SMOOTHED_FRAMES]
        if len(recent) < 2:
            return [-math.inf]
        doubt += _doubt_of_length(window, now)
        if_faint = tuning.QUIET_FAINT_SCORE if self._is_quiet else tuning.FAINT_SCORE
        doubts = [doubt + if_faint * (window.level < faint) for faint in self._kinds.faint_levels]
        means = [sum(scores) / len(recent) - doubts[kind] for kind, scores in enumerate(zip(*recent, strict=True))]
        return restrike.doubted(means, window, self._kinds.restrike_dbs)
