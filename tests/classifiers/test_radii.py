import numpy as np
import pytest

from harken.classifiers.radii import radii


def test_separate_classes_get_the_midpoint():
    assert radii([0.1, 0.3], [0.5, 0.9]) == (0.3, 0.5, 0.4)


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_classes_get_the_best_f_measure_between_the_radii(seed):
    rng = np.random.default_rng(seed)
    members, others = np.append(rng.normal(0, 1, 15), 2).round(1), np.append(rng.normal(2, 1, 25), 0).round(1)

    def f_measure(threshold):
        hits = np.sum(members < threshold)
        return 2 * hits / (hits + np.sum(others < threshold) + len(members))

    found = radii(members, others)
    assert found.outer <= found.threshold <= found.inner + 1e-9
    assert f_measure(found.threshold) == max(map(f_measure, np.linspace(found.outer, found.inner + 1e-6, 2000)))
