"""A small causal network from MFCCs to frames that depend little on speaker, microphone, room or noise.

`models/README.md` describes it, and `models/recipe/student.py` is its twin in torch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harken.arrays import Floats
from harken.features import STEP_FRAMES
from harken.features.contrast import contrast, new_trackers
from harken.features.mfcc import BANDS, cosine_basis
from harken.features.outputs import LATENESS, SAID_DIMENSIONS, VOICE_DIMENSIONS, Cue
from harken.native import bytewise
from harken.native.dense import COLUMNS, aligned_zeros, multiply, pack
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, maximum, splat, store, total

VOICE_SHARE = 0.35  # of a frame's squared length, at most
_VOICE_DOUBT = 0.15  # the shape is small where the network is unsure of it, and this keeps it small
_DIMENSIONS, _CUES = SAID_DIMENSIONS + VOICE_DIMENSIONS, len(Cue)

_WINDOWS = 2 * STEP_FRAMES
_PATCH_WINDOWS, _PATCH_BANDS, _PATCH_STRIDE, _PATCHES = 4, 8, 4, 9
_KEPT_WINDOWS = _PATCH_WINDOWS - 2  # that the next step's patches reach back to
_RING_FRAMES = 32  # of each block's input that are remembered: a power of two, above any filter's reach

Tables = tuple[Any, ...]


def tables(weights: Mapping[str, Any]) -> Tables:
    """Lay the arrays of a weights file out for the kernel. Any number of encoders can share the result."""

    def floats(name: str) -> Floats:
        return np.array(weights[name], np.float32)

    def of_blocks(name: str) -> tuple[Any, Floats]:
        panels, scales = zip(*map(bytewise.pack, floats(name), floats(f"{name}_bias")), strict=True)
        stacked = aligned_zeros(len(panels), *panels[0].shape).view(np.int32)
        stacked[:] = panels
        return stacked, np.array(scales)

    front = pack(cosine_basis().T), pack(floats("patch")), floats("patch_bias"), pack(floats("ripple"))
    return (
        (*front, floats("ripple_bias"), *bytewise.pack(floats("merge"), floats("merge_bias"))),
        (floats("taps"), np.array(weights["dilations"]), *of_blocks("up"), *of_blocks("down")),
        (pack(floats("head")), floats("head_bias")),
    )


@inlined
def _add_bias(x: Floats, bias: Floats, least: float) -> None:
    for row in range(len(x)):
        for c in range(0, len(bias), LANES):
            store(x, (row, c), maximum(load(x, (row, c)) + load(bias, (c,)), splat(least)))


@kernel
def _normalise(x: Floats, first: int, stop: int, squared: float, doubt: float, out: Floats) -> None:
    """Scale these columns of each row to a squared length; less, if theirs is not far above `doubt`."""
    for row in range(len(x)):
        squares = splat(0.0)
        for c in range(first, stop, LANES):
            squares = fma(load(x, (row, c)), load(x, (row, c)), squares)
        scale = splat(np.sqrt(squared / (total(squares) + doubt)))
        for c in range(first, stop, LANES):
            store(out, (row, c), load(x, (row, c)) * scale)


@kernel
def _embed(cepstra: Floats, ripples: Floats, weights: Tables, state: Tables, work: Tables, x: Floats) -> None:
    """One step to its first hidden frames: a small layer over each patch of bands, one over the ripple, and a merge."""
    to_bands, patch, patch_bias, ripple, ripple_bias, merge, merge_scales = weights
    trackers, contrasts = state
    bands = np.empty((_WINDOWS, len(to_bands) * COLUMNS), np.float32)
    multiply(cepstra, to_bands, bands)
    rows = contrasts.reshape(len(contrasts), 2 * BANDS)
    for window in range(_KEPT_WINDOWS):
        for c in range(0, 2 * BANDS, LANES):
            store(rows, (window, c), load(rows, (_WINDOWS + window, c)))
    contrast(bands, trackers, contrasts[_KEPT_WINDOWS:])
    patches = np.empty((STEP_FRAMES * _PATCHES, patch.shape[1]), np.float32)
    for frame in range(STEP_FRAMES):
        for place in range(_PATCHES):
            for window in range(_PATCH_WINDOWS):
                for c in range(0, 2 * _PATCH_BANDS, LANES):
                    values = load(rows, (2 * frame + window, 2 * _PATCH_STRIDE * place + c))
                    store(patches, (frame * _PATCHES + place, 2 * _PATCH_BANDS * window + c), values)
    in_patches = np.empty((len(patches), len(patch_bias)), np.float32)
    multiply(patches, patch, in_patches)
    _add_bias(in_patches, patch_bias, 0.0)
    width = _PATCHES * len(patch_bias)
    found = np.empty((STEP_FRAMES, len(ripple_bias) + width), np.float32)
    multiply(ripples, ripple, found)
    _add_bias(found, ripple_bias, 0.0)
    by_frame = in_patches.reshape(STEP_FRAMES, width)
    for frame in range(STEP_FRAMES):
        for c in range(0, width, LANES):
            store(found, (frame, len(ripple_bias) + c), load(by_frame, (frame, c)))
    bytewise.apply(found, merge, merge_scales, -np.inf, work, x)


@inlined
def _filter(x: Floats, taps: Floats, dilation: int, ring: Floats, now: int, out: Floats) -> None:
    """Remember one step's frames, and filter each channel over time."""
    for row in range(STEP_FRAMES):
        for c in range(0, x.shape[1], LANES):
            store(ring, ((now + row) % _RING_FRAMES, c), load(x, (row, c)))
            store(out, (row, c), splat(0.0))
        for tap in range(len(taps)):
            then = (now + row - (len(taps) - 1 - tap) * dilation) % _RING_FRAMES
            for c in range(0, x.shape[1], LANES):
                store(out, (row, c), fma(load(ring, (then, c)), load(taps, (tap, c)), load(out, (row, c))))


