"""Folds for cross-validation, both inside a classifier and around it."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedGroupKFold

from harken.arrays import Ints


def assign_folds(labels: ArrayLike, groups: NDArray[Any] | None, count: int) -> Ints:
    """A fold for each item, at most `count` in all. Classes are spread evenly, and a group stays in one fold."""
    codes = np.unique(labels, return_inverse=True)[1]
    folds = np.zeros(len(codes), np.int64)
    if groups is None:
        shuffled = np.random.default_rng(0).permutation(len(codes))
        folds[shuffled[np.argsort(codes[shuffled], kind="stable")]] = np.arange(len(codes)) % count
        return folds
    members = np.unique(groups, return_inverse=True)[1]
    if members.max() < count:
        return members
    if (count := min(count, np.bincount(codes).max())) < 2:
        return folds
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that a small class misses some folds
        for fold, (_, test) in enumerate(StratifiedGroupKFold(count).split(codes, codes, members)):
            folds[test] = fold
    return folds


def splits(folds: Ints) -> list[tuple[Ints, Ints]]:
    """The training items and the test items of each fold."""
    return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)]
