"""A small network that judges a whole match, from how each phoneme fits, how long it lasts and what lies beside it.

The search can only add up fits. The verifier has learnt which misfits noise, rooms and accents cause, and which ones
another word does. It serves every grammar and language. `models/recipe/verifier.py` trains its twin.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import harken_data
from harken.arrays import Floats, Ints
from harken.features.outputs import SAID_DIMENSIONS, Cue
from harken.native.jit import kernel
from harken.recognisers.sentences import speller, tuning
from harken.recognisers.sentences.baseline import BEST, PAUSE_GAIN, ZERO
from harken.recognisers.sentences.graph import Graph
from harken.recognisers.sentences.network import HESITATION, LAST_PLACE, NONE
from harken.recognisers.sentences.search import Found

WEIGHTS = harken_data.FOLDER / "verifier.npz"
CUES = 5  # the last columns of a frame's row, which are 0 where only the frames are known
FRAME_WIDTH, PART_WIDTH = 2 * SAID_DIMENSIONS + 11 + CUES, 6
WORD_GAIN = 0.2  # brings a sum over a word's parts near their mean
_BEFORE, _AFTER = HESITATION + 1, HESITATION + 2  # as kinds of frame
_SPEECH, _PERIODIC, _CLARITY = int(Cue.SPEECH), int(Cue.PERIODIC), int(Cue.CLARITY)
_GAIN = 5.0  # brings the values of a unit vector near 1


class Stretch(NamedTuple):
    """The frames of a match, and BESIDE_FRAMES more on each side."""

    frames: Floats
    baselines: Floats
    cues: Floats  # no rows if they are not known
    levels: Floats


class Description(NamedTuple):
    """A part is a phoneme, a pause, or one side of the match."""

    frames: Floats  # (frames, FRAME_WIDTH)
    parts: Floats  # (parts, PART_WIDTH)
    lengths: Ints  # of the parts, in frames


class Verdict(NamedTuple):
    """Log odds."""

    anywhere: float  # that the sentence was said, and chance did not make it
    apart: float  # and that it was said between pauses
    soundness: (
        Floats  # for each word, skip words included: that it is not another, added, or beside one that is missing
    )


def around(found: Found) -> slice:
    """The frames of its `Stretch`."""
    return slice(found.stop - len(found.states) - tuning.BESIDE_FRAMES, found.stop + tuning.BESIDE_FRAMES)


@kernel
def _describe(graph: Graph, states: Ints, stretch: Stretch, rows: Floats, parts: Floats, lengths: Ints) -> int:
    beside, part = tuning.BESIDE_FRAMES, 0
    loudest = stretch.levels[beside:-beside].max() if len(stretch.cues) else 0
    for t in range(len(rows)):
        at, row = t - beside, rows[t]
        state = graph.states[states[min(max(at, 0), len(states) - 1)]]
        kind = _BEFORE if at < 0 else _AFTER if at >= len(states) else min(state["kind"], HESITATION)
        vector, logit = graph.vectors[state["vector"] if kind <= LAST_PLACE else 0], 0.0
        for n in range(SAID_DIMENSIONS):
            row[n], row[SAID_DIMENSIONS + n] = _GAIN * stretch.frames[t, n], _GAIN / speller.LOGIT_SCALE * vector[n]
            logit += vector[n] * stretch.frames[t, n]
        best, silence = stretch.baselines[t, BEST], stretch.baselines[t, ZERO] + stretch.baselines[t, PAUSE_GAIN]
        figures = row[2 * SAID_DIMENSIONS :]
        figures[kind] = 1
        figures[6], figures[7] = (logit - best) / 2, min(logit - best + 4, 0) / 2
        figures[8], figures[9] = (best - 9) / 2, (silence - best) / 4
        figures[10] = max(-at, at + 1 - len(states), 0) / beside
        if len(stretch.cues):
            cues = stretch.cues[t]
            figures[11], figures[12], figures[13] = 1, cues[_SPEECH] / 3, cues[_PERIODIC] / 3
            figures[14], figures[15] = 6 * (cues[_CLARITY] - 0.6), max(stretch.levels[t] - loudest, -40) / 15 + 1
        lengths[part] += 1
        parts[part, min(kind, HESITATION)] += 1
        is_left = 0 <= at < len(states) and (at + 1 == len(states) or states[at + 1] != states[at])
        if at == -1 or t + 1 == len(rows) or (is_left and kind >= LAST_PLACE):
            parts[part, 4], parts[part, 5] = lengths[part], is_left and state["word"] != NONE
            part += 1
    return part


def describe(graph: Graph, states: Ints, stretch: Stretch) -> Description:
    """`states` is the path of the match."""
    count = len(states) + 2 * tuning.BESIDE_FRAMES
    assert len(stretch.frames) == len(stretch.baselines) == count
    rows, parts = np.zeros((count, FRAME_WIDTH), np.float32), np.zeros((count, PART_WIDTH), np.float32)
    found = _describe(graph, states, stretch, rows, parts, lengths := np.zeros(count, np.int64))
    return Description(rows, np.log1p(parts[:found]), lengths[:found])


def word_starts(match: Description) -> Ints:
    """Among the parts. A pause belongs to the word after it, and each side to the word beside it."""
    return np.append(0, np.flatnonzero(match.parts[:-2, -1]) + 1)


@functools.cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as file:
        return {name: array.astype(np.float32) for name, array in file.items()}


def judge(match: Description) -> Verdict:
    w = _weights()

    def layer(name: str, *inputs: NDArray[np.floating]) -> Floats:
        return np.maximum(np.concatenate(inputs, axis=1) @ w[f"{name}.weight"].T + w[f"{name}.bias"], 0)

    products = match.frames[:, :SAID_DIMENSIONS] * match.frames[:, SAID_DIMENSIONS : 2 * SAID_DIMENSIONS]
    sums = np.add.reduceat(layer("frame", match.frames, products), match.lengths.cumsum() - match.lengths)
    means = sums / match.lengths[:, None].astype(np.float32)
    parts = layer("part", means, match.parts, np.broadcast_to(means.mean(axis=0), means.shape))
    edge = np.zeros_like(parts[:1])
    parts = layer("context", np.concatenate([edge, parts[:-1]]), parts, np.concatenate([parts[1:], edge]))
    scores = parts @ w["out.weight"].T + w["out.bias"]
    anywhere = scores[:, 0].sum() + w["offset"][0]
    apart = anywhere - np.logaddexp(0, -scores[0, 1] - scores[-1, 1])
    firsts = word_starts(match)
    totals, peaks = np.add.reduceat(parts, firsts), np.maximum.reduceat(parts, firsts)
    words = layer("word", totals * WORD_GAIN, peaks, np.broadcast_to(parts.mean(axis=0), peaks.shape))
    return Verdict(float(anywhere), float(apart), words @ w["sound.weight"][0] + w["sound.bias"])
