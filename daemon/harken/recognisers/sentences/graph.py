"""A network, laid out for the kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.errors import HarkenError
from harken.features.outputs import SAID_DIMENSIONS
from harken.native.dense import aligned_zeros
from harken.recognisers.sentences.compiled import Listing
from harken.recognisers.sentences.network import AFTER_END, NONE
from harken.recognisers.sentences.speller import LOGIT_SCALE

Records = NDArray[np.void]
_STORED = "vector", "kind", "word", "end"
STATE = np.dtype([(name, "i4") for name in (*_STORED, "first_edge", "stop_edge", "meaning", "sound")])


class Graph(NamedTuple):
    vectors: Floats  # a product with a frame is a logit
    states: Records  # and one more, whose edges lead to the starts
    edges: NDArray[np.int32]
    end_meanings: NDArray[np.int32]


def graph_of(listing: Listing) -> Graph:
    """Raises HarkenError if a number is out of range, since the kernels check none."""
    vectors, rows, edges = listing.vectors.unpack(), listing.states.unpack(), listing.edges.unpack().ravel()
    first_edges = listing.first_edges.unpack()
    sizes = [len(vectors), AFTER_END + 1, len(listing.words), len(listing.endings)]
    if not (
        (vectors.shape[1:], rows.shape[1:], first_edges.shape) == ((SAID_DIMENSIONS,), (4,), (len(rows) + 2,))
        and all(array.dtype.kind == "i" for array in (rows, first_edges, edges))
        and np.all((rows >= [0, 0, NONE, NONE]) & (rows < sizes))
        and np.all((edges >= 0) & (edges < len(rows)))
        and np.all((first_edges >= 0) & (first_edges <= len(edges)))
    ):
        raise HarkenError("the model's sentences are damaged: run `harken rebuild`")
    states = np.zeros(len(rows) + 1, STATE)
    states["first_edge"], states["stop_edge"] = first_edges[:-1], first_edges[1:]
    for name, column in zip(_STORED, rows.T, strict=True):
        states[name][:-1] = column
    for name in ("meaning", "sound"):
        states[name][:-1] = np.array([*(getattr(word, name) for word in listing.words), 0])[states["word"][:-1]]
    scaled = aligned_zeros(*vectors.shape)
    scaled[:] = vectors * LOGIT_SCALE
    return Graph(scaled, states, edges.astype(np.int32), np.array([end.meaning for end in listing.endings], np.int32))
