"""One SVM for each pair of classes, and Platt's directed acyclic graph to choose among them."""

from typing import Protocol

import numpy as np
from sklearn.svm import SVC

from harken.arrays import Ints
from harken.classifiers.base import Doubles


class PairMachines(Protocol):
    def margins(self, table: Doubles) -> Doubles:
        """(items, classes, classes). Entry a, b with a < b is positive if class a beats class b."""


def walk(margins: Doubles) -> Ints:
    """Test the first class on the list against the last and strike the loser off, until one is left."""
    items = np.arange(len(margins))
    first, last = np.zeros(len(items), np.int64), np.full(len(items), margins.shape[1] - 1)
    for _ in range(margins.shape[1] - 1):
        stays = margins[items, first, last] > 0
        first, last = first + ~stays, last - stays
    return first


def positive_part(gram: Doubles) -> Doubles:
    """The projection that removes a Gram matrix's negative eigenvalues.

    DTW is no metric, so its kernels have some, and with them the SVM's problem is not convex. `gram @ projection` is
    the nearest matrix without them. Test rows go through the same projection, so both see the same kernel.
    """
    values, vectors = np.linalg.eigh(gram)
    return np.asarray(vectors[:, values > 0] @ vectors[:, values > 0].T)


class KernelMachines:
    """All the pairs' SVMs on one kernel. A table's row is an item's kernel against every training item."""

    def __init__(self, table: Doubles, rows: Ints, codes: Ints, penalty: float, *, definite: bool = True) -> None:
        self._rows, gram = rows, table[np.ix_(rows, rows)]
        self._projection = None if definite else positive_part(gram)
        self._svm = SVC(C=penalty, kernel="precomputed", class_weight="balanced", decision_function_shape="ovo")
        self._svm.fit(self._repaired(gram), codes[rows])

    def _repaired(self, kernel: Doubles) -> Doubles:
        return kernel if self._projection is None else kernel @ self._projection

    def margins(self, table: Doubles) -> Doubles:
        count = len(self._svm.classes_)
        values = self._svm.decision_function(self._repaired(table[:, self._rows]))
        out = np.zeros((len(table), count, count))
        first, second = np.triu_indices(count, 1)
        out[:, first, second] = -values[:, None] if count == 2 else values  # scikit-learn flips the sign for two
        return out
