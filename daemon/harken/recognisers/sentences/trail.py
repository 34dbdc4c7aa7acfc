"""The steps that the search's paths took, from which a finished one is traced back.

Every token adds a step in every frame, and nearly all of those lead nowhere. So a full trail is swept, and only grows
if that frees too little.
"""

import numpy as np

from harken.arrays import Floats, Ints
from harken.native.jit import kernel
from harken.recognisers.sentences.graph import Records

STEP = np.dtype([("state", "i4"), ("back", "i4"), ("gain", "f4")])  # `back` is the place of the step before, or -1


@kernel
def _sweep(trail: Records, ends: Ints) -> int:
    places = np.zeros(len(trail) + 1, np.int32)  # first whether each step is needed, and then where it went
    for at in ends:
        places[at] = 1
    for at in range(len(trail) - 1, -1, -1):
        if places[at]:
            places[trail[at]["back"]] = 1
    kept, places[-1] = 0, -1
    for at in range(len(trail)):
        if places[at]:
            trail[kept] = trail[at]
            trail[kept]["back"] = places[trail[at]["back"]]
            places[at], kept = kept, kept + 1
    for n in range(len(ends)):
        ends[n] = places[ends[n]]
    return kept


def swept(trail: Records, used: int, ends: Ints, room: int) -> tuple[Records, int]:
    """A trail with only the steps that lead to `ends`, which are renumbered, and how many those are."""
    kept = _sweep(trail[:used], ends)
    return np.resize(trail, 2 * len(trail)) if 2 * (kept + room) > len(trail) else trail, kept


@kernel
def trace(trail: Records, at: int, states: Ints, gains: Floats) -> int:
    """Write the path that ends at a step into the ends of the arrays. Returns where it starts there."""
    row = len(states)
    while at >= 0:
        row -= 1
        states[row], gains[row], at = trail[at]["state"], trail[at]["gain"], trail[at]["back"]
    return row
