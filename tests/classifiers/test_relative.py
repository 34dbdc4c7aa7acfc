import numpy as np
import pytest

from harken.classifiers.relative import HausdorffDtw, MinDtw, PlaneDtw


def points(*values):
    return [np.float32([[value]]) for value in values]


@pytest.mark.parametrize(
    ("kind", "embedding", "radii"), [(MinDtw, [1, 1, 2, 6, 7], (2, 6, 4)), (HausdorffDtw, [3, 2, 3, 9, 10], (3, 9, 6))]
)
def test_a_case_worked_by_hand_leaves_each_item_out(kind, embedding, radii):
    model = kind(reference="in", raw=True).fit(points(0, 1, 3, 9, 10), ["in"] * 3 + ["out"] * 2)
    np.testing.assert_allclose(model.embedding_, embedding, atol=1e-3)
    np.testing.assert_allclose(model.radii_, radii, atol=1e-3)
    assert model.predict(points(5.9, 7.1)).tolist() == ["in", "out"]


def test_overlapping_classes_get_the_threshold_with_the_best_f_measure():
    model = MinDtw(reference="in", raw=True).fit(points(0, 1, 2, 12, -3, -4, -5), ["in"] * 4 + ["out"] * 3)
    assert model.radii_.inner > model.radii_.outer
    assert model.predict(points(-2, -3.5)).tolist() == ["in", "out"]


def test_the_plane_uses_the_second_distance_where_the_first_says_nothing():
    # Each other item is exactly as far from its nearest reference as the references are from one another.
    items, labels = points(0, 2, -2, 4), ["in", "in", "out", "out"]
    assert MinDtw(reference="in", raw=True).fit(items, labels).radii_[:2] == pytest.approx((2, 2))
    radii = PlaneDtw(reference="in", raw=True).fit(items, labels).radii_
    assert radii.inner < radii.outer


def test_one_reference_is_refused():
    with pytest.raises(ValueError, match="at least two"):
        MinDtw(reference="in").fit(points(0, 1, 2), ["in", "out", "out"])