@kernel
def _encode(
    cepstra: Floats, ripples: Floats, weights: Tables, state: Tables, now: int, frames: Floats, cues: Floats
) -> None:
    front, (taps, dilations, up, up_scales, down, down_scales), (head, head_bias) = weights
    front_state, work, rings, x, mixed, hidden, outputs = state
    channels, width = x.shape[1], frames.shape[1]
    zero = width - width  # not a literal, for which numba would compile `_normalise` again
    for first in range(0, len(frames), STEP_FRAMES):
        step = slice(first, first + STEP_FRAMES)
        _embed(cepstra[2 * first : 2 * first + _WINDOWS], ripples[step], front, front_state, work, x)
        for block in range(len(up)):
            _filter(x, taps[block], dilations[block], rings[block], now + first, mixed)
            _normalise(mixed, zero, channels, float(channels), 1e-5 * channels, mixed)
            bytewise.apply(mixed, up[block], up_scales[block], 0.0, work, hidden)
            bytewise.apply(hidden, down[block], down_scales[block], -np.inf, work, mixed)
            for row in range(STEP_FRAMES):
                for c in range(0, channels, LANES):
                    store(x, (row, c), load(x, (row, c)) + load(mixed, (row, c)))
        _normalise(x, zero, channels, float(channels), 1e-5 * channels, x)
        multiply(x, head, outputs)
        _add_bias(outputs, head_bias, -np.inf)
        _normalise(outputs, zero, width - VOICE_DIMENSIONS, 1 - VOICE_SHARE, 1e-5, frames[step])
        _normalise(outputs, width - VOICE_DIMENSIONS, width, VOICE_SHARE, _VOICE_DOUBT, frames[step])
        for row in range(STEP_FRAMES):
            for cue in range(_CUES):
                cues[first + row, cue] = outputs[row, width + cue]


class Encoder:
    """Holds one stream's state."""

    dimensions, lateness = _DIMENSIONS, LATENESS

    def __init__(self, weights: Tables) -> None:
        self._weights = weights
        (*_, merge, _), (taps, _, _, up_scales, _, _), (head, _) = weights
        (blocks, _, channels), hidden = taps.shape, up_scales.shape[-1]
        self._state = (
            (new_trackers(), np.zeros((_KEPT_WINDOWS + _WINDOWS, BANDS, 2), np.float32)),
            bytewise.scratch(max(hidden, merge.itemsize * merge.shape[1])),
            aligned_zeros(blocks, _RING_FRAMES, channels),
            *(aligned_zeros(STEP_FRAMES, n) for n in (channels, channels, hidden, len(head) * COLUMNS)),
        )
        self._now = 0

    def push(self, cepstra: Floats, ripples: Floats) -> tuple[Floats, Floats]:
        """Turn whole steps into (frames, dimensions) and (frames, len(Cue))."""
        count = len(ripples)
        frames, cues = np.empty((count, _DIMENSIONS), np.float32), np.empty((count, _CUES), np.float32)
        _encode(cepstra, ripples, self._weights, self._state, self._now, frames, cues)
        self._now += count
        return frames, cues
