import numpy as np

from harken.classifiers.score_kernels import FisherSvm, LikelihoodRatioSvm, ratio_scores
from naive_sequences import classes


def test_with_one_gaussian_the_fisher_kernel_compares_standardised_moments():
    items, labels = classes(0)
    model = FisherSvm().fit(items, labels)
    prepared = model.prepared(items)
    moments = np.array([[*x.mean(axis=0), *(x**2).mean(axis=0)] for x in prepared])
    moments = (moments - moments.mean(axis=0)) / moments.std(axis=0)
    np.testing.assert_allclose(model.table(prepared), moments @ moments.T / 9, atol=1e-4)


def test_a_ratio_score_is_the_log_ratio_and_both_gradients():
    assert ratio_scores(np.array([[[5, 1, 2], [9, 9, 9], [3, 4, 6]]]), 0, 2).tolist() == [[2, 1, 2, -4, -6]]


def test_the_log_ratio_favours_an_items_own_class():
    items, labels = classes(0, 2)
    model = LikelihoodRatioSvm(gaussians=2).fit(items, labels)
    ratios = ratio_scores(model.table(model.prepared(classes(1, 2)[0])), 0, 1)[:, 0]
    np.testing.assert_array_equal(ratios > 0, labels == "a")
