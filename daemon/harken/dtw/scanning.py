"""Subsequence DTW of one template through stored frames, with the template's own frames in the SIMD lanes.

It gives the very distances of `subsequence.py`, which needs sixteen templates to fill its lanes. An edit has few.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.dtw import FAR
from harken.dtw.subsequence import heeded_dimensions
from harken.native.dense import COLUMNS, ROWS, pack, tile
from harken.native.jit import kernel
from harken.native.lanes import LANES, load, minimum, splat, store

_BORDER = LANES  # before the template's first frame: a cell in which a match starts, and one that no path reaches


@kernel
def _scan(panels: Floats, length: int, frames: NDArray[Any], scale: float, out: Floats) -> None:
    width, one = len(panels) * COLUMNS, splat(1.0)
    x = np.zeros((ROWS, panels.shape[1]), np.float32)
    similarities = np.zeros((ROWS, _BORDER + width), np.float32)
    cells = np.full((ROWS, _BORDER + width), FAR, np.float32)  # a ring of the last frames' columns
    cells[:, _BORDER - 1] = 0
    for first in range(0, len(frames), ROWS):
        count = min(ROWS, len(frames) - first)
        for t in range(count):
            stored, restored = frames[first + t], x[t]
            for c in range(np.uint64(len(restored))):
                restored[c] = np.float32(stored[c]) * np.float32(scale)
        for panel in range(len(panels)):
            tile(x, 0, panels, panel, similarities, 0, _BORDER + panel * COLUMNS)
        for t in range(count):
            old, older = (t + ROWS - 1) % ROWS, (t + ROWS - 2) % ROWS
            for j in range(_BORDER, _BORDER + length, LANES):
                best = minimum(load(cells, (older, j - 1)), load(cells, (old, j - 1)))
                best = minimum(best, load(cells, (old, j - 2)) + (one - load(similarities, (t, j - 1))))
                store(cells, (t, j), best + (one - load(similarities, (t, j))))
            cost = cells[t, _BORDER + length - 1]
            out[first + t] = cost / np.float32(length) if cost < FAR else FAR


def scan(template: Floats, frames: NDArray[Any], scale: float = 1.0) -> Floats:
    """The distance of the best match that ends at each of `frames * scale`, or FAR where none can."""
    if frames.shape[1] != template.shape[1]:
        raise ValueError(f"expected frames of the template's width, got {frames.shape}")
    out = np.empty(len(frames), np.float32)
    _scan(pack(template[:, : heeded_dimensions([template])].T), len(template), frames, scale, out)
    return out
