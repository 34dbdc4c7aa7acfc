"""Streaming MFCCs. Eight windows go through the FFT together, one in each SIMD lane."""

from typing import Any

import numpy as np

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.features import FRAME_SAMPLES, STEP_SAMPLES
from harken.native.dense import COLUMNS, multiply, pack
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, columns, fma, load, maximum, padded, root, splat, store
from harken.native.records import Record, Scratch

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


# The kernels hold these as constants.
_ANGLES = 2 * np.pi * np.arange(WINDOW) / WINDOW
_HANN = (0.5 - 0.5 * np.cos(_ANGLES)).astype(np.float32)
_COS, _SIN = np.cos(_ANGLES).astype(np.float32), -np.sin(_ANGLES).astype(np.float32)
_BIT_REVERSED = np.array([int(f"{n:0{_HALF.bit_length() - 1}b}"[::-1], 2) for n in range(_HALF)], np.uint8)
_FILTERS = mel_filters()
_SPANS = np.array([np.flatnonzero(row)[[0, -1]] + [0, 1] for row in _FILTERS], np.uint16)  # where each is not zero

_SCRATCH = Scratch(
    recent=(_OVERLAP + STEP_SAMPLES,),
    spectrum=(_HALF, 2, LANES),
    power=(_HALF, LANES),
    around=(RIPPLE_BINS, LANES),
    energies=(BANDS, LANES),
    bands=(LANES, BANDS),
    cepstra=(LANES, padded(BANDS, COLUMNS)),
    basis=pack(cosine_basis()),
)


@inlined
def _turn(n: int) -> tuple[Any, Any]:
    return splat(_COS[np.uint64(n)]), splat(_SIN[np.uint64(n)])


@inlined
def _get(spectrum: Floats, n: int) -> tuple[Any, Any]:
    return load(spectrum, (n, 0, 0)), load(spectrum, (n, 1, 0))


@inlined
def _put(spectrum: Floats, n: int, value: tuple[Any, Any]) -> None:
    store(spectrum, (n, 0, 0), value[0])
    store(spectrum, (n, 1, 0), value[1])


@inlined
def _butterfly(a: tuple[Any, Any], b: tuple[Any, Any], turn: tuple[Any, Any]) -> tuple[Any, Any]:
    """a + b * turn and a - b * turn, each a pair of real and imaginary lanes."""
    real, imaginary = b[0] * turn[0] - b[1] * turn[1], fma(b[0], turn[1], b[1] * turn[0])
    return (a[0] + real, a[1] + imaginary), (a[0] - real, a[1] - imaginary)


