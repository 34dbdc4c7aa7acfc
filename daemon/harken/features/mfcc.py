"""Streaming MFCCs. Eight windows go through the FFT together, one in each SIMD lane."""

from typing import Any, NamedTuple

import numpy as np

from harken.arrays import Floats, Ints
from harken.audio import SAMPLE_RATE
from harken.features import FRAME_SAMPLES, STEP_SAMPLES
from harken.native.dense import aligned_zeros, multiply, pack
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, splat, store

WINDOW = 512
HOP = STEP_SAMPLES // LANES
BANDS = 40
LOWEST, HIGHEST = 80.0, 7600.0  # Hz
POWER_FLOOR = 1e-8  # about the rounding noise of 16-bit audio; it also keeps digital silence finite

# The ripple is the spectrum from 125 to 1600 Hz against its own local mean. It shows the harmonics that the bands blur.
RIPPLE_BINS = 48
_FIRST_RIPPLE_BIN, _RIPPLE_REACH_BINS = 4, 3

_HALF = WINDOW // 2
_OVERLAP = WINDOW - HOP


def mel_filters() -> Floats:
    """(BANDS, bins): unit-height triangles, evenly spaced on the HTK mel scale."""
    edges = np.geomspace(700 + LOWEST, 700 + HIGHEST, BANDS + 2) - 700
    bins = np.fft.rfftfreq(WINDOW, 1 / SAMPLE_RATE)
    return np.array([np.interp(bins, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)], np.float32)


def cosine_basis() -> Floats:
    """(BANDS, coefficients): the orthonormal DCT-II. Its transpose turns MFCCs back into band levels."""
    basis = np.cos(np.pi * np.outer(np.arange(BANDS) + 0.5, np.arange(BANDS)) / BANDS)
    return np.asarray(basis / np.linalg.norm(basis, axis=0), np.float32)


class _Plan(NamedTuple):
    window: Floats
    order: Ints  # the FFT's bit reversal
    cos: Floats
    sin: Floats
    filters: Floats
    spans: Ints  # (BANDS, 2): the bins where each filter is not zero
    basis: Floats


def _plan() -> _Plan:
    angle = 2 * np.pi * np.arange(WINDOW) / WINDOW
    bits = _HALF.bit_length() - 1
    filters = mel_filters()
    return _Plan(
        window=(0.5 - 0.5 * np.cos(angle)).astype(np.float32),
        order=np.array([int(f"{n:0{bits}b}"[::-1], 2) for n in range(_HALF)]),
        cos=np.cos(angle).astype(np.float32),
        sin=-np.sin(angle).astype(np.float32),
        filters=filters,
        spans=np.array([np.flatnonzero(row)[[0, -1]] + [0, 1] for row in filters]),
        basis=pack(cosine_basis()),
    )


_PLAN = tuple(_plan())  # numba recognises a plain tuple much faster than a named one


