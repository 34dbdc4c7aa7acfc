"""Kernels that first turn a sequence into one vector of fixed size."""

from abc import abstractmethod

import numpy as np
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import StandardScaler

from harken.arrays import Floats
from harken.classifiers.base import Doubles, Sequences
from harken.classifiers.svm import GaussianSvm


class VectorSvm(GaussianSvm):
    @staticmethod
    @abstractmethod
    def vector(frames: Floats) -> Floats: ...

    def _training_squares(self, prepared: Sequences) -> Doubles:
        vectors = np.array([self.vector(x) for x in prepared], np.float64)
        self.scaler_ = StandardScaler().fit(vectors)
        self.vectors_ = self.scaler_.transform(vectors)
        return np.asarray(euclidean_distances(self.vectors_, squared=True))

    def _squares(self, prepared: Sequences) -> Doubles:
        vectors = self.scaler_.transform(np.array([self.vector(x) for x in prepared], np.float64))
        return np.asarray(euclidean_distances(vectors, self.vectors_, squared=True))


class StatisticsSvm(VectorSvm):
    @staticmethod
    def vector(frames: Floats) -> Floats:
        """Each dimension's mean and standard deviation."""
        return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


class OuterProductSvm(VectorSvm):
    @staticmethod
    def vector(frames: Floats) -> Floats:
        """Half of the symmetric l-by-l matrix of section 2.2, whose equation has the transpose on the wrong side.

        It is a sum over frames and not a mean, because the paper wants duration to count.
        """
        return (frames.T @ frames)[np.triu_indices(frames.shape[1])]
