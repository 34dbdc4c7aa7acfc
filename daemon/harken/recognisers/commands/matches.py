"""The closest matches of templates in a long stretch of stored frames, which is never unpacked all at once."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from harken.arrays import Floats, Ints
from harken.dtw.alignment import align
from harken.dtw.scanning import scan
from harken.recognisers.commands.negatives import STORED_STEP, restored

ANY_DISTANCE = 2.0  # none is larger
_SORTED_AT_FIRST = 5_000  # ends; twice as many as sifting an hour of background usually asks for
_ENDS_AT_ONCE = 100  # enough to hide numpy's cost for each call

Stretch = Floats | NDArray[np.int8]  # (frames, dimensions), as the encoder gives them or as they are stored


def _floats(frames: Stretch) -> Floats:
    return restored(frames.view(np.int8)) if frames.dtype == np.int8 else frames.view(np.float32)


def distances(template: Floats, frames: Stretch) -> Floats:
    """Of the best match that ends at each frame."""
    return scan(template, frames, STORED_STEP if frames.dtype == np.int8 else 1.0)


def ending_at(template: Floats, frames: Stretch, ends: Ints) -> tuple[Ints, Floats]:
    """For each of `ends`, the first frame of the best match whose last it is; and those matches, lined up."""
    paths = np.empty((len(ends), len(template)), np.int64)
    for path, end in zip(paths, ends.tolist(), strict=True):
        first = max(0, end + 1 - 2 * len(template))
        path[:] = align(template, _floats(frames[first : end + 1]), True)[1] + first
    return paths[:, 0], _floats(frames[paths])


def best_first(ending: Floats) -> Iterator[Ints]:
    """The ends of all matches, some at a time, in the order of their `distances`. Few are ever wanted."""
    edge = np.partition(ending, few := min(_SORTED_AT_FIRST, len(ending) - 1))[few]
    for is_next in (ending <= edge, ending > edge):
        ends = np.flatnonzero(is_next & (ending < ANY_DISTANCE))
        ends = ends[np.argsort(ending[ends], kind="stable")]
        yield from (ends[first : first + _ENDS_AT_ONCE] for first in range(0, len(ends), _ENDS_AT_ONCE))


def closest_in(template: Floats, frames: Stretch, most: int, apart_frames: int) -> Floats:
    """(matches, template frames, dimensions): the best matches, lined up, with ends more than `apart_frames` from
    a better one."""
    ending = distances(template, frames)
    around = sliding_window_view(np.pad(ending, apart_frames, constant_values=np.inf), 2 * apart_frames + 1)
    is_best = ending < ANY_DISTANCE
    for offset in range(1, apart_frames + 1):  # of two equal matches, the earlier is the better
        is_best &= (ending < around[:, apart_frames - offset]) & (ending <= around[:, apart_frames + offset])
    ends = np.flatnonzero(is_best)
    return ending_at(template, frames, ends[np.argsort(ending[ends], kind="stable")[:most]])[1]


def products(weights: Floats, lined_up: Floats) -> Floats:
    """One number for each match."""
    return np.asarray(lined_up.reshape(-1, weights.size) @ weights.ravel())
