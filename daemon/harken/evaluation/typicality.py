"""How a new take compares with reference takes. It measures likeness, and diagnoses nothing."""

from typing import NamedTuple

import numpy as np

from harken.classifiers.base import Sequences
from harken.classifiers.embedding import Embedding
from harken.classifiers.folds import assign_folds, splits
from harken.classifiers.methods import EMBEDDINGS
from harken.classifiers.relative import RelativeDtw
from harken.errors import HarkenError
from harken.evaluation.clips import REFERENCE


class Typicality(NamedTuple):
    distance: float
    radius: float  # the distance of the least typical reference from the rest
    typicality: float  # the share of references that are at least as far from the rest
    typical: bool  # within the radius


def typicality(method: str, references: Sequences, takes: Sequences, *, raw: bool) -> list[Typicality]:
    if method not in EMBEDDINGS:
        raise HarkenError(f"{method} needs two classes or more: add --other, or use one of {', '.join(EMBEDDINGS)}")

    def fit(sequences: Sequences) -> Embedding:
        return EMBEDDINGS[method](reference=REFERENCE, raw=raw).fit(sequences, [REFERENCE] * len(sequences))

    model = fit(references)
    own = model.embedding_.copy()
    if not isinstance(model, RelativeDtw):  # the baselines flatter what they were trained on, so hold each take out
        for train, test in splits(assign_folds([REFERENCE] * len(references), None, 10)):
            own[test] = fit([references[n] for n in train]).transform([references[n] for n in test])[:, 0]
    return [
        Typicality(distance, float(own.max()), float(np.mean(own >= distance)), bool(distance <= own.max()))
        for distance in model.transform(takes)[:, 0].tolist()
    ]
