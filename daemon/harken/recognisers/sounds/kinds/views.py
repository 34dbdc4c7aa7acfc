"""Three views of a window, each a point for a Gaussian kernel exp(-|a - b|^2).

The first is its statistics, and is cheap. The second is its Fisher score (Temko, Monte and Nadeu, section 2.1): how its
frames would pull on a mixture that was fitted to all kinds of sound. Where a mean blurs the burst of a sneeze with its
voice, that keeps them apart. The third is what a network has learnt to make of it.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.network import Network
from harken.recognisers.sounds.kinds.windows import Window

# Of the first two views and of the third. They are whole numbers of SIMD lanes, which `margins` relies on.
WIDTH, LEARNT_WIDTH = 64, 128
GAUSSIANS, FRAME_WIDTH = 4, 32
SPEECHINESS = 2 * WIDTH + LEARNT_WIDTH  # the last column of `Views.points`, in whole log odds; the views come before it
VIEWS = STATISTICS, FISHER, LEARNT = slice(0, WIDTH), slice(WIDTH, 2 * WIDTH), slice(2 * WIDTH, SPEECHINESS)

Packed = NDArray[np.int8]  # points, as they are stored

_PACKED_UNIT = np.float32(np.sqrt(tuning.KERNEL_GAMMA / WIDTH) / 3)  # a third of a column's usual deviation


def packed(points: Floats) -> Packed:
    return np.asarray(np.rint(points / _PACKED_UNIT).clip(-127, 127), np.int8)


def unpacked(points: Packed) -> Floats:
    return points * _PACKED_UNIT


def cosines(learnt: Floats, centres: Floats) -> Floats:
    """Of points in the learnt view with unit vectors."""
    return learnt @ centres.T / np.float32(tuning.LEARNT_GAMMA**0.5)


def fisher_score(window: Window, to_frame: Floats, means: Floats, deviations: Floats, priors: Floats) -> Floats:
    """The gradient of the frames' log likelihood in the means and the deviations, as a unit vector of signed roots."""
    heard = window.weights > 0
    gaps = ((window.frames[heard] @ to_frame)[:, None] - means) / deviations
    squares = gaps * gaps
    logs = np.log(priors) - np.log(deviations).sum(axis=1) - squares.sum(axis=2) / 2
    shares = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -30))  # beyond that lie denormals
    shares *= (window.weights[heard] / window.weights.sum() / shares.sum(axis=1))[:, None]
    pulls = np.einsum("tk,tkd->kd", shares, gaps), np.einsum("tk,tkd->kd", shares, squares - 1) / np.float32(2**0.5)
    gradient = np.concatenate(pulls, axis=None)
    return np.asarray(np.sign(gradient) * np.sqrt(abs(gradient) / (abs(gradient).sum() + np.float32(1e-9))))


class Projections(NamedTuple):
    """`models/sound_recipe/negatives.py` fits these."""

    first_centre: Floats
    to_first: Floats
    to_frame: Floats
    means: Floats
    deviations: Floats
    priors: Floats
    second_centre: Floats
    to_second: Floats


class Views:
    def __init__(self, projections: Projections, network: Network) -> None:
        self.projections, self._network = projections, network

    def statistics(self, window: Window) -> Floats:
        return (window.statistics - self.projections.first_centre) @ self.projections.to_first

    def fisher(self, window: Window) -> Floats:
        fitted = self.projections
        score = fisher_score(window, fitted.to_frame, fitted.means, fitted.deviations, fitted.priors)
        return (score - fitted.second_centre) @ fitted.to_second

    def learnt(self, window: Window) -> tuple[Floats, float]:
        """With the window's speechiness."""
        point, speechiness = self._network(window)
        return point * np.float32(tuning.LEARNT_GAMMA**0.5), speechiness

    def points(self, windows: Iterable[Window]) -> Packed:
        """A row for each: the views side by side, and the speechiness."""
        rows = []
        for window in windows:
            learnt, speechiness = self.learnt(window)
            parts = self.statistics(window), self.fisher(window), learnt, [speechiness * _PACKED_UNIT]
            rows.append(packed(np.concatenate(parts)))
        return np.array(rows, np.int8).reshape(-1, SPEECHINESS + 1)
