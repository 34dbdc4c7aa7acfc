"""The three kernels that align two sequences (Temko, Monte and Nadeu, sections 2.3 to 2.5)."""

import numpy as np

from harken.arrays import Floats, Ints
from harken.classifiers.base import Doubles, Sequences
from harken.classifiers.svm import GaussianSvm, SequenceSvm
from harken.dtw.pairwise import pairwise

USUAL_LENGTH = 50  # the paper's beam search is replaced by exact DTW on pooled frames


def dtak(rows: Sequences, columns: Sequences | None, gamma: float) -> Doubles:
    """Equation 2.4.1: the greatest mean of a Gaussian kernel along a path, which is one less the least of 1 - k."""
    return 1 - pairwise(rows, columns, cost="gaussian", gamma=gamma, mean=True).astype(np.float64)


def spherical(frames: Floats, alpha: float = 1.0) -> Floats:
    """Section 2.5: add `alpha` as one more dimension, and project on the unit sphere."""
    lifted = np.pad(frames, ((0, 0), (0, 1)), constant_values=alpha)
    return np.asarray(lifted / np.linalg.norm(lifted, axis=1, keepdims=True), np.float32)


def poly_dtw(rows: Sequences, columns: Sequences | None, degree: int = 3) -> Doubles:
    """Equation 2.4.2."""
    others = None if columns is None else [spherical(x) for x in columns]
    angles = pairwise([spherical(x) for x in rows], others, cost="angle", mean=True)
    return np.cos(angles, dtype=np.float64) ** degree


class GdtwSvm(GaussianSvm):
    """D is the mean squared distance along the best path, as in Bahlmann's original."""

    usual_length, definite = USUAL_LENGTH, False

    def _training_squares(self, prepared: Sequences) -> Doubles:
        self.training_ = prepared
        return pairwise(prepared, cost="squared", mean=True).astype(np.float64)

    def _squares(self, prepared: Sequences) -> Doubles:
        return pairwise(prepared, self.training_, cost="squared", mean=True).astype(np.float64)


class DtakSvm(SequenceSvm):
    usual_length, definite = USUAL_LENGTH, False
    gammas = (1.0, 2.0, 4.0)  # gamma changes the paths, so each costs a matrix of its own

    def _training_tables(self, prepared: Sequences, codes: Ints) -> list[Doubles]:
        self.training_, self.typical_ = prepared, 2 * prepared[0].shape[1]  # between two standardised frames
        return [dtak(prepared, None, gamma / self.typical_) for gamma in self.gammas]

    def table(self, prepared: Sequences) -> Doubles:
        return dtak(prepared, self.training_, self.gamma_ / self.typical_)


class PolyDtwSvm(SequenceSvm):
    usual_length, definite = USUAL_LENGTH, False
    gammas = (1.0,)  # the paper fixes the degree and alpha

    def _training_tables(self, prepared: Sequences, codes: Ints) -> list[Doubles]:
        self.training_ = self._shrunk(prepared)
        return [poly_dtw(self.training_, None)]

    def table(self, prepared: Sequences) -> Doubles:
        return poly_dtw(self._shrunk(prepared), self.training_)

    @staticmethod
    def _shrunk(prepared: Sequences) -> Sequences:
        """To a length near 1, beside which an alpha of 1 means something."""
        return [x / np.float32(np.sqrt(x.shape[1])) for x in prepared]
