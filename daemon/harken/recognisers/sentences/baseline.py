"""What a sentence has to beat in each frame: silence, and the best typical state of speech less an allowance."""

import functools

import numpy as np

from harken.arrays import Floats
from harken.features.outputs import SAID_DIMENSIONS
from harken.native import bytewise
from harken.native.bytewise import Fours
from harken.native.dense import ROWS
from harken.native.jit import kernel
from harken.native.lanes import LANES, highest, load, maximum, of_width, padded, store
from harken.recognisers.sentences import speller, tuning

ZERO, PAUSE_GAIN, BEST = range(3)  # the columns of baselines
_WIDE = 32  # of which a layer in bytes has a multiple of inputs and of outputs
_INPUTS = padded(SAID_DIMENSIONS, _WIDE)
_load_wide, _ = of_width(_WIDE)


@functools.cache
def typical_states() -> Floats:
    """Silence first. A product with a frame is a logit."""
    vectors = np.concatenate([speller.spell(np.array([speller.SILENCE])), speller.typical(tuning.TYPICAL_STATES - 1)])
    return vectors * np.float32(speller.LOGIT_SCALE)


@functools.cache
def _layer() -> tuple[Fours, Floats]:
    """In bytes, it takes a third of the cache that the encoder also needs. A logit is then about 0.02 off."""
    weights = np.pad(typical_states().T, ((0, 0), (0, -tuning.TYPICAL_STATES % _WIDE)), "edge")
    return bytewise.pack(np.pad(weights, ((0, _INPUTS - SAID_DIMENSIONS), (0, 0))), np.zeros_like(weights[0]))


@kernel
def _measure(frames: Floats, panels: Fours, scales: Floats, out: Floats) -> None:
    said, logits = np.zeros((ROWS, _INPUTS), np.float32), np.empty((ROWS, scales.shape[1]), np.float32)
    rounded = np.empty((ROWS, panels.shape[1]), np.int32)
    for first in range(0, len(frames), ROWS):
        rows = min(ROWS, len(frames) - first)
        for row in range(rows):
            for c in range(0, SAID_DIMENSIONS, LANES):
                store(said, (row, c), load(frames, (first + row, c)))
        bytewise.apply(said, panels, scales, -np.inf, rounded, logits)
        for row in range(rows):
            best = _load_wide(logits, (row, 0))
            for c in range(_WIDE, logits.shape[1], _WIDE):
                best = maximum(best, _load_wide(logits, (row, c)))
            top, silence = highest(best), logits[row, 0]
            zero = max(top - tuning.SEARCH_ALLOWANCE, silence)
            out[first + row, ZERO], out[first + row, PAUSE_GAIN], out[first + row, BEST] = zero, silence - zero, top


def baselines(frames: Floats) -> Floats:
    """For each frame, the logit that gains 0, the gain of a pause, and the highest logit of a typical state."""
    assert frames.shape[1] >= SAID_DIMENSIONS
    out = np.empty((len(frames), 3), np.float32)
    _measure(frames, *_layer(), out)
    return out
