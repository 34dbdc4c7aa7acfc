"""Queiroz and Yoshimura's first baseline, which ignores the order of frames."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from harken.classifiers.base import Doubles, Sequences, some_frames
from harken.classifiers.embedding import Embedding, Members

SIZES = (2, 4, 8, 16, 32, 64)


class BagOfWords(Embedding):
    """An item is a histogram of k-means clusters, and its distance is to the mean histogram of a class."""

    def _model(self, prepared: Sequences, members: Members) -> None:
        frames, sample = some_frames(prepared, 5_000), some_frames(prepared, 1_000)
        gaps, distinct = pairwise_distances(sample), len(np.unique(frames, axis=0))

        def silhouette(words: Doubles) -> float:
            nearest = cdist(sample, words).argmin(axis=1)
            usable = 1 < len(np.unique(nearest)) < len(sample)
            return float(silhouette_score(gaps, nearest, metric="precomputed")) if usable else -1.0

        sizes = sorted({min(size, distinct) for size in SIZES})
        books = [KMeans(size, n_init=1, max_iter=30, random_state=0).fit(frames).cluster_centers_ for size in sizes]
        self.words_ = max(books, key=silhouette)
        self.centroids_ = members.T @ self.histograms(prepared) / members.sum(axis=0)[:, None]

    def histograms(self, prepared: Sequences) -> Doubles:
        size = len(self.words_)
        return np.array([np.bincount(cdist(x, self.words_).argmin(axis=1), minlength=size) / len(x) for x in prepared])

    def _distances(self, prepared: Sequences) -> Doubles:
        return np.asarray(cdist(self.histograms(prepared), self.centroids_))
