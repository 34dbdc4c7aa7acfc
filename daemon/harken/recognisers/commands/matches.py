"""The closest matches of templates in a long stretch of stored frames, which is never unpacked all at once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.dtw.alignment import align
from harken.dtw.scanning import scan
from harken.recognisers.commands.negatives import STORED_STEP, restored

ANY_DISTANCE = 2.0  # none is larger

Stretch = Floats | NDArray[np.int8]  # (frames, dimensions), as the encoder gives them or as they are stored


def _floats(frames: Stretch) -> Floats:
    return restored(frames.view(np.int8)) if frames.dtype == np.int8 else frames.view(np.float32)


def distances(template: Floats, frames: Stretch) -> Floats:
    """Of the best match that ends at each frame."""
    return scan(template, frames, STORED_STEP if frames.dtype == np.int8 else 1.0)


def ending_at(template: Floats, frames: Stretch, end: int) -> tuple[int, Floats]:
    """The first frame of the best match whose last is `end`, and that match, lined up."""
    first = max(0, end + 1 - 2 * len(template))
    near = _floats(frames[first : end + 1])
    _, path = align(template, near, True)
    return first + int(path[0]), near[path]


def closest_in(template: Floats, frames: Stretch, most: int, apart_frames: int) -> Floats:
    """(matches, template frames, dimensions): the best matches, lined up, with ends more than `apart_frames` from
    a better one."""
    ending = distances(template, frames)
    around = sliding_window_view(np.pad(ending, apart_frames, constant_values=np.inf), 2 * apart_frames + 1)
    is_best = ending < ANY_DISTANCE
    for offset in range(1, apart_frames + 1):  # of two equal matches, the earlier is the better
        is_best &= (ending < around[:, apart_frames - offset]) & (ending <= around[:, apart_frames + offset])
    ends = np.flatnonzero(is_best)
    out = np.empty((min(most, len(ends)), *template.shape), np.float32)
    for match, end in zip(out, ends[np.argsort(ending[ends], kind="stable")], strict=False):
        match[:] = ending_at(template, frames, end)[1]
    return out


def products(weights: Floats, lined_up: Floats) -> Floats:
    """One number for each match."""
    return np.asarray(lined_up.reshape(-1, weights.size) @ weights.ravel())