@inlined
def _fft(spectrum: Floats) -> None:
    """In place, on input in bit-reversed order. Each pass over it does two stages of radix 2."""
    apart, angle = 1, _HALF // 2
    while angle:
        for k in range(apart):
            first, even, odd = _turn(2 * k * angle), _turn(k * angle), _turn((k + apart) * angle)
            for group in range(angle // 2):
                n = k + 4 * apart * group
                a, b = _butterfly(_get(spectrum, n), _get(spectrum, n + apart), first)
                c, d = _butterfly(_get(spectrum, n + 2 * apart), _get(spectrum, n + 3 * apart), first)
                (a, c), (b, d) = _butterfly(a, c, even), _butterfly(b, d, odd)
                _put(spectrum, n, a)
                _put(spectrum, n + apart, b)
                _put(spectrum, n + 2 * apart, c)
                _put(spectrum, n + 3 * apart, d)
        apart, angle = 4 * apart, angle // 4


@inlined
def _ripple(power: Floats, around: Floats, out: Floats) -> None:
    """One row for each pair of windows."""
    for k in range(RIPPLE_BINS):
        near = splat(POWER_FLOOR)
        for offset in range(-_RIPPLE_REACH_BINS, _RIPPLE_REACH_BINS + 1):
            near = near + load(power, (_FIRST_RIPPLE_BIN + k + offset, 0))
        store(around, (k, 0), near * splat(1 / (2 * _RIPPLE_REACH_BINS + 1)))
    for k in range(0, RIPPLE_BINS, LANES):
        own, mean = columns(power, (_FIRST_RIPPLE_BIN + k, 0), LANES), columns(around, (k, 0), LANES)
        for pair in range(LANES // 2):
            ratio = (own[2 * pair] + own[2 * pair + 1]) / (mean[2 * pair] + mean[2 * pair + 1])
            store(out, (pair, k), splat(2.0) * root(ratio) - splat(1.7))  # about 0 for noise


@kernel
def _transform(samples: Floats, overlap: Floats, scratch: Record, out: Floats, ripples: Floats) -> None:
    space = scratch[0]
    recent, spectrum, power, energies = space.recent[:], space.spectrum[:], space.power[:], space.energies[:]
    bands, cepstra = space.bands[:], space.cepstra[:]
    for step in range(len(samples) // STEP_SAMPLES):
        for n in range(0, STEP_SAMPLES, LANES):
            store(recent, (_OVERLAP + n,), load(samples, (step * STEP_SAMPLES + n,)))
        for n in range(0, _OVERLAP, LANES):
            store(recent, (n,), load(overlap, (n,)))
            store(overlap, (n,), load(recent, (STEP_SAMPLES + n,)))
        # A real signal goes through an FFT of half the size, with its odd samples as the imaginary part.
        for n in range(0, WINDOW, LANES):
            for offset, windows in enumerate(columns(recent, (n,), HOP)):
                store(spectrum, (_BIT_REVERSED[(n + offset) // 2], offset % 2, 0), windows * splat(_HANN[n + offset]))
        _fft(spectrum)
        for k in range(1, _HALF):
            (ar, ai), (br, bi), (c, s) = _get(spectrum, k), _get(spectrum, _HALF - k), _turn(k)
            xr = ar + br + (ai + bi) * c - (br - ar) * s
            xi = ai - bi + (ai + bi) * s + (br - ar) * c
            store(power, (k, 0), fma(xr, xr, xi * xi) * splat(0.25))
        if len(ripples):
            _ripple(power, space.around[:], ripples[step * (LANES // 2) :])
        for band in range(BANDS):
            energy = splat(0.0)
            for k in range(np.uint64(_SPANS[band, 0]), np.uint64(_SPANS[band, 1])):
                energy = fma(splat(_FILTERS[band, k]), load(power, (k, 0)), energy)
            store(energies, (band, 0), maximum(energy, splat(POWER_FLOOR)))
        for band in range(BANDS):
            for lane in range(LANES):
                bands[lane, band] = np.float32(10 / np.log(10)) * np.log(energies[band, lane])
        multiply(bands, space.basis[:], cepstra)
        for lane in range(LANES):
            for n in range(0, BANDS, LANES):
                store(out, (step * LANES + lane, n), load(cepstra, (lane, n)))


class Mfcc:
    """Row n is the window that ends at sample (n + 1) * HOP, with zeros before the stream's start."""

    def __init__(self) -> None:
        self._overlap = np.zeros(_OVERLAP, np.float32)  # the samples that the next windows reach back to

    def push(self, steps: Floats) -> Floats:
        """Turn a whole number of steps of samples into (samples / HOP, BANDS)."""
        return self._push(steps, 0)[0]

    def push_with_ripple(self, steps: Floats) -> tuple[Floats, Floats]:
        """The same, and (frames, RIPPLE_BINS)."""
        return self._push(steps, len(steps) // FRAME_SAMPLES)

    def skip(self, steps: Floats) -> None:
        """Move past steps whose rows are not wanted."""
        self._overlap[:] = steps[-_OVERLAP:]

    def _push(self, steps: Floats, ripple_rows: int) -> tuple[Floats, Floats]:
        if len(steps) % STEP_SAMPLES:
            raise ValueError(f"expected a multiple of {STEP_SAMPLES} samples, got {len(steps)}")
        out = np.empty((len(steps) // HOP, BANDS), np.float32)
        ripples = np.empty((ripple_rows, RIPPLE_BINS), np.float32)
        _transform(steps, self._overlap, _SCRATCH.record, out, ripples)
        return out, ripples
