"""The threshold rule of Queiroz and Yoshimura, "Relative DTW embedding for binary classification of audio data"."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Radii(NamedTuple):
    inner: float  # the farthest member from the rest of its class (equation 2)
    outer: float  # the nearest non-member (equation 3)
    threshold: float  # an item belongs to the class if its distance is below this (equations 4 to 6)


def radii(members: ArrayLike, others: ArrayLike) -> Radii:
    """From the point-to-set distances of a class's members, each left out of the set, and of other items."""
    inside, outside = np.sort(members), np.sort(others)
    inner, outer = float(inside[-1]), float(outside[0])
    if inner < outer:
        return Radii(inner, outer, (inner + outer) / 2)
    # The F-measure changes only at a distance that occurs, so try one threshold in each gap between two of them.
    values = np.unique(np.concatenate([inside, outside]).astype(np.float64))
    choices = np.append((values[:-1] + values[1:]) / 2, np.nextafter(values[-1], np.inf))
    hits, alarms = np.searchsorted(inside, choices), np.searchsorted(outside, choices)
    best = choices[np.argmax(2 * hits / (hits + alarms + len(inside)))]
    return Radii(inner, outer, float(np.clip(best, outer, np.nextafter(inner, np.inf))))
