from pathlib import Path

import numpy as np
import pytest

from harken.errors import HarkenError
from harken.evaluation.splitting import split


def plan(names, labels, count=None, pattern=None):
    return split([Path(name) for name in names], np.array(list(labels)), count=count, pattern=pattern, usual=5)


def test_shuffled_folds_share_each_class_evenly():
    folds = plan(map(str, range(15)), "a" * 10 + "b" * 5).folds
    assert np.bincount(folds[:10]).tolist() == [2] * 5
    assert sorted(folds[10:]) == [0, 1, 2, 3, 4]


def test_a_group_stays_in_one_fold():
    folds = plan([f"speaker{n % 8}_{n}.wav" for n in range(32)], "a" * 16 + "b" * 16, 4, "^([^_]+)_").folds
    assert (folds.reshape(4, 8) == folds[:8]).all()
    assert len(set(folds)) == 4


def test_leading_digits_are_folds_only_if_every_class_has_them_all():
    assert plan([f"{n}-x.wav" for n in "123123321"], "aaaaaabbb").folds.tolist() == [0, 1, 2, 0, 1, 2, 2, 1, 0]
    assert "shuffled" in plan([f"{n}-x.wav" for n in "111222333"], "aaabbbccc").description


@pytest.mark.parametrize(
    ("pattern", "message"), [("(", "not a regular"), ("z", "does not match x1"), (".", "'a' fewer")]
)
def test_bad_groups_are_explained(pattern, message):
    with pytest.raises(HarkenError, match=message):
        plan(["x1", "x2", "x3", "y1", "y2", "y3"], "aaabbb", pattern=pattern)
