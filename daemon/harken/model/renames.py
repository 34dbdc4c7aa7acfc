"""Knowing a command under a new label, whoever renamed it: by what it was taught."""

import itertools
from collections.abc import Iterable
from typing import Any

Taught = dict[str, frozenset[str]]  # by label: the ids of its takes, and its sentences


def taught(rows: Iterable[dict[str, Any]]) -> Taught:
    """The rows are those of `describe`."""
    return {row["label"]: frozenset([*(take["id"] for take in row["takes"]), *row["sentences"]]) for row in rows}


def renames(before: Taught, after: Taught) -> dict[str, str]:
    """From old labels to new ones. A take that was moved to another command does not make that the same command."""
    same = {label for label in before.keys() & after.keys() if _is_mostly(before[label], after[label])}
    pairs = itertools.product(sorted(before.keys() - same), sorted(after.keys() - same))
    return {old: new for old, new in pairs if _is_mostly(before[old], after[new])}


def _is_mostly(one: frozenset[str], other: frozenset[str]) -> bool:
    return 2 * len(one & other) > max(len(one), len(other))
