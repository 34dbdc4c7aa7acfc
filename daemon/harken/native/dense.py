"""A single-threaded matrix product for a few rows at a time, which is too small a job for BLAS."""

import math

import numpy as np

from harken.arrays import Floats
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, padded, splat, store

ROWS = 4
COLUMNS = 2 * LANES


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + 16, np.float32)
    first = -spare.ctypes.data % 64 // 4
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
def tile(x: Floats, row: int, panels: Floats, panel: int, out: Floats, out_row: int, column: int) -> None:
    """Write ROWS rows of `x` times one panel into `out`, with all the sums held in registers."""
    a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = splat(0.0)
    top = np.uint64(row)  # unsigned, so that numba does not test each index for a negative
    for k in range(np.uint64(panels.shape[1])):
        left, right = load(panels, (panel, k, 0)), load(panels, (panel, k, LANES))
        a, b = splat(x[top, k]), splat(x[top + np.uint64(1), k])
        c, d = splat(x[top + np.uint64(2), k]), splat(x[top + np.uint64(3), k])
        a0, a1, b0, b1 = fma(a, left, a0), fma(a, right, a1), fma(b, left, b0), fma(b, right, b1)
        c0, c1, d0, d1 = fma(c, left, c0), fma(c, right, c1), fma(d, left, d0), fma(d, right, d1)
    store(out, (out_row, column), a0)
    store(out, (out_row, column + LANES), a1)
    store(out, (out_row + 1, column), b0)
    store(out, (out_row + 1, column + LANES), b1)
    store(out, (out_row + 2, column), c0)
    store(out, (out_row + 2, column + LANES), c1)
    store(out, (out_row + 3, column), d0)
    store(out, (out_row + 3, column + LANES), d1)


@kernel
def multiply(x: Floats, panels: Floats, out: Floats) -> None:
    """out = x @ weights, for a multiple of ROWS rows and weights that went through `pack`."""
    for panel in range(len(panels)):
        for row in range(0, len(x), ROWS):
            tile(x, row, panels, panel, out, row, panel * COLUMNS)
