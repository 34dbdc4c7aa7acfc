"""Relative DTW embeddings, from Queiroz and Yoshimura (SMC 2018)."""

from abc import abstractmethod

import numpy as np
from sklearn.linear_model import LogisticRegression

from harken.classifiers.base import Doubles, Sequences
from harken.classifiers.embedding import Embedding, Members
from harken.dtw.pairwise import pairwise


def point_to_set(matrix: Doubles, members: Members, *, leave_out: bool) -> Doubles:
    """(items, classes, 2): MinDTW (equation 1) and HausdorffDTW (equation 8), from distances to the training items.

    With `leave_out`, item n is training item n, and is not measured against itself unless it is its class's only one.
    """
    points = []
    for inside in members.T:
        counted = inside & ~np.eye(len(inside), dtype=bool) if leave_out and inside.sum() > 1 else inside
        points.append([matrix.min(axis=1, where=counted, initial=np.inf), matrix.max(axis=1, where=counted, initial=0)])
    return np.array(points).transpose(2, 0, 1)


class RelativeDtw(Embedding):
    def _model(self, prepared: Sequences, members: Members) -> None:
        self.training_, self.members_ = prepared, members

    def similarity_matrix(self) -> Doubles:
        """Equation 9."""
        return pairwise(self.training_, mean=not self.raw).astype(np.float64)

    def training_points(self) -> Doubles:
        return point_to_set(self.similarity_matrix(), self.members_, leave_out=True)

    def _distances(self, prepared: Sequences) -> Doubles:
        used = np.flatnonzero(self.members_.any(axis=1))
        matrix = pairwise(prepared, [self.training_[n] for n in used.tolist()], mean=not self.raw).astype(np.float64)
        return self._project(point_to_set(matrix, self.members_[used], leave_out=False))

    def _training_distances(self, prepared: Sequences) -> Doubles:
        return self._project(self.training_points())

    @abstractmethod
    def _project(self, points: Doubles) -> Doubles: ...


class MinDtw(RelativeDtw):
    """The distance to a class's nearest member."""

    def _project(self, points: Doubles) -> Doubles:
        return points[..., 0]


class HausdorffDtw(RelativeDtw):
    """The distance to a class's farthest member."""

    def _project(self, points: Doubles) -> Doubles:
        return points[..., 1]


class PlaneDtw(RelativeDtw):
    """Both distances as a point in a plane, the paper's future work. Logistic regression finds the line to cut."""

    def _model(self, prepared: Sequences, members: Members) -> None:
        super()._model(prepared, members)
        points, outside = self.training_points().reshape(-1, 2), ~members.ravel()
        spread = points.std(axis=0) + 1e-9
        self.direction_ = 1 / spread
        if outside.any():
            line = LogisticRegression(C=10, class_weight="balanced")
            line.fit((points - points.mean(axis=0)) / spread, outside)
            self.direction_ = line.coef_[0] / spread

    def _project(self, points: Doubles) -> Doubles:
        return np.asarray(points @ self.direction_)
