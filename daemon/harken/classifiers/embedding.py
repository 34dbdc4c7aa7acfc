"""Classifiers that measure how far an item is from a class: the frame of Queiroz and Yoshimura's comparison."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Ints
from harken.classifiers.base import Doubles, SequenceClassifier, Sequences
from harken.classifiers.radii import radii

Members = NDArray[np.bool_]  # (items, modelled classes)


class Embedding(SequenceClassifier):
    """With a `reference` label, as in the paper: only that class is modelled, and a threshold parts it from one other.

    Without, every class is modelled and the nearest wins. `raw` is the paper's too, and suits features that share a
    unit: they are not scaled, and DTW is not divided by length.
    """

    def __init__(self, *, reference: Any = None, raw: bool = False) -> None:
        self.reference = reference
        self.raw = raw

    @property
    def standardises(self) -> bool:  # type: ignore[override]
        return not self.raw

    @property
    def usual_length(self) -> int:  # type: ignore[override]
        return 200 if self.raw else 50

    def _fit(self, prepared: Sequences, codes: Ints, groups: NDArray[Any] | None) -> None:
        if self.reference is None:
            self._model(prepared, codes[:, None] == np.arange(len(self.classes_)))
            return
        self.inside_ = inside = self.classes_[codes] == self.reference
        if inside.sum() < 2 or len(self.classes_) > 2:
            raise ValueError(f"expected at least two items of {self.reference!r}, and at most one other class")
        self._model(prepared, inside[:, None])
        self.embedding_ = self._training_distances(prepared)[:, 0]
        self.radii_ = None if inside.all() else radii(self.embedding_[inside], self.embedding_[~inside])

    def transform(self, sequences: Sequences) -> Doubles:
        """(items, modelled classes): the distances of new items."""
        return self._distances(self.prepared(sequences))

    def _choose(self, sequences: Sequences) -> Ints:
        distances = self.transform(sequences)
        if self.reference is None or self.radii_ is None:
            return np.asarray(distances.argmin(axis=1))
        own = self.classes_.tolist().index(self.reference)
        return np.asarray(np.where(distances[:, 0] < self.radii_.threshold, own, 1 - own))  # equation 5

    @abstractmethod
    def _model(self, prepared: Sequences, members: Members) -> None: ...

    @abstractmethod
    def _distances(self, prepared: Sequences) -> Doubles: ...

    def _training_distances(self, prepared: Sequences) -> Doubles:
        return self._distances(prepared)
