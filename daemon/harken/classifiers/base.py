"""The interface of every classifier: scikit-learn's, with a list of (frames, dimensions) arrays as X."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from harken.arrays import Floats, Ints

Doubles = NDArray[np.float64]
Sequences = Sequence[Floats]


def class_accuracy(truth: ArrayLike, guesses: ArrayLike) -> float:
    """The mean of the classes' accuracies, so that a large class counts no more than a small one."""
    truth, guesses = np.asarray(truth), np.asarray(guesses)
    return float(np.mean([np.mean(guesses[truth == label] == label) for label in np.unique(truth)]))


def some_frames(sequences: Sequences, most: int) -> Doubles:
    """Evenly spaced frames, to bound the cost of clustering. Never fewer than two, which scikit-learn refuses."""
    frames = np.vstack(sequences)
    rows = np.linspace(0, len(frames) - 1, np.clip(len(frames), 2, most)).astype(int)
    return np.asarray(frames[rows], np.float64)


def pooled(sequence: Floats, factor: int) -> Floats:
    """The mean of each `factor` frames."""
    starts = np.arange(0, len(sequence), factor)
    sizes = np.diff(starts, append=len(sequence))
    return np.asarray(np.add.reduceat(sequence, starts) / sizes[:, None], np.float32)


class SequenceClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Scales each dimension as the training frames suggest, and leaves the rest to `_fit` and `_choose`."""

    standardises = True
    usual_length: int | None = None  # frames are pooled until the mean training sequence is no longer than this

    def fit(self, sequences: Sequences, labels: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """An inner cross-validation keeps the items of each of `groups` together."""
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(codes) != len(sequences) or not len(codes):
            raise ValueError(f"expected one label for each sequence, got {len(codes)} for {len(sequences)}")
        frames = np.vstack(sequences)
        deviation = frames.std(axis=0, dtype=np.float64)
        self.centre_ = frames.mean(axis=0, dtype=np.float64).astype(np.float32)
        self.scale_ = np.where(self.standardises & (deviation > 1e-5), deviation, 1).astype(np.float32)
        self.pooling_ = -(-len(frames) // (len(sequences) * self.usual_length)) if self.usual_length else 1
        self._fit(self.prepared(sequences), codes, None if groups is None else np.asarray(groups))
        return self

    def predict(self, sequences: Sequences) -> NDArray[Any]:
        return np.asarray(self.classes_[self._choose(sequences)])

    def score(self, sequences: Sequences, labels: ArrayLike) -> float:
        return class_accuracy(labels, self.predict(sequences))

    def prepared(self, sequences: Sequences) -> list[Floats]:
        scaled = [np.asarray((x - self.centre_) / self.scale_, np.float32) for x in sequences]
        return scaled if self.pooling_ == 1 else [pooled(x, self.pooling_) for x in scaled]

    @abstractmethod
    def _fit(self, prepared: Sequences, codes: Ints, groups: NDArray[Any] | None) -> None: ...

    @abstractmethod
    def _choose(self, sequences: Sequences) -> Ints:
        """An index into `classes_` for each sequence."""
