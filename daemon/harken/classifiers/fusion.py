"""The fusion that Temko, Monte and Nadeu suggest, because each kernel favours other kinds of sound."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Ints
from harken.classifiers.base import SequenceClassifier, Sequences
from harken.classifiers.dag import walk
from harken.classifiers.dtw_kernels import GdtwSvm
from harken.classifiers.score_kernels import FisherSvm
from harken.classifiers.vector_kernels import StatisticsSvm


class Fusion(SequenceClassifier):
    """One kernel of each family. At each node of the DAG their margins, which share a scale, are added."""

    def _fit(self, prepared: Sequences, codes: Ints, groups: NDArray[Any] | None) -> None:
        self.members_ = [kind().fit(prepared, codes, groups) for kind in (StatisticsSvm, FisherSvm, GdtwSvm)]

    def _choose(self, sequences: Sequences) -> Ints:
        prepared = self.prepared(sequences)
        return walk(np.sum([member.margins(prepared) for member in self.members_], axis=0))
