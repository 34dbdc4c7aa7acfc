import numpy as np
import pytest

from harken.dtw.pairwise import pairwise
from naive_sequences import sequences, warp

COSTS = {
    "euclidean": lambda a, b: np.linalg.norm(a - b),
    "squared": lambda a, b: np.sum((a - b) ** 2),
    "gaussian": lambda a, b: 1 - np.exp(-0.7 * np.sum((a - b) ** 2)),
    "angle": lambda a, b: np.arccos(np.clip(a @ b, -1, 1)),
}


def test_a_case_worked_by_hand():
    a, b = np.float32([[0], [1], [4]]), np.float32([[0], [3]])
    assert pairwise([a], [b])[0, 0] == pytest.approx(0 + 1 + 1, abs=1e-3)
    assert pairwise([a], [b], mean=True)[0, 0] == pytest.approx((0 + 1 + 2 * 1) / 5, abs=1e-3)


@pytest.mark.parametrize("mean", [False, True])
@pytest.mark.parametrize("cost", COSTS)
def test_equals_the_naive_twin(cost, mean):
    rng = np.random.default_rng([len(cost), mean])
    width = rng.integers(3, 12)
    rows, columns = sequences(rng, 4, width), sequences(rng, 19, width)
    if cost == "angle":
        rows, columns = ([x / np.linalg.norm(x, axis=1, keepdims=True) for x in side] for side in (rows, columns))
    expected = [[warp(a, b, COSTS[cost], mean=mean) for b in columns] for a in rows]
    np.testing.assert_allclose(pairwise(rows, columns, cost=cost, gamma=0.7, mean=mean), expected, rtol=2e-4, atol=1e-4)


@pytest.mark.parametrize("count", [1, 16, 17, 40])
def test_one_set_gives_the_symmetric_matrix_on_any_threads(count):
    items = sequences(np.random.default_rng(count), count, 5, longest=30)
    matrix = pairwise(items, cost="squared", threads=3)
    np.testing.assert_array_equal(matrix, matrix.T)
    np.testing.assert_array_equal(matrix, pairwise(items, cost="squared", threads=1))
    np.testing.assert_allclose(matrix, pairwise(items, list(items), cost="squared"), rtol=1e-5, atol=1e-4)


def test_an_offset_costs_no_precision():
    items = sequences(np.random.default_rng(0), 5, 12)
    np.testing.assert_allclose(pairwise([x - 900 for x in items]), pairwise(items), rtol=1e-3)


@pytest.mark.parametrize("shape", [(0, 3), (4, 2), (3,)])
def test_refuses_what_the_kernel_would_read_beyond(shape):
    with pytest.raises(ValueError, match="equally wide"):
        pairwise([np.ones((2, 3), np.float32)], [np.ones(shape, np.float32)])
