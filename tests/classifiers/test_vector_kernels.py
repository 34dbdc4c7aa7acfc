import numpy as np

from harken.classifiers.vector_kernels import OuterProductSvm, StatisticsSvm
from naive_sequences import classes


def test_vectors_worked_by_hand():
    frames = np.float32([[1, 2], [3, 2], [1, 2], [3, 2]])
    assert StatisticsSvm.vector(frames).tolist() == [2, 2, 1, 0]
    assert OuterProductSvm.vector(frames).tolist() == [20, 16, 16]


def test_the_kernel_is_gaussian_in_standard_scores():
    items, labels = classes(0)
    model = StatisticsSvm().fit(items, labels)
    vectors = np.array([StatisticsSvm.vector(x) for x in items])
    squares = (((vectors[:, None] - vectors) / vectors.std(axis=0)) ** 2).sum(axis=2)
    expected = np.exp(-model.gamma_ * squares / squares.mean())
    np.testing.assert_allclose(model.table(model.prepared(items)), expected, atol=1e-4)
