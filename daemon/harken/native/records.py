"""Many arrays as one argument of a kernel.

At every call, numba checks and wraps each array that it is given, in a tuple or not. A record costs as much as one of
them, and its fields' shapes are constants to the compiler.
"""

import functools
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harken.native.dense import CACHE_LINE_BYTES, aligned_zeros
from harken.native.lanes import padded

Record = NDArray[Any]  # of one element. A kernel reads `record[0].name`, and Python `record[0]["name"]`.

_FLOAT = np.dtype(np.float32)


@functools.cache  # numba knows the same object at once, but compares an equal one field by field at every call
def _layout(*fields: tuple[str, np.dtype[Any], tuple[int, ...]]) -> np.dtype[Any]:
    names, formats = [name for name, _, _ in fields], [np.dtype((kind, shape)) for _, kind, shape in fields]
    *offsets, size = np.cumsum([0, *(padded(one.itemsize, CACHE_LINE_BYTES) for one in formats)]).tolist()
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size}, align=True)


def record(**fields: NDArray[Any] | tuple[int, ...]) -> Record:
    """Copies of the arrays, each from the start of a cache line. A shape stands for floats that are 0."""
    arrays = {name: field for name, field in fields.items() if not isinstance(field, tuple)}
    kinds = {name: (array.dtype, array.shape) for name, array in arrays.items()}
    layout = _layout(*((name, *kinds.get(name, (_FLOAT, field))) for name, field in fields.items()))
    out = aligned_zeros(layout.itemsize // 4).view(layout)
    for name, array in arrays.items():
        out[name] = array
    return out


class Scratch(threading.local):
    """A record of working space. A thread's streams share one, which then stays in the processor's cache."""

    def __init__(self, **fields: NDArray[Any] | tuple[int, ...]) -> None:
        self.record = record(**fields)
