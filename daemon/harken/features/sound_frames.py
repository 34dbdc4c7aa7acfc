"""What each 20 ms of a sound is like: its timbre, texture, movement and pitch. Only the two levels depend on gain."""

import numpy as np

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.features import FRAME_SAMPLES
from harken.features.mfcc import BANDS, Mfcc, cosine_basis
from harken.native.dense import multiply, pack
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, splat, store, total

ZONES = 4  # texture and movement are measured in this many groups of bands
CEPSTRA, DELTAS = 16, 7
MEMORIES = (1, 3, 9, 27)  # frames; the difference between two neighbouring smoothers is one band of modulation
RANGE = 50  # dB below the recent peak; whatever is quieter counts as silence, and so do most rooms
PEAK_DECAY = 0.25  # dB in each frame
SPAN, LAGS = 256, 128  # of the autocorrelation, in samples at half the rate
SHORTEST, SILENCE = 0.05, 5e-5  # of a usable clip: seconds, and RMS

# The columns of a frame.
PEAK, MEAN = 0, 1  # the loudest band and the mean band, in dB
TIMBRE = 2
CHANGE = TIMBRE + CEPSTRA
SHAPE = CHANGE + DELTAS  # peakiness and centroid of the spectrum
TEXTURE = SHAPE + 2  # by zone: slow flux, fast flux, ripple, lasting ripple
MOVEMENT = TEXTURE + 4 * ZONES  # by band of modulation and zone: signed, then in size
PITCH = MOVEMENT + 2 * len(MEMORIES) * ZONES  # periodicity, pitch, first zero, slow periodicity, steadiness
CLICKS = PITCH + 5  # kurtosis, and unevenness within the frame
DIMENSIONS = CLICKS + 2

_ZONE = BANDS // ZONES
_RATES = (1 - np.exp(-1 / np.array(MEMORIES))).astype(np.float32)
_TO_BANDS = pack(cosine_basis().T)
_TO_CEPSTRA = pack(cosine_basis()[:, 1 : 1 + CEPSTRA])
_F = np.float32


@kernel
def _spectra(cepstra: Floats, to_bands: Floats, to_cepstra: Floats, state: Floats, fresh: bool, out: Floats) -> None:
    bands = np.empty((len(cepstra), to_bands.shape[0] * to_bands.shape[2]), np.float32)
    multiply(cepstra, to_bands, bands)
    levels = np.empty((len(out), BANDS), np.float32)
    before, ripples, smooth, timbre, peak = state[0], state[1], state[2], state[3], state[4]
    for t in range(len(out)):
        first, second, now, row = bands[2 * t], bands[2 * t + 1], levels[t], out[t]
        start = fresh and t == 0
        loudest = first[0]
        for band in range(BANDS):
            loudest = max(loudest, first[band], second[band])
        peak[0] = loudest if start else max(loudest, peak[0] - _F(PEAK_DECAY))
        floor = peak[0] - _F(RANGE)
        top, mean, power, moment = floor, _F(0), _F(0), _F(0)
        for band in range(BANDS):
            first[band], second[band] = max(first[band], floor), max(second[band], floor)
            now[band] = (first[band] + second[band]) * _F(0.5)
            top, mean = max(top, now[band]), mean + now[band] * _F(1 / BANDS)
        for band in range(BANDS):
            share = np.exp((now[band] - top) * _F(np.log(10) / 10))
            power, moment = power + share, moment + share * _F(band)
        row[PEAK], row[MEAN] = top, mean
        row[SHAPE], row[SHAPE + 1] = top - mean + _F(10) * np.log10(power / _F(BANDS)), moment / power
        for zone in range(ZONES):
            level = slow = fast = ripple = lasting = _F(0)
            for band in range(zone * _ZONE, (zone + 1) * _ZONE):
                bump = now[band] - (now[max(band - 1, 0)] + now[min(band + 1, BANDS - 1)]) * _F(0.5)
                ripples[band] = bump if start else ripples[band] + _F(0.25) * (bump - ripples[band])
                level += now[band] * _F(1 / _ZONE)
                slow += _F(0) if start else abs(now[band] - max(before[band], floor))
                fast += abs(first[band] - second[band])
                ripple += abs(bump)
                lasting += abs(ripples[band])
                before[band] = now[band]
            for kind, value in enumerate((slow, fast, ripple, lasting)):
                row[TEXTURE + kind * ZONES + zone] = np.log(_F(0.3) + value * _F(1 / _ZONE))
            quicker = level
            for memory in range(len(_RATES)):
                n = memory * ZONES + zone
                old = level if start else max(smooth[n], floor)
                smooth[n] = old + _RATES[memory] * (level - old)
                row[MOVEMENT + n] = quicker - smooth[n]
                row[MOVEMENT + len(_RATES) * ZONES + n] = np.log(_F(0.2) + abs(quicker - smooth[n]))
                quicker = smooth[n]
    timbres = np.empty((len(out), to_cepstra.shape[0] * to_cepstra.shape[2]), np.float32)
    multiply(levels, to_cepstra, timbres)
    for t in range(len(out)):
        for n in range(CEPSTRA):
            out[t, TIMBRE + n] = timbres[t, n]
        for n in range(DELTAS):
            out[t, CHANGE + n] = _F(0) if fresh and t == 0 else timbres[t, n] - timbre[n]
            timbre[n] = timbres[t, n]


