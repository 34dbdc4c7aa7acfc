"""Which clips are tested together, decided from their names before any is read."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Ints
from harken.classifiers.folds import assign_folds, splits
from harken.errors import HarkenError

_NUMBERED = r"^(\d)-"  # as in the ESC data sets
_FEWEST_TO_TRAIN = 2


class Split(NamedTuple):
    folds: Ints
    groups: NDArray[Any] | None
    description: str


def _groups(paths: Sequence[Path], pattern: str) -> NDArray[Any]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise HarkenError(f"--group {pattern!r} is not a regular expression ({error}): try '^[^_]+'") from None
    groups = []
    for path in paths:
        if not (match := compiled.search(path.name)):
            raise HarkenError(f"--group {pattern!r} does not match {path}: change the pattern or the name")
        groups.append(match[min(compiled.groups, 1)] or "")
    return np.array(groups)


def _own_folds(paths: Sequence[Path], labels: NDArray[Any]) -> int:
    """How many folds the names state. They do so if every class has the same three or more leading digits."""
    if not all(re.match(_NUMBERED, path.name) for path in paths):
        return 0
    digits = _groups(paths, _NUMBERED)
    count = len(set(digits))
    return count if count >= 3 and all(len(set(digits[labels == label])) == count for label in set(labels)) else 0


def split(paths: Sequence[Path], labels: NDArray[Any], *, count: int | None, pattern: str | None, usual: int) -> Split:
    """Into `count` folds, or `usual` ones. Names in which `pattern` finds the same text stay together."""
    if pattern is None and (own := _own_folds(paths, labels)) and count in (None, own):
        pattern, count = _NUMBERED, own
    groups = None if pattern is None else _groups(paths, pattern)
    folds = assign_folds(labels, groups, min(count or usual, len(paths)))
    for train, _ in splits(folds):
        for label in np.unique(labels):
            if (labels[train] == label).sum() < _FEWEST_TO_TRAIN:
                raise HarkenError(
                    f"one fold leaves {str(label)!r} fewer than {_FEWEST_TO_TRAIN} clips to train on: "
                    f"add clips{'' if groups is None else ' from another group'}, or use more folds"
                )
    how = "shuffled" if pattern is None else "by each name's first digit" if pattern == _NUMBERED else f"by {pattern}"
    return Split(folds, groups, f"{len(np.unique(folds))} folds, {how}")
