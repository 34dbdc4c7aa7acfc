"""Whether a sound strikes again at once, as a cough does and a sneeze or a slam does not. The views average it away."""

import numpy as np

from harken.features.sound_frames import MEAN
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.windows import Window


def restrike_db(window: Window) -> float:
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


def doubts(window: Window, usual_dbs: list[float]) -> list[float]:
    """For each kind, from what its own windows show. A long call can swell again, and talk makes strikes of its own."""
    low, high = tuning.RESTRIKE_CLEAR_DB
    clearness = min((window.level - window.usual_level - low) / (high - low), 1)
    if clearness <= 0 or window.weights.sum() >= tuning.BURST_FRAMES:
        return [0] * len(usual_dbs)
    extra_db = restrike_db(window) - tuning.RESTRIKE_SLACK_DB
    return [clearness * tuning.SCORE_PER_RESTRIKE_DB * max(extra_db - usual, 0) for usual in usual_dbs]
