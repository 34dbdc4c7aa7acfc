import numpy as np

from harken.classifiers.dag import positive_part, walk
from harken.classifiers.dtw_kernels import poly_dtw
from naive_sequences import sequences


def test_the_walk_strikes_off_each_loser():
    margins = np.random.default_rng(0).normal(size=(50, 5, 5))
    for table, winner in zip(margins, walk(margins), strict=True):
        left = list(range(5))
        while len(left) > 1:
            left.pop(-1 if table[left[0], left[-1]] > 0 else 0)
        assert [winner] == left


def test_a_dtw_kernel_loses_its_negative_eigenvalues_and_keeps_the_rest():
    gram = poly_dtw(sequences(np.random.default_rng(0), 40, 1), None)
    values = np.linalg.eigvalsh(gram)
    assert values.min() < -0.01
    np.testing.assert_allclose(np.linalg.eigvalsh(gram @ positive_part(gram)), np.maximum(values, 0), atol=1e-9)
