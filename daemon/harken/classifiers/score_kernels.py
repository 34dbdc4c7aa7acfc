"""Linear kernels on the gradients of a generative model (Temko, Monte and Nadeu, section 2.1)."""

import itertools

import numpy as np
from sklearn.svm import SVC

from harken.arrays import Ints
from harken.classifiers.base import Doubles, Sequences
from harken.classifiers.dag import PairMachines
from harken.classifiers.mixtures import Mixture, class_mixtures
from harken.classifiers.svm import SequenceSvm


class ScoreSvm(SequenceSvm):
    gammas = (1.0,)  # a linear kernel has none

    def __init__(self, *, gaussians: int = 1) -> None:
        self.gaussians = gaussians

    def _whiten(self, scores: Doubles) -> Doubles:
        """Scale by the diagonal of the Fisher information, as the training scores estimate it, to a length near 1."""
        self.origin_, deviation = scores.mean(axis=0), scores.std(axis=0)
        self.unit_ = np.where(deviation > 1e-9, deviation, np.inf) * np.sqrt(scores.shape[-1])
        return self._whitened(scores)

    def _whitened(self, scores: Doubles) -> Doubles:
        return np.asarray((scores - self.origin_) / self.unit_)


class FisherSvm(ScoreSvm):
    """The scores of one mixture, fitted to all classes together."""

    def _training_tables(self, prepared: Sequences, codes: Ints) -> list[Doubles]:
        self.mixture_ = Mixture.fit(prepared, self.gaussians)
        self.scores_ = self._whiten(np.array([self.mixture_.fisher_score(x) for x in prepared]))
        return [self.scores_ @ self.scores_.T]

    def table(self, prepared: Sequences) -> Doubles:
        return np.asarray(self._whitened(np.array([self.mixture_.fisher_score(x) for x in prepared])) @ self.scores_.T)


def ratio_scores(table: Doubles, a: int, b: int) -> Doubles:
    """log P(X|a) - log P(X|b) and its gradient, from (items, classes, log likelihood and then its gradient)."""
    return np.column_stack([table[:, a, 0] - table[:, b, 0], table[:, a, 1:], -table[:, b, 1:]])


class _RatioMachines:
    """Each pair of classes has its own space of scores."""

    def __init__(self, table: Doubles, rows: Ints, codes: Ints, penalty: float) -> None:
        self._planes = {}
        for a, b in itertools.combinations(range(table.shape[1]), 2):
            pair = rows[np.isin(codes[rows], (a, b))]
            scores, wins = ratio_scores(table[pair], a, b), codes[pair] == a
            shrink = np.ones(scores.shape[1])
            shrink[0] = 0.25 / (
                scores[:, 0].std() + 1e-9
            )  # on training items the ratio flatters, so it gets a small say
            scores *= shrink
            balance = {side: len(wins) / 2 / (wins == side).sum() for side in (False, True)}
            svm = SVC(C=penalty, kernel="precomputed", class_weight=balance).fit(scores @ scores.T, wins)
            self._planes[a, b] = svm.dual_coef_[0] @ scores[svm.support_] * shrink, svm.intercept_[0]

    def margins(self, table: Doubles) -> Doubles:
        out = np.zeros((len(table), table.shape[1], table.shape[1]))
        for (a, b), (normal, bias) in self._planes.items():
            out[:, a, b] = ratio_scores(table, a, b) @ normal + bias
        return out


class LikelihoodRatioSvm(ScoreSvm):
    """Smith and Gales's score space: the log ratio of two classes' mixtures, and its gradient in both."""

    penalties = (10.0, 1.0)

    def _training_tables(self, prepared: Sequences, codes: Ints) -> list[Doubles]:
        # Every class needs the same number of parameters, so the one with the fewest frames sets it.
        fewest = int(np.bincount(codes, [len(x) for x in prepared]).min())
        self.mixtures_ = class_mixtures(prepared, codes, min(self.gaussians, fewest))
        likelihoods, gradients = self._scores(prepared)
        return [np.dstack([likelihoods, self._whiten(gradients)])]

    def table(self, prepared: Sequences) -> Doubles:
        likelihoods, gradients = self._scores(prepared)
        return np.dstack([likelihoods, self._whitened(gradients)])

    def _scores(self, prepared: Sequences) -> tuple[Doubles, Doubles]:
        return (
            np.array([[mixture.log_likelihood(x) for mixture in self.mixtures_] for x in prepared]),
            np.array([[mixture.fisher_score(x) for mixture in self.mixtures_] for x in prepared]),
        )

    def _machines(self, table: Doubles, rows: Ints, codes: Ints, penalty: float) -> PairMachines:
        return _RatioMachines(table, rows, codes, penalty)
