import numpy as np
import pytest

from harken.evaluation.clips import OTHER, REFERENCE, Clips
from harken.evaluation.crossvalidation import Outcome, Problem, Study, cross_validate
from harken.evaluation.splitting import Split
from naive_sequences import sequences


def test_nothing_is_learnt_from_the_test_fold():
    items, labels = sequences(np.random.default_rng(0), 60, 8), np.array(["a", "b"] * 30)
    problem = Problem(Clips([], labels, items), Split(np.arange(60) % 3, None, ""))
    study = Study({"noise": problem}, binary=False, raw=False)
    assert study.fit("min-dtw", problem, np.arange(60)).score(items, labels) == 1
    assert all(o.accuracy < 0.7 for o in cross_validate(study, ["min-dtw", "gdtw"], lambda *_: None).values())


def test_scores_worked_by_hand():
    outcome = Outcome(np.array([REFERENCE] * 4 + [OTHER] * 2), np.array([REFERENCE] * 3 + [OTHER, REFERENCE, OTHER]), 0)
    assert outcome.confusion.tolist() == [[1, 1], [1, 3]]
    assert outcome.f_measure == pytest.approx(2 * 3 / (2 * 3 + 1 + 1))
    assert outcome.accuracy == pytest.approx((3 / 4 + 1 / 2) / 2)
