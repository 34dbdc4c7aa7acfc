"""A kind's SVM in one view, trained against far more negatives than libsvm could hold at once.

Points stay packed, and only a few are unpacked at a time, so memory hardly grows with the recordings.
"""

from collections.abc import Iterator

import numpy as np

from harken.arrays import Floats, Ints
from harken.model.compiled import Array
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.compiled import Svm
from harken.recognisers.sounds.kinds.views import Packed, unpacked

_CELLS_AT_ONCE = 100_000  # of a table of distances


def _squares(points: Packed, others: Packed) -> Iterator[Floats]:
    """The squared distances to all the others, of a few points at a time."""
    right = unpacked(others)
    lengths = (right * right).sum(axis=1)
    for part in np.array_split(points, len(points) * len(others) // _CELLS_AT_ONCE + 1):
        left = unpacked(part)
        yield np.maximum((left * left).sum(axis=1)[:, None] + lengths - 2 * (left @ right.T), 0)


def nearest(points: Packed, others: Packed) -> tuple[Ints, Floats]:
    """For each point, the nearest of the others and its squared distance."""
    rows, squares = zip(*((part.argmin(axis=1), part.min(axis=1)) for part in _squares(points, others)), strict=True)
    return np.concatenate(rows), np.concatenate(squares)


def scores(svm: Svm, points: Packed) -> Floats:
    weights = svm.weights.unpack()
    return np.concatenate([np.exp(-part) @ weights + svm.bias for part in _squares(points, svm.vectors.unpack())])


def _fit(members: Packed, wrong: Packed, others: Packed, finds_wrong: bool) -> Svm:
    """With the kernel exp(-|a - b|^2)."""
    from sklearn.svm import SVC  # it takes a second to load

    points = np.vstack([members, wrong, others])
    # Negatives that are far from everything pull the bias down to -1, so that what is unlike anything is rejected.
    # One row stands for all of them.
    table, done = np.zeros((len(points) + 1, len(points) + 1)), 0
    for part in _squares(points, points):
        table[done : (done := done + len(part)), :-1] = np.exp(-part)
    table[-1, -1] = 1 / tuning.STRANGERS
    counts = len(members), len(wrong), len(others), 1
    svm = SVC(C=tuning.SVM_PENALTY, kernel="precomputed", tol=0.02, cache_size=8)
    sides, penalties = [True, finds_wrong, False, False], [1, tuning.WRONG_WEIGHT, 1, tuning.STRANGERS]
    svm.fit(table, np.repeat(sides, counts), np.repeat(penalties, counts))
    real = svm.support_ < len(points)
    weights = svm.dual_coef_[0, real].astype(np.float32)
    return Svm(Array.of(points[svm.support_[real]]), Array.of(weights), float(svm.intercept_[0]))


def train(members: Packed, wrong: Packed, others: Packed, *, finds_wrong: bool = False) -> Svm:
    """Each round takes in the others that the last got most wrong. A rival `finds_wrong`, as it does its members."""
    mined, waiting, nearness = np.arange(0), np.arange(len(others)), -nearest(others, members)[1]
    for _ in range(tuning.MINING_ROUNDS):
        worst, waiting = np.split(waiting[np.argsort(-nearness, kind="stable")], [tuning.NEGATIVES_PER_ROUND])
        svm = _fit(members, wrong, others[mined := np.concatenate([mined, worst])], finds_wrong)
        if (nearness := scores(svm, others[waiting])).max(initial=-np.inf) < tuning.MINED_SCORE:
            break
    return svm
