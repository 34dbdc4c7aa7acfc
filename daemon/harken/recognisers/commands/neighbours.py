"""Which commands sound like which."""

import numpy as np

from harken.arrays import Floats
from harken.recognisers.commands import matches

_SPACER_FRAMES = 30  # empty ones, which keep a match from spanning two templates


def distances_between(outlines: list[list[Floats]]) -> Floats:
    """(commands, commands): how closely the row's outlines match anywhere in the column's."""
    apart = np.full((len(outlines), len(outlines)), np.inf, np.float32)
    streams = [np.concatenate([np.pad(one, ((_SPACER_FRAMES, 0), (0, 0))) for one in own]) for own in outlines]
    starts = np.cumsum([0, *map(len, streams[:-1])])
    stream = np.concatenate(streams)
    for row, own in zip(apart, outlines, strict=True):
        for one in own:
            np.minimum(row, np.minimum.reduceat(matches.distances(one, stream), starts), out=row)
    np.fill_diagonal(apart, np.inf)
    return apart