@inlined
def _correlate(low: Floats, out: Floats) -> None:
    """out[lag] = how alike the last SPAN samples are to those `lag` earlier, from -1 to 1."""
    back = np.empty(LAGS, np.float32)  # entry n is lag LAGS - n
    for n in range(0, LAGS, 4 * LANES):
        a = b = c = d = e = f = g = h = splat(0.0)  # two sets of sums, so that none waits for the last product
        for phase in range(LANES // 2):
            # From one sample to the one LANES later, three of the four loads stay the same.
            at, other = n + phase, n + phase + LANES // 2
            p, q, r = load(low, (at,)), load(low, (at + LANES,)), load(low, (at + 2 * LANES,))
            u, v, w = load(low, (other,)), load(low, (other + LANES,)), load(low, (other + 2 * LANES,))
            for k in range(0, SPAN, LANES):
                x, s = splat(low[LAGS + phase + k]), load(low, (at + k + 3 * LANES,))
                a, b, c, d = fma(x, p, a), fma(x, q, b), fma(x, r, c), fma(x, s, d)
                y, z = splat(low[LAGS + phase + LANES // 2 + k]), load(low, (other + k + 3 * LANES,))
                e, f, g, h = fma(y, u, e), fma(y, v, f), fma(y, w, g), fma(y, z, h)
                p, q, r, u, v, w = q, r, s, v, w, z
        store(back, (n,), a + e)
        store(back, (n + LANES,), b + f)
        store(back, (n + 2 * LANES,), c + g)
        store(back, (n + 3 * LANES,), d + h)
    squares = splat(0.0)
    for k in range(LAGS, LAGS + SPAN, LANES):
        squares = fma(load(low, (k,)), load(low, (k,)), squares)
    own = shifted = total(squares)
    out[0] = 1
    for lag in range(1, LAGS):
        shifted += low[LAGS - lag] ** 2 - low[LAGS + SPAN - lag] ** 2
        out[lag] = _F(2) * back[LAGS - lag] / (own + max(shifted, _F(0)) + _F(1e-9))


@kernel
def _waveforms(samples: Floats, low: Floats, carried: Floats, fresh: bool, out: Floats) -> None:
    """`low` is the recent signal at half the rate. `carried` is a sample, two differences and a pitch."""
    steps, alike = np.empty(FRAME_SAMPLES + 2, np.float32), np.empty(LAGS, np.float32)
    kept = len(low) - FRAME_SAMPLES // 2
    if fresh:
        carried[0] = samples[0]
    for t in range(len(out)):
        frame, row = samples[t * FRAME_SAMPLES : (t + 1) * FRAME_SAMPLES], out[t]
        steps[0], steps[1], steps[2] = carried[1], carried[2], frame[0] - carried[0]  # differences have no DC
        for n in range(1, FRAME_SAMPLES):
            steps[n + 2] = frame[n] - frame[n - 1]
        carried[0], carried[1], carried[2] = frame[FRAME_SAMPLES - 1], steps[FRAME_SAMPLES], steps[FRAME_SAMPLES + 1]
        for n in range(0, kept, LANES):
            store(low, (n,), load(low, (n + FRAME_SAMPLES // 2,)))
        leaky = low[kept - 1]
        for n in range(FRAME_SAMPLES // 2):
            leaky = _F(0.9) * leaky + (steps[2 * n] + steps[2 * n + 3] + _F(3) * (steps[2 * n + 1] + steps[2 * n + 2]))
            low[kept + n] = leaky
        if abs(leaky) < 1e-8:  # in digital silence it would decay into denormals, which are slow
            low[len(low) - 1] = 0
        _correlate(low, alike)
        zero = 1
        while zero < LAGS - 1 and alike[zero] > 0:
            zero += 1
        best = slow = _F(0)
        for lag in range(zero, LAGS):
            best = max(best, alike[lag])
            slow = max(slow, alike[lag]) if lag >= LAGS // 2 else slow
        lag = zero  # the first peak that is nearly the best, because a period's multiples are as good as itself
        while lag < LAGS - 1 and (alike[lag] < _F(0.85) * best or alike[lag] < alike[lag + 1]):
            lag += 1
        pitch = np.log2(_F(SAMPLE_RATE / 2 / 250) / _F(lag))  # octaves above 250 Hz
        row[PITCH], row[PITCH + 1], row[PITCH + 2], row[PITCH + 3] = best, pitch * best**2, np.log2(_F(zero)), slow
        row[PITCH + 4] = best**2 * np.exp(_F(-8) * abs(pitch - carried[3]))
        carried[3] = pitch
        fourths, energy, logs = splat(0.0), _F(0), _F(0)
        for part in range(2, FRAME_SAMPLES, FRAME_SAMPLES // 8):
            squares = splat(0.0)
            for n in range(part, part + FRAME_SAMPLES // 8, LANES):
                square = fma(load(steps, (n,)), load(steps, (n,)), splat(1e-10))
                squares, fourths = squares + square, fma(square, square, fourths)
            energy, logs = energy + total(squares), logs + np.log(total(squares))
        row[CLICKS] = np.log(total(fourths) * _F(FRAME_SAMPLES) / energy**2)
        row[CLICKS + 1] = np.log(_F(0.02) + np.log(energy / _F(8)) - logs / _F(8))


class SoundFrames:
    """Holds one stream's state. Nothing looks ahead."""

    def __init__(self, before: Floats) -> None:
        """`before` is the step of samples that leads up to the first frame."""
        self._mfcc = Mfcc()
        self._mfcc.push(before)
        self._state = np.zeros((5, BANDS), np.float32)
        self._low, self._carried = np.zeros(LAGS + SPAN, np.float32), np.zeros(4, np.float32)
        _waveforms(
            before, self._low, self._carried, True, np.empty((len(before) // FRAME_SAMPLES, DIMENSIONS), np.float32)
        )
        self._fresh = True

    def push(self, steps: Floats, cepstra: Floats | None = None) -> Floats:
        """Turn a whole number of steps into (samples / FRAME_SAMPLES, DIMENSIONS). Give their MFCCs if known."""
        if cepstra is None:
            cepstra = self._mfcc.push(steps)
        else:
            self._mfcc.skip(steps)
        out = np.empty((len(steps) // FRAME_SAMPLES, DIMENSIONS), np.float32)
        _spectra(cepstra, _TO_BANDS, _TO_CEPSTRA, self._state, self._fresh, out)
        _waveforms(steps, self._low, self._carried, False, out)
        self._fresh &= not len(out)
        return out


def loudest(samples: Floats) -> float:
    """The RMS of the loudest frame, without DC."""
    frames = samples[: len(samples) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    return float(frames.std(axis=1, dtype=np.float64).max(initial=0))


def flaw(samples: Floats) -> str | None:
    """Why a clip cannot stand for a sound, and the remedy."""
    if len(samples) < SHORTEST * SAMPLE_RATE:
        return f"is shorter than {SHORTEST:g} s: record it again, or remove it"
    if not loudest(samples) > SILENCE:
        return "is silent: check the microphone and record it again, or remove it"
    return None
