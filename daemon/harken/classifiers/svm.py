"""What the sequence kernels of Temko, Monte and Nadeu (ICASSP 2006) share: the search for parameters, and the DAG."""

import itertools
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context

from harken.arrays import Ints
from harken.classifiers.base import Doubles, SequenceClassifier, Sequences, class_accuracy
from harken.classifiers.dag import KernelMachines, PairMachines, walk
from harken.classifiers.folds import assign_folds, splits

INNER_FOLDS = 5


class SequenceSvm(SequenceClassifier):
    """A subclass turns sequences into a table, usually a kernel matrix, for each of its `gammas`.

    The training tables are computed once, and serve every inner fold, penalty and pair of classes.
    """

    gammas: Sequence[float] = (0.5, 1.0, 2.0, 4.0)  # over a typical squared distance; a tie goes to the first
    penalties: Sequence[float] = (10.0, 100.0, 1.0)
    definite = True

    def _fit(self, prepared: Sequences, codes: Ints, groups: NDArray[Any] | None) -> None:
        if len(self.classes_) < 2:
            raise ValueError("expected at least two classes")
        tables = dict(zip(self.gammas, self._training_tables(prepared, codes), strict=True))
        # A fold that leaves some class out of training says nothing about the parameters.
        inner = splits(assign_folds(codes, groups, INNER_FOLDS))
        inner = [(train, test) for train, test in inner if len(np.unique(codes[train])) == len(self.classes_)]

        def accuracy(choice: tuple[float, float]) -> float:
            table, penalty = tables[choice[0]], choice[1]
            guesses = [walk(self._machines(table, train, codes, penalty).margins(table[test])) for train, test in inner]
            return class_accuracy(np.concatenate([codes[test] for _, test in inner]), np.concatenate(guesses))

        choices = list(itertools.product(self.gammas, self.penalties))
        with config_context(skip_parameter_validation=True):  # it takes longer than these small fits
            self.gamma_, self.penalty_ = max(choices, key=accuracy) if inner else choices[0]
            self.machines_ = self._machines(tables[self.gamma_], np.arange(len(codes)), codes, self.penalty_)

    def margins(self, sequences: Sequences) -> Doubles:
        return self.machines_.margins(self.table(self.prepared(sequences)))

    def _choose(self, sequences: Sequences) -> Ints:
        return walk(self.margins(sequences))

    def _machines(self, table: Doubles, rows: Ints, codes: Ints, penalty: float) -> PairMachines:
        return KernelMachines(table, rows, codes, penalty, definite=self.definite)

    @abstractmethod
    def _training_tables(self, prepared: Sequences, codes: Ints) -> list[Doubles]:
        """Fit whatever the kernel needs, and give the training items' table for each gamma."""

    @abstractmethod
    def table(self, prepared: Sequences) -> Doubles:
        """The rows of new items, with the gamma that was chosen."""


class GaussianSvm(SequenceSvm):
    """exp(-gamma D), for some squared distance D between sequences (equations 2.3.1 and 2.3.2)."""

    def _training_tables(self, prepared: Sequences, codes: Ints) -> list[Doubles]:
        squares = self._training_squares(prepared)
        self.typical_ = float(squares.mean()) + 1e-12
        return [np.exp(-gamma * squares / self.typical_) for gamma in self.gammas]

    def table(self, prepared: Sequences) -> Doubles:
        return np.exp(-self.gamma_ * self._squares(prepared) / self.typical_)

    @abstractmethod
    def _training_squares(self, prepared: Sequences) -> Doubles: ...

    @abstractmethod
    def _squares(self, prepared: Sequences) -> Doubles: ...
