"""A small causal network from MFCCs to frames that depend little on speaker, microphone, room or noise.

`models/README.md` describes it, and `models/recipe/student.py` is its twin in torch.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.features import STEP_FRAMES
from harken.features.contrast import contrast, new_trackers
from harken.features.mfcc import BANDS, cosine_basis
from harken.features.outputs import LATENESS, SAID_DIMENSIONS, VOICE_DIMENSIONS, Cue
from harken.native import bytewise
from harken.native.dense import COLUMNS, multiply, pack
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, maximum, of_width, splat, store, total
from harken.native.records import Record, Scratch, record

VOICE_SHARE = 0.35  # of a frame's squared length, at most
_VOICE_DOUBT = 0.15  # the shape is small where the network is unsure of it, and this keeps it small
_DIMENSIONS, _CUES = SAID_DIMENSIONS + VOICE_DIMENSIONS, len(Cue)

_WINDOWS = 2 * STEP_FRAMES
_PATCH_WINDOWS, _PATCH_BANDS, _PATCH_STRIDE, _PATCHES = 4, 8, 4, 9
_KEPT_WINDOWS = _PATCH_WINDOWS - 2  # that the next step's patches reach back to
_WIDE = 32  # channels at a time
_load_wide, _splat_wide = of_width(_WIDE)


class Tables(NamedTuple):
    """Any number of encoders can share them."""

    weights: Record
    scratch: Scratch


def tables(weights: Mapping[str, Any]) -> Tables:
    """Lay the arrays of a weights file out for the kernel."""

    def floats(name: str) -> Floats:
        return np.array(weights[name], np.float32)

    def of_blocks(name: str) -> tuple[Any, Floats]:
        panels, scales = zip(*map(bytewise.pack, weights[name], floats(f"{name}_bias")), strict=True)
        return np.array(panels), np.array(scales)

    merge, merge_scales = bytewise.pack(floats("merge"), floats("merge_bias"))
    (up, up_scales), (down, down_scales) = of_blocks("up"), of_blocks("down")
    laid_out = record(
        to_bands=pack(cosine_basis().T),
        **{name: pack(floats(name)) for name in ("patch", "ripple", "head")},
        **{name: floats(name) for name in ("patch_bias", "ripple_bias", "head_bias", "taps")},
        dilations=np.array(weights["dilations"]),
        merge=merge,
        merge_scales=merge_scales,
        up=up,
        up_scales=up_scales,
        down=down,
        down_scales=down_scales,
    )
    return Tables(laid_out, _scratch(laid_out[0]))


def _new_state(weights: Any) -> Record:
    """What a stream remembers."""
    blocks, taps, channels = weights["taps"].shape
    return record(
        trackers=new_trackers(),
        contrasts=(_KEPT_WINDOWS + _WINDOWS, BANDS, 2),
        rings=(blocks, STEP_FRAMES + (taps - 1) * weights["dilations"].max(), channels),
    )


def _scratch(weights: Any) -> Scratch:
    channels, inner = weights["taps"].shape[-1], weights["up_scales"].shape[-1]
    in_patch, in_ripple = len(weights["patch_bias"]), len(weights["ripple_bias"])
    found = in_ripple + _PATCHES * in_patch
    return Scratch(
        bands=(_WINDOWS, len(weights["to_bands"]) * COLUMNS),
        patches=(STEP_FRAMES * _PATCHES, weights["patch"].shape[1]),
        in_patches=(STEP_FRAMES * _PATCHES, in_patch),
        found=(STEP_FRAMES, found),
        hidden=(STEP_FRAMES, channels),
        mixed=(STEP_FRAMES, channels),
        inner=(STEP_FRAMES, inner),
        outputs=(STEP_FRAMES, len(weights["head"]) * COLUMNS),
        rounded=bytewise.scratch(max(inner, found)),
    )


@inlined
def _add_bias(x: Floats, bias: Floats, least: float) -> None:
    for row in range(len(x)):
        for c in range(0, len(bias), LANES):
            store(x, (row, c), maximum(load(x, (row, c)) + load(bias, (c,)), splat(least)))


@inlined
def _normalise(x: Floats, first: int, stop: int, squared: float, doubt: float, out: Floats) -> None:
    """Scale these columns of each row to a squared length; less, if theirs is not far above `doubt`."""
    for row in range(len(x)):
        squares = splat(0.0)
        for c in range(first, stop, LANES):
            squares = fma(load(x, (row, c)), load(x, (row, c)), squares)
        scale = splat(np.sqrt(squared / (total(squares) + doubt)))
        for c in range(first, stop, LANES):
            store(out, (row, c), load(x, (row, c)) * scale)


@inlined
def _embed(cepstra: Floats, ripples: Floats, weights: Any, state: Any, space: Any) -> None:
    """One step to its first hidden frames: a small layer over each patch of bands, one over the ripple, and a merge."""
    contrasts, patches, in_patches, found = state.contrasts[:], space.patches[:], space.in_patches[:], space.found[:]
    multiply(cepstra, weights.to_bands[:], space.bands[:])
    for window in range(_KEPT_WINDOWS):
        for band in range(0, BANDS, LANES // 2):
            store(contrasts, (window, band, 0), load(contrasts, (_WINDOWS + window, band, 0)))
    contrast(space.bands[:], state.trackers[:], contrasts[_KEPT_WINDOWS:])
    for frame in range(STEP_FRAMES):
        for place in range(_PATCHES):
            for window in range(_PATCH_WINDOWS):
                for band in range(0, _PATCH_BANDS, LANES // 2):
                    values = load(contrasts, (2 * frame + window, _PATCH_STRIDE * place + band, 0))
                    store(patches, (frame * _PATCHES + place, 2 * (_PATCH_BANDS * window + band)), values)
    multiply(patches, weights.patch[:], in_patches)
    _add_bias(in_patches, weights.patch_bias[:], 0.0)
    multiply(ripples, weights.ripple[:], found)
    _add_bias(found, weights.ripple_bias[:], 0.0)
    for frame in range(STEP_FRAMES):
        for c in range(0, _PATCHES * in_patches.shape[1], LANES):  # on through the rows of the frame's patches
            store(found, (frame, len(weights.ripple_bias) + c), load(in_patches, (frame * _PATCHES, c)))
    bytewise.apply(found, weights.merge[:], weights.merge_scales[:], -np.inf, space.rounded[:], space.hidden[:])


@inlined
def _filter(x: Floats, taps: Floats, dilation: int, ring: Floats, now: int, out: Floats) -> None:
    """Remember one step's frames, and filter each channel over time. It uses as little of the ring as it can, since
    the weights alone all but fill the processor's cache."""
    size = STEP_FRAMES + (len(taps) - 1) * dilation
    first = now % size
    for row in range(STEP_FRAMES):
        newest = first + row - size * (first + row >= size)
        for c in range(0, x.shape[1], _WIDE):
            store(ring, (newest, c), _load_wide(x, (row, c)))
            filtered = _splat_wide(0.0)
            for tap in range(len(taps)):
                then = newest - (len(taps) - 1 - tap) * dilation
                filtered = fma(_load_wide(ring, (then + size * (then < 0), c)), _load_wide(taps, (tap, c)), filtered)
            store(out, (row, c), filtered)


