import numpy as np

from harken.classifiers.dtw_kernels import GdtwSvm, dtak, poly_dtw
from naive_sequences import sequences, warp

ITEMS = sequences(np.random.default_rng(0), 6, 3)


def matrix(local, **options):
    return np.array([[warp(a, b, local, mean=True, **options) for b in ITEMS] for a in ITEMS])


def test_dtak_maximises_the_mean_similarity():
    expected = matrix(lambda a, b: np.exp(-0.3 * np.sum((a - b) ** 2)), best=max)
    np.testing.assert_allclose(dtak(ITEMS, None, 0.3), expected, atol=1e-4)


def test_poly_dtw_is_the_cubed_cosine_of_the_mean_angle_on_the_sphere():
    expected = np.cos(matrix(lambda a, b: np.arccos(min(1, (a @ b + 1) / np.sqrt((a @ a + 1) * (b @ b + 1)))))) ** 3
    np.testing.assert_allclose(poly_dtw(ITEMS, ITEMS), expected, atol=1e-4)


def test_gdtw_is_gaussian_in_the_warped_distance():
    model = GdtwSvm().fit(ITEMS, list("aaabbb"))
    squares = matrix(lambda a, b: np.sum(((a - b) / np.vstack(ITEMS).std(axis=0)) ** 2))
    expected = np.exp(-model.gamma_ * squares / squares.mean())
    np.testing.assert_allclose(model.table(model.prepared(ITEMS)), expected, atol=1e-4)