@kernel
def _fft(real: Floats, imaginary: Floats, cos: Floats, sin: Floats) -> None:
    """In place, radix 2, on input in bit-reversed order."""
    half = 1
    while half < _HALF:
        for k in range(half):
            c, s = splat(cos[k * _HALF // half]), splat(sin[k * _HALF // half])
            for a in range(k, _HALF, 2 * half):
                br, bi = load(real, (a + half, 0)), load(imaginary, (a + half, 0))
                tr, ti = br * c - bi * s, fma(br, s, bi * c)
                ar, ai = load(real, (a, 0)), load(imaginary, (a, 0))
                store(real, (a, 0), ar + tr)
                store(imaginary, (a, 0), ai + ti)
                store(real, (a + half, 0), ar - tr)
                store(imaginary, (a + half, 0), ai - ti)
        half *= 2


@inlined
def _ripple(power: Floats, out: Floats) -> None:
    """One row for each pair of windows."""
    for k in range(RIPPLE_BINS):
        around = splat(POWER_FLOOR)
        for near in range(-_RIPPLE_REACH_BINS, _RIPPLE_REACH_BINS + 1):
            around = around + load(power, (_FIRST_RIPPLE_BIN + k + near, 0))
        store(power, (0, 0), around * splat(1 / (2 * _RIPPLE_REACH_BINS + 1)))  # no filter reads bin 0
        for pair in range(LANES // 2):
            own = power[_FIRST_RIPPLE_BIN + k, 2 * pair] + power[_FIRST_RIPPLE_BIN + k, 2 * pair + 1]
            mean = power[0, 2 * pair] + power[0, 2 * pair + 1]
            out[pair, k] = np.float32(2) * np.sqrt(own / mean) - np.float32(1.7)  # about 0 for noise


@kernel
def _transform(
    samples: Floats, recent: Floats, work: Floats, tables: tuple[Any, ...], out: Floats, ripples: Floats
) -> None:
    window, order, cos, sin, filters, spans, basis = tables
    real, imaginary, power = work[0], work[1], work[2]
    bands = np.empty((LANES, BANDS), np.float32)
    cepstra = np.empty((LANES, basis.shape[0] * basis.shape[2]), np.float32)
    for step in range(len(samples) // STEP_SAMPLES):
        for n in range(0, _OVERLAP, LANES):
            store(recent, (n,), load(recent, (STEP_SAMPLES + n,)))
        for n in range(0, STEP_SAMPLES, LANES):
            store(recent, (_OVERLAP + n,), load(samples, (step * STEP_SAMPLES + n,)))
        # A real signal goes through an FFT of half the size, with its odd samples as the imaginary part.
        for n in range(_HALF):
            row = np.uint64(order[n])
            for lane in range(LANES):
                real[row, lane] = recent[lane * HOP + 2 * n] * window[2 * n]
                imaginary[row, lane] = recent[lane * HOP + 2 * n + 1] * window[2 * n + 1]
        _fft(real, imaginary, cos, sin)
        for k in range(1, _HALF):
            ar, ai = load(real, (k, 0)), load(imaginary, (k, 0))
            br, bi = load(real, (_HALF - k, 0)), load(imaginary, (_HALF - k, 0))
            c, s = splat(cos[k]), splat(sin[k])
            xr = ar + br + (ai + bi) * c - (br - ar) * s
            xi = ai - bi + (ai + bi) * s + (br - ar) * c
            store(power, (k, 0), fma(xr, xr, xi * xi) * splat(0.25))
        if len(ripples):
            _ripple(power, ripples[step * (LANES // 2) :])
        for band in range(BANDS):
            energy = splat(0.0)
            for k in range(spans[band, 0], spans[band, 1]):
                energy = fma(splat(filters[band, k]), load(power, (k, 0)), energy)
            store(power, (0, 0), energy)
            for lane in range(LANES):
                bands[lane, band] = np.float32(10 / np.log(10)) * np.log(max(power[0, lane], np.float32(POWER_FLOOR)))
        multiply(bands, basis, cepstra)
        for lane in range(LANES):
            for n in range(0, BANDS, LANES):
                store(out, (step * LANES + lane, n), load(cepstra, (lane, n)))


class Mfcc:
    """Row n is the window that ends at sample (n + 1) * HOP, with zeros before the stream's start."""

    def __init__(self) -> None:
        self._recent = np.zeros(_OVERLAP + STEP_SAMPLES, np.float32)
        self._work = aligned_zeros(3, _HALF, LANES)

    def push(self, steps: Floats) -> Floats:
        """Turn a whole number of steps of samples into (samples / HOP, BANDS)."""
        return self._push(steps, 0)[0]

    def push_with_ripple(self, steps: Floats) -> tuple[Floats, Floats]:
        """The same, and (frames, RIPPLE_BINS)."""
        return self._push(steps, len(steps) // FRAME_SAMPLES)

    def skip(self, steps: Floats) -> None:
        """Move past steps whose rows are not wanted."""
        self._recent[-_OVERLAP:] = steps[-_OVERLAP:]

    def _push(self, steps: Floats, ripple_rows: int) -> tuple[Floats, Floats]:
        if len(steps) % STEP_SAMPLES:
            raise ValueError(f"expected a multiple of {STEP_SAMPLES} samples, got {len(steps)}")
        out = np.empty((len(steps) // HOP, BANDS), np.float32)
        ripples = np.empty((ripple_rows, RIPPLE_BINS), np.float32)
        _transform(steps, self._recent, self._work, _PLAN, out, ripples)
        return out, ripples
