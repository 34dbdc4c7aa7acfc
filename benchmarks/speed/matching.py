"""The DTW kernels by themselves."""

from functools import partial

import numpy as np
from dtaidistance import dtw_ndim

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.dtw.pairwise import pairwise
from harken.dtw.subsequence import Search, Templates
from harken.features import STEP_FRAMES
from harken.features.frontend import hear, parts
from harken.model import store
from speed.inputs import Inputs, Rows, cpu


def _peer(templates: list[Floats], stream: Floats) -> float:
    doubles, long = [template.astype(np.float64) for template in templates], stream.astype(np.float64)
    return cpu(lambda: [dtw_ndim.distance_fast(template, long, use_pruning=False) for template in doubles])


def cells(inputs: Inputs) -> Rows:
    """Only real cells count, not the lanes that a short template or a small group leaves empty."""
    frames = hear(inputs.speech[: 60 * SAMPLE_RATE], "encoder").frames
    rng = np.random.default_rng(0)
    for count, width in ((10, 48), (160, 48)):
        stream = np.ascontiguousarray(frames[:, :width])
        templates = [stream[at : at + rng.integers(30, 45)] for at in rng.integers(0, len(stream) - 45, count)]
        search = Search(Templates(templates, [-1.0] * count, abandon=False))
        search.push(stream)
        total = len(stream) * sum(map(len, templates)) / 1e6
        ours, theirs = total / cpu(partial(search.push, stream), 9), total / _peer(templates, stream)
        figures = f"{ours:.0f} against dtaidistance's {theirs:.0f}: {ours / theirs:.1f} times"
        yield f"Subsequence, {count} templates, {width} dimensions, million cells a second", figures
    for count in (30, 200):
        singles = [
            frames[at : at + rng.integers(30, 70), :32].copy() for at in rng.integers(0, len(frames) - 70, count)
        ]
        pairwise(singles[:2], cost="squared", threads=1)
        theirs = cpu(partial(dtw_ndim.distance_matrix_fast, [x.astype(np.float64) for x in singles], parallel=False))
        ours = cpu(partial(pairwise, singles, cost="squared", threads=1))
        yield f"All pairs of {count} sequences, 32 dimensions", f"{theirs / ours:.1f} times dtaidistance's speed"


def _push_steps(search: Search, frames: Floats) -> None:
    for step in frames.reshape(-1, STEP_FRAMES, frames.shape[1]):
        search.push(step)


def _references(inputs: Inputs, count: int) -> tuple[list[Floats], list[float]]:
    """Templates and thresholds. Enrolling 1,000 takes minutes, so those are cut from the 100's, laid end to end."""
    compiled = store.read(inputs.model(min(count, 100))).compiled
    assert compiled
    references = [reference for command in compiled.commands.by_label.values() for reference in command.references]
    templates = [r.template.unpack() for r in references]
    if count > 100:
        joined, rng = np.concatenate(templates), np.random.default_rng(0)
        templates = [joined[at : at + len(t)] for t in templates * 10 for at in [rng.integers(len(joined) - len(t))]]
        references *= 10
    return templates, [r.threshold for r in references]


def pruning(inputs: Inputs) -> Rows:
    audio = inputs.speech[: 60 * SAMPLE_RATE]
    frames = hear(audio, "encoder").frames
    for count in (10, 100, 1000):
        arrays = _references(inputs, count)
        whole, pruned = Templates(*arrays, abandon=False), Templates(*arrays, parts=parts("encoder"))
        searches = Search(whole), Search(pruned)
        slow, fast = np.median([[cpu(partial(_push_steps, s, frames), 1) for s in searches] for _ in range(5)], axis=0)
        left = searches[1].rows_done / searches[0].rows_done
        figures = f"{left:.0%} of the cells, {100 * fast / 60:.3f}% of a core: {slow / fast:.2f} times the speed"
        yield f"{count:,} commands", figures, "3 times" * (count == 1000)
    model = store.read(inputs.model(100))
    events = [harken.Detector(harken.Vocabulary(model, prune=p), sensitivity=0.95).push(audio) for p in (True, False)]
    yield (
        "Events of 100 commands, without it",
        f"{len(events[0])}, {'the same' if events[0] == events[1] else 'OTHERS'}",
    )
