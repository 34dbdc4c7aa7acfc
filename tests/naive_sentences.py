"""The plain forms of the kernels of typed sentences."""

from typing import NamedTuple

import numpy as np

from harken.features.outputs import Cue
from harken.recognisers.sentences import tuning
from harken.recognisers.sentences.network import AFTER_END, HESITATION, LAST_PLACE
from harken.recognisers.sentences.speller import LOGIT_SCALE


class Path(NamedTuple):
    start: int
    states: tuple = ()
    score: float = 0.0
    peak: float = 0.0


def baselines(frames, typical):
    logits = frames[:, : typical.shape[1]] @ typical.T
    best = logits.max(axis=1)
    zero = np.maximum(best - tuning.SEARCH_ALLOWANCE, logits[:, 0])
    return np.stack([zero, logits[:, 0] - zero, best], 1)


def description(graph, path, stretch):
    """What the verifier reads: a row for each frame, a row for each part, and the parts' lengths."""
    beside, (frames, baselines, cues, levels) = tuning.BESIDE_FRAMES, stretch
    states = graph.states[path]
    kinds = np.r_[[4] * beside, np.minimum(states["kind"], HESITATION), [5] * beside]
    vectors = graph.vectors[np.where(kinds < HESITATION, np.pad(states["vector"], beside), 0)]
    best, said = baselines[:, 2], frames[:, : vectors.shape[1]]
    fits = (said * vectors).sum(axis=1) - best
    away = np.r_[beside:0:-1, np.zeros(len(path)), 1 : beside + 1] / beside
    figures = fits / 2, np.minimum(fits + 4, 0) / 2, (best - 9) / 2, (baselines[:, :2].sum(axis=1) - best) / 4, away
    loudness = np.maximum(levels - levels[beside:-beside].max(), -40) / 15 + 1
    heard = np.ones(len(cues)), cues[:, Cue.SPEECH] / 3, cues[:, Cue.PERIODIC] / 3, 6 * (cues[:, Cue.CLARITY] - 0.6)
    rows = np.column_stack([5 * said, 5 * vectors / LOGIT_SCALE, np.eye(6)[kinds], *figures, *heard, loudness])
    lasts = np.flatnonzero(np.r_[np.diff(path) != 0, True] & (states["kind"] >= LAST_PLACE))
    pieces = np.split(np.minimum(kinds, HESITATION), np.r_[0, lasts + 1] + beside)
    ends_word = np.pad(states["word"][lasts] >= 0, 1)
    parts = [[*np.bincount(piece, minlength=4), len(piece), end] for piece, end in zip(pieces, ends_word, strict=True)]
    return rows, np.log1p(parts), list(map(len, pieces))


def gain(graph, state, frame, baseline):
    vector, kind = graph.states[["vector", "kind"]][state]
    if kind >= HESITATION:
        return baseline[1] - {HESITATION: tuning.HESITATION_COST, AFTER_END: tuning.AFTER_END_COST}[kind]
    return graph.vectors[vector] @ frame[: graph.vectors.shape[1]] - baseline[0]


def sentences(graph, frames, baselines, meaning_of, longest_fall=np.inf, lowest_score=-np.inf):
    """Every finished path that is the best of its meaning in its state, as (path, meaning), the best first."""
    paths, finished = {}, []
    for t, (frame, baseline) in enumerate(zip(frames, baselines, strict=True)):
        best = {}
        for path in [*paths.values(), Path(t)]:
            first, stop = graph.states[["first_edge", "stop_edge"]][path.states[-1] if path.states else -1]
            for state in [*path.states[-1:], *graph.edges[first:stop]]:
                ends_phoneme = graph.states["kind"][state] == LAST_PLACE and state not in path.states[-1:]
                longer = path._replace(
                    states=(*path.states, state), score=path.score + tuning.PHONEME_BONUS * ends_phoneme
                )
                if (key := (state, meaning_of(longer.states))) not in best or longer.score > best[key].score:
                    best[key] = longer
        paths = {}
        for (state, meaning), path in best.items():
            score = path.score + gain(graph, state, frame, baseline)
            if score >= max(path.peak - longest_fall, lowest_score):
                paths[state, meaning] = path._replace(score=score, peak=max(path.peak, score))
        finished += [(path, meaning) for (state, meaning), path in paths.items() if graph.states["end"][state] >= 0]
    return sorted(finished, key=lambda one: -one[0].score)
