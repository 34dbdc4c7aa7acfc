"""Random inputs for the kernels' property tests."""

import itertools

import numpy as np


def unit_frames(rng, count, width=16):
    """Neighbours are alike, as in speech."""
    walk = np.cumsum(rng.normal(size=(count + 3, width)), axis=0)
    frames = walk[3:] - walk[:-3]
    return (frames / np.linalg.norm(frames, axis=1, keepdims=True)).astype(np.float32)


def template_from(rng, frames):
    """A warped, blurred piece of the frames, with norms below 1 as an average has."""
    length = rng.integers(2, 30)
    picks = rng.integers(len(frames)) + np.cumsum(rng.uniform(0.5, 1.8, length)).astype(int)
    blur = rng.uniform(0, 0.5)
    return ((1 - blur) * frames[picks % len(frames)] + blur * unit_frames(rng, length, frames.shape[1])).astype("f4")


def cut(rng, array, multiple=1, most=20):
    """Blocks of random sizes, some of them empty."""
    edges = np.sort(rng.integers(0, len(array) // multiple + 1, rng.integers(1, most))) * multiple
    return [array[a:b] for a, b in itertools.pairwise([0, *edges, len(array)])]
