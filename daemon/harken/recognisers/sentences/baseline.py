"""What a sentence has to beat in each frame: silence, and the best typical state of speech less an allowance."""

import functools

import numpy as np

from harken.arrays import Floats
from harken.features.outputs import SAID_DIMENSIONS
from harken.native.dense import COLUMNS, ROWS, pack, tile
from harken.native.jit import kernel
from harken.native.lanes import LANES, load, maximum, splat, store
from harken.recognisers.sentences import speller, tuning

ZERO, PAUSE_GAIN, BEST = range(3)  # the columns of baselines


@functools.cache
def typical_states() -> Floats:
    """Silence first. A product with a frame is a logit."""
    vectors = np.concatenate([speller.spell(np.array([speller.SILENCE])), speller.typical(tuning.TYPICAL_STATES - 1)])
    return vectors * np.float32(speller.LOGIT_SCALE)


@functools.cache
def _panels() -> Floats:
    return pack(typical_states().T)


@kernel
def _measure(frames: Floats, panels: Floats, out: Floats) -> None:
    logits, best = np.empty((ROWS, COLUMNS), np.float32), np.empty((ROWS, LANES), np.float32)
    for first in range(0, len(frames), ROWS):
        for row in range(ROWS):
            store(best, (row, 0), splat(-np.inf))
        for panel in range(len(panels)):
            tile(frames, first, panels, panel, logits, 0, 0)
            for row in range(ROWS):
                higher = maximum(load(logits, (row, 0)), load(logits, (row, LANES)))
                store(best, (row, 0), maximum(load(best, (row, 0)), higher))
                if not panel:
                    out[first + row, PAUSE_GAIN] = logits[row, 0]
        for row in range(ROWS):
            top = best[row, 0]
            for lane in range(1, LANES):
                top = max(top, best[row, lane])
            silence = out[first + row, PAUSE_GAIN]
            zero = max(top - tuning.SEARCH_ALLOWANCE, silence)
            out[first + row, ZERO], out[first + row, PAUSE_GAIN], out[first + row, BEST] = zero, silence - zero, top


def baselines(frames: Floats) -> Floats:
    """For each frame, the logit that gains 0, the gain of a pause, and the highest logit of a typical state."""
    if spare := -len(frames) % ROWS:
        return baselines(np.concatenate([frames, np.zeros((spare, frames.shape[1]), np.float32)]))[:-spare]
    assert frames.shape[1] >= SAID_DIMENSIONS
    out = np.empty((len(frames), 3), np.float32)
    _measure(frames, _panels(), out)
    return out
