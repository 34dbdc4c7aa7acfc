import numpy as np
import pytest

from harken.classifiers.methods import EMBEDDINGS
from harken.evaluation.typicality import typicality
from naive_sequences import classes


def test_a_case_worked_by_hand():
    references, takes = ([np.float32([[value]]) for value in values] for values in ((0, 1, 3, 7), (8.5, 20)))
    near, far = typicality("min-dtw", references, takes, raw=True)
    assert near == pytest.approx((1.5, 4, 0.5, True))
    assert far == pytest.approx((13, 4, 0, False))


@pytest.mark.parametrize("method", EMBEDDINGS)
def test_new_takes_of_the_same_kind_are_mostly_typical(method):
    found = [verdict.typical for verdict in typicality(method, classes(0, 1)[0], classes(1, 2)[0], raw=True)]
    assert sum(found[:8]) >= 5
    assert not any(found[8:])
