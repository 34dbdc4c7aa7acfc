"""Which commands sound like which."""

import numpy as np

from harken.arrays import Floats
from harken.recognisers.commands import matches

_SPACER_FRAMES = 30  # empty ones, which keep a match from spanning two templates


def distances_between(outlines: list[list[Floats]], rows: list[int]) -> Floats:
    """(rows, commands): how closely the outlines of each of those commands match anywhere in the column's."""
    apart = np.full((len(rows), len(outlines)), np.inf, np.float32)
    streams = [np.concatenate([np.pad(one, ((_SPACER_FRAMES, 0), (0, 0))) for one in own]) for own in outlines]
    starts = np.cumsum([0, *map(len, streams[:-1])])
    stream = np.concatenate(streams)
    for row, number in zip(apart, rows, strict=True):
        for one in outlines[number]:
            np.minimum(row, np.minimum.reduceat(matches.distances(one, stream), starts), out=row)
        row[number] = np.inf
    return apart
