"""Gaussian mixtures over frames: the `gmm` classifier, and the Fisher score that two kernels build on."""

import warnings
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from harken.arrays import Floats, Ints
from harken.classifiers.base import Doubles, SequenceClassifier, Sequences, some_frames


class Mixture(NamedTuple):
    weights: Doubles  # (gaussians,)
    means: Doubles  # (gaussians, dimensions)
    variances: Doubles

    @classmethod
    def fit(cls, sequences: Sequences, gaussians: int) -> "Mixture":
        """With diagonal covariances, on standardised frames."""
        frames = some_frames(sequences, 10_000)
        model = GaussianMixture(
            min(gaussians, len(frames)), covariance_type="diag", reg_covar=0.01, tol=0.02, max_iter=30, random_state=0
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a rough fit serves as well
            model.fit(frames)
        return cls(model.weights_, model.means_, model.covariances_)

    def _joint(self, frames: Floats) -> Doubles:
        """(frames, gaussians): log of weight times density."""
        fixed = np.log(self.weights) - (np.log(2 * np.pi * self.variances) + self.means**2 / self.variances).sum(1) / 2
        return np.asarray(fixed + frames @ (self.means / self.variances).T - frames**2 @ (0.5 / self.variances).T)

    def log_likelihood(self, frames: Floats) -> float:
        """For each frame, on average."""
        return float(np.logaddexp.reduce(self._joint(frames), axis=1).mean())

    def fisher_score(self, frames: Floats) -> Doubles:
        """Temko's equation 2.1.1: the gradient of `log_likelihood` in the weights' logits, means and variances."""
        joint = self._joint(frames)
        shares = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)).T / len(frames)
        mass = shares.sum(axis=1, keepdims=True)
        first = shares @ frames - mass * self.means
        second = shares @ frames**2 - 2 * self.means * first - mass * self.means**2
        by_variance = (second / self.variances - mass) / (2 * self.variances)
        return np.concatenate([mass[:, 0] - self.weights, (first / self.variances).ravel(), by_variance.ravel()])


def class_mixtures(sequences: Sequences, codes: Ints, gaussians: int) -> list[Mixture]:
    return [Mixture.fit(list(compress(sequences, codes == code)), gaussians) for code in np.unique(codes)]


class Gmm(SequenceClassifier):
    """One mixture for each class; the likeliest wins."""

    def __init__(self, *, gaussians: int = 8) -> None:
        self.gaussians = gaussians

    def _fit(self, prepared: Sequences, codes: Ints, groups: NDArray[Any] | None) -> None:
        self.mixtures_ = class_mixtures(prepared, codes, self.gaussians)

    def _choose(self, sequences: Sequences) -> Ints:
        likelihoods = [[mixture.log_likelihood(x) for mixture in self.mixtures_] for x in self.prepared(sequences)]
        return np.asarray(np.argmax(likelihoods, axis=1))
