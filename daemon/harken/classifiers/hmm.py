"""Queiroz and Yoshimura's second baseline: an ergodic hidden Markov model with Gaussian emissions."""

import contextlib
from itertools import compress

import numpy as np
from hmmlearn.base import ConvergenceMonitor
from hmmlearn.hmm import GaussianHMM
from sklearn.cluster import KMeans

from harken.classifiers.base import Doubles, Sequences, some_frames
from harken.classifiers.embedding import Embedding, Members
from harken.classifiers.radii import radii

STATES = (20, 45, 70)
_ITERATIONS = 6
_FRAMES_A_STATE = 4  # with fewer, a state would only memorise


class _Quiet(ConvergenceMonitor):  # type: ignore[misc]
    """With priors the plain likelihood may dip, of which hmmlearn's own monitor warns."""

    def report(self, log_prob: float) -> None:
        self.iter += 1


class _Chain(GaussianHMM):  # type: ignore[misc]
    def _init(self, frames: Doubles, lengths: list[int] | None = None) -> None:
        """Start from k-means. hmmlearn's own start repeats k-means ten times, and is random in its transitions."""
        count, self.n_features = self.n_components, frames.shape[1]
        self.startprob_, self.transmat_ = np.full(count, 1 / count), (np.eye(count) + 1 / count) / 2
        self.means_ = KMeans(count, n_init=1, max_iter=20, random_state=0).fit(frames).cluster_centers_
        self.covars_ = np.tile(self.covars_prior, (count, 1))
        self.monitor_ = _Quiet(self.tol, self.n_iter, False)


def _train(sequences: Sequences, states: int) -> GaussianHMM:
    frames = np.vstack(sequences, dtype=np.float64)
    distinct = len(np.unique(some_frames(sequences, 1_000), axis=0))
    # The priors are worth about one frame. They keep a rare state's variance and an unseen transition above zero.
    chain = _Chain(
        max(min(states, distinct // _FRAMES_A_STATE), 1),
        startprob_prior=1.1,
        transmat_prior=1.02,
        means_prior=frames.mean(axis=0),
        means_weight=1e-3,
        covars_prior=frames.var(axis=0) + 1e-3,
        covars_weight=2,
        n_iter=_ITERATIONS,
        implementation="scaling",
    )
    lengths = list(map(len, sequences))
    with contextlib.suppress(ValueError):  # scaling is several times faster, but an outlying frame underflows it
        return chain.fit(frames, lengths)
    return chain.set_params(implementation="log").fit(frames, lengths)


def _viterbi(chain: GaussianHMM, sequences: Sequences) -> Doubles:
    return np.array([-chain.decode(x.astype(np.float64))[0] for x in sequences])


class Hmm(Embedding):
    """The distance is minus the Viterbi log probability. As in the paper, it grows with an item's length."""

    def _model(self, prepared: Sequences, members: Members) -> None:
        sets = [list(compress(prepared, column)) for column in members.T]
        if self.reference is None or members.all():
            self.chains_ = [_train(sequences, STATES[0]) for sequences in sets]
            return
        inside = members[:, 0]

        def f_measure(chain: GaussianHMM) -> float:
            distances = _viterbi(chain, prepared)
            accepted = distances < radii(distances[inside], distances[~inside]).threshold
            return float(2 * (accepted & inside).sum() / (accepted.sum() + inside.sum()))

        self.chains_ = [max((_train(sets[0], states) for states in STATES), key=f_measure)]

    def _distances(self, prepared: Sequences) -> Doubles:
        return np.column_stack([_viterbi(chain, prepared) for chain in self.chains_])
