"""A single-threaded matrix product for a few rows at a time, which is too small a job for BLAS."""

import math
from typing import Any

import numpy as np

from harken.arrays import Floats
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, of_width, padded, store

ROWS = 4
COLUMNS = 2 * LANES
CACHE_LINE_BYTES = 64

load_columns, splat_columns = of_width(COLUMNS)


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + CACHE_LINE_BYTES // 4, np.float32)
    first = -spare.ctypes.data % CACHE_LINE_BYTES // 4
    return spare[first : first + size].reshape(shape)


def pack(weights: Floats) -> Floats:
    """Lay (inputs, outputs) out as (panels, inputs, COLUMNS), which `tile` reads from front to back."""
    inputs, outputs = weights.shape
    wide = np.zeros((inputs, padded(outputs, COLUMNS)), np.float32)
    wide[:, :outputs] = weights
    panels = aligned_zeros(wide.shape[1] // COLUMNS, inputs, COLUMNS)
    panels[:] = wide.reshape(inputs, -1, COLUMNS).transpose(1, 0, 2)
    return panels


@inlined
def products(x: Floats, row: int, panels: Floats, panel: int) -> tuple[Any, Any, Any, Any]:
    """ROWS rows of `x` times one panel, with all the sums held in registers."""
    a = b = c = d = splat_columns(0.0)
    top = np.uint64(row)  # unsigned, so that numba does not test each index for a negative
    for k in range(np.uint64(panels.shape[1])):
        weights = load_columns(panels, (panel, k, 0))
        a = fma(splat_columns(x[top, k]), weights, a)
        b = fma(splat_columns(x[top + np.uint64(1), k]), weights, b)
        c = fma(splat_columns(x[top + np.uint64(2), k]), weights, c)
        d = fma(splat_columns(x[top + np.uint64(3), k]), weights, d)
    return a, b, c, d


@inlined
def tile(x: Floats, row: int, panels: Floats, panel: int, out: Floats, out_row: int, column: int) -> None:
    """Write those products into `out`."""
    for offset, sums in enumerate(products(x, row, panels, panel)):
        store(out, (out_row + offset, column), sums)


@kernel
def multiply(x: Floats, panels: Floats, out: Floats) -> None:
    """out = x @ weights, for a multiple of ROWS rows and weights that went through `pack`."""
    for panel in range(len(panels)):
        for row in range(0, len(x), ROWS):
            tile(x, row, panels, panel, out, row, panel * COLUMNS)
