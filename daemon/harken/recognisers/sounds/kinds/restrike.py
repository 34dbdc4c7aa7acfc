"""Whether a sound strikes again at once, as a cough does and a sneeze or a slam does not. The views average it away."""

from collections.abc import Iterable

import numpy as np

from harken.features.sound_frames import MEAN
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.windows import Window


def _is_burst(window: Window) -> bool:
    """A long call, such as a crow, can swell again and still be one."""
    return bool(window.weights.sum() < tuning.BURST_FRAMES)


def _restrike_db(window: Window) -> float:
    """The steepest rise of all bands together, soon after the first loud moment."""
    levels = np.trim_zeros(window.frames[:, MEAN], "f").tolist()
    top = max(levels, default=0)
    first = next((t for t, level in enumerate(levels) if level > top - tuning.STRIKE_WITHIN_DB), 0)
    rises = (
        levels[t] - min(levels[t - tuning.RISE_FRAMES : t])
        for t in range(first + tuning.RISE_FRAMES + 1, min(first + tuning.RESTRIKE_FRAMES, len(levels)))
        if levels[t] > top - tuning.RESTRIKE_WITHIN_DB
    )
    return float(min(max([0, *rises]), tuning.RESTRIKE_WITHIN_DB))


def usual_restrike_db(windows: Iterable[Window]) -> float:
    """Of one clip and its copies."""
    return float(np.median([_restrike_db(window) for window in windows if _is_burst(window)] or 0))


def doubted(scores: list[float], window: Window, own_dbs: list[float]) -> list[float]:
    """Each kind's score, less for a restrike beyond its clips'. Talk makes strikes of its own, so it must be clear."""
    low, high = tuning.RESTRIKE_CLEAR_DB
    clearness = min((window.level - window.usual_level - low) / (high - low), 1)
    if clearness <= 0 or max(scores) <= tuning.RESTRUCK_SCORE or not _is_burst(window):
        return scores
    extra_db, per_db = _restrike_db(window) - tuning.RESTRIKE_SLACK_DB, clearness * tuning.SCORE_PER_RESTRIKE_DB
    doubts = (min(per_db * (extra_db - own_db), tuning.MOST_RESTRIKE_SCORE) for own_db in own_dbs)
    return [min(score, max(score - doubt, tuning.RESTRUCK_SCORE)) for score, doubt in zip(scores, doubts, strict=True)]