@kernel
def _encode(
    cepstra: Floats,
    ripples: Floats,
    shared: Record,
    own: Record,
    scratch: Record,
    now: int,
    frames: Floats,
    cues: Floats,
) -> None:
    weights, state, space = shared[0], own[0], scratch[0]
    hidden, mixed, inner, outputs = space.hidden[:], space.mixed[:], space.inner[:], space.outputs[:]
    channels, rounded = hidden.shape[1], space.rounded[:]
    for first in range(0, len(frames), STEP_FRAMES):
        step = slice(first, first + STEP_FRAMES)
        _embed(cepstra[2 * first : 2 * first + _WINDOWS], ripples[step], weights, state, space)
        for block in range(len(weights.up)):
            _filter(hidden, weights.taps[block], weights.dilations[block], state.rings[block], now + first, mixed)
            _normalise(mixed, 0, channels, float(channels), 1e-5 * channels, mixed)
            bytewise.apply(mixed, weights.up[block], weights.up_scales[block], 0.0, rounded, inner)
            bytewise.apply(inner, weights.down[block], weights.down_scales[block], -np.inf, rounded, mixed)
            for row in range(STEP_FRAMES):
                for c in range(0, channels, _WIDE):
                    store(hidden, (row, c), _load_wide(hidden, (row, c)) + _load_wide(mixed, (row, c)))
        _normalise(hidden, 0, channels, float(channels), 1e-5 * channels, hidden)
        multiply(hidden, weights.head[:], outputs)
        _add_bias(outputs, weights.head_bias[:], -np.inf)
        _normalise(outputs, 0, SAID_DIMENSIONS, 1 - VOICE_SHARE, 1e-5, frames[step])
        _normalise(outputs, SAID_DIMENSIONS, _DIMENSIONS, VOICE_SHARE, _VOICE_DOUBT, frames[step])
        for row in range(STEP_FRAMES):
            for cue in range(_CUES):
                cues[first + row, cue] = outputs[row, _DIMENSIONS + cue]


class Encoder:
    """Holds one stream's state."""

    dimensions, lateness = _DIMENSIONS, LATENESS

    def __init__(self, tables: Tables) -> None:
        self._weights, self._scratch = tables
        self._state = _new_state(self._weights[0])
        self._now = 0

    def push(self, cepstra: Floats, ripples: Floats) -> tuple[Floats, Floats]:
        """Turn whole steps into (frames, dimensions) and (frames, len(Cue))."""
        count = len(ripples)
        frames, cues = np.empty((count, _DIMENSIONS), np.float32), np.empty((count, _CUES), np.float32)
        _encode(cepstra, ripples, self._weights, self._state, self._scratch.record, self._now, frames, cues)
        self._now += count
        return frames, cues
