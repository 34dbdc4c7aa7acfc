"""Invented kinds of sound, since few recorded ones may be trained on.

A kind is a point in a space of rhythms, blows, breaths, calls, recorded effects and syllables. Its clips lie around it.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import scipy.fft
import soxr
from numpy.random import Generator
from scipy.ndimage import uniform_filter1d

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import equaliser, gaussian, unit

_LONGEST_SAMPLES = 3 * SAMPLE_RATE // 2
_TRAITS = 96
_SPREADS = 0.03, 0.13  # of a trait among a kind's clips, where all kinds span 1: from one door to any dog
_REPEAT_SPREAD = 0.025  # among the repeats within a clip


class Traits:
    """Values from 0 to 1, which are read in turn."""

    def __init__(self, values: Floats) -> None:
        self._values = iter(values.clip(0, 1).tolist())

    def even(self, low: float, high: float) -> float:
        return low + (high - low) * float(next(self._values))

    def ratio(self, low: float, high: float) -> float:
        return float(low * (high / low) ** self.even(0, 1))


def _time(seconds: float) -> Floats:
    return np.asarray(np.arange(max(round(seconds * SAMPLE_RATE), 64)) / SAMPLE_RATE, np.float32)


def _resonant(samples: Floats, traits: Traits) -> Floats:
    """Through a broad hump and three resonances."""
    size = scipy.fft.next_fast_len(len(samples) + 400, real=True)
    octaves = np.log2(np.linspace(20, SAMPLE_RATE / 2, size // 2 + 1, dtype=np.float32))
    centre, width = np.log2(traits.ratio(120, 6000)), traits.ratio(0.3, 2)
    gains = 1 / (1 + ((octaves - np.float32(centre)) / width) ** 2)
    for low, high in (250, 1100), (800, 2800), (2000, 6000):
        gains *= 1 + traits.ratio(0.3, 8) / (1 + ((octaves - float(np.log2(traits.ratio(low, high)))) * 8) ** 2)
    return unit(scipy.fft.irfft(scipy.fft.rfft(samples, size) * gains, size))


def _swell(time: Floats, traits: Traits) -> Floats:
    share = time / time[-1]
    rise, fall = np.minimum(share / traits.ratio(0.01, 0.7), 1), (1 - share) ** traits.ratio(0.2, 4)
    flutter = 1 + max(traits.even(-1.5, 1), 0) * np.sin(2 * np.pi * traits.ratio(4, 60) * time)
    return np.asarray(rise * fall * flutter)


def blow(rng: Generator, traits: Traits) -> Floats:
    """Something struck: modes that ring, and a burst of noise."""
    time, lowest = _time(traits.ratio(0.03, 0.8)), traits.ratio(70, 5000)
    hertz = (lowest * np.cumprod([1, *(traits.ratio(1.05, 2.2) for _ in range(5))])).astype(np.float32)[:, None]
    damping = (hertz / lowest) ** traits.even(0, 1) * 6 / time[-1]
    gains = rng.lognormal(0, 0.6, hertz.shape).astype(np.float32) * (hertz < 7800)
    ring = unit((gains * np.sin(2 * np.pi * hertz * time) * np.exp(-np.minimum(damping * time, 20))).sum(axis=0))
    burst = _resonant(gaussian(rng, len(time)), traits)[: len(time)]
    return unit(ring + traits.ratio(0.1, 10) * unit(burst * np.exp(-time / time[-1] * traits.ratio(5, 30))))


def rattle(rng: Generator, traits: Traits) -> Floats:
    """Many small blows, as of keys, gravel or paper."""
    time = _time(traits.ratio(0.15, 1.5))
    envelope, rate = _swell(time, traits), traits.ratio(8, 600)
    hits = (rng.random((2, len(time))) < rate / 2 / SAMPLE_RATE) * gaussian(rng, len(time)) ** 3 * envelope
    hits[0, 0] = 0.1
    grain, pitch = _time(traits.ratio(0.005, 0.2)), traits.ratio(500, 7000)
    hertz = np.minimum(pitch * rng.lognormal(0, traits.even(0.1, 0.6), (2, 5, 1)), 7800).astype(np.float32)
    grains = np.sin(2 * np.pi * hertz * grain).sum(axis=1) + gaussian(rng, len(grain)) * traits.ratio(0.1, 10)
    size = scipy.fft.next_fast_len(len(time) + len(grain), real=True)
    spectra = scipy.fft.rfft(hits, size) * scipy.fft.rfft(grains * np.exp(-6 * grain / grain[-1]), size)
    return unit(scipy.fft.irfft(spectra.sum(axis=0), size))


def breath(rng: Generator, traits: Traits) -> Floats:
    """A hiss, a scrape or the burst of a cough, whose colour changes as it goes."""
    time = _time(traits.ratio(0.08, 1.4))
    first, last = (_resonant(gaussian(rng, len(time)), traits)[: len(time)] for _ in range(2))
    change = time / time[-1] * traits.even(0, 1)
    return unit((first * (1 - change) + last * change) * _swell(time, traits))


def call(rng: Generator, traits: Traits) -> Floats:
    """A voice, a creak or a whistle: pulses with a melody, more or less rough and breathy."""
    time = _time(traits.ratio(0.08, 1.4))
    melody = np.interp(time, np.linspace(0, time[-1], 4), [traits.even(-1, 1) ** 3 * 0.7 for _ in range(4)])
    knots = np.linspace(0, time[-1], 2 + int(time[-1] * traits.ratio(15, 400)))
    wobble = np.interp(time, knots, gaussian(rng, len(knots))) * traits.ratio(0.004, 0.25)
    hertz = float(np.sqrt(traits.ratio(25, 2500) * traits.ratio(80, 2500))) * np.exp2(melody + wobble)
    half_phase = (np.cumsum(hertz) / SAMPLE_RATE % 1 * np.pi).astype(np.float32) + np.float32(1e-4)
    harmonics = max(int(7500 / hertz.max()), 1)
    pulses = unit(np.sin((2 * harmonics + 1) * half_phase) / np.sin(half_phase) - 1)
    air = gaussian(rng, len(time)) * traits.ratio(0.02, 2) * np.exp(traits.even(-2, 2) * (time / time[-1] - 0.5))
    return _resonant((pulses + air) * _swell(time, traits), traits)


def _played(effect: Floats) -> Callable[[Generator, Traits], Floats]:
    def play(rng: Generator, traits: Traits) -> Floats:
        samples = soxr.resample(effect, SAMPLE_RATE * traits.ratio(0.5, 2), SAMPLE_RATE, quality="LQ")
        samples = samples[:_LONGEST_SAMPLES]
        size = scipy.fft.next_fast_len(len(samples), real=True)
        return unit(scipy.fft.irfft(scipy.fft.rfft(samples, size) * equaliser(rng, size // 2 + 1, 2), size))

    return play


def _uttered(syllable: Floats) -> Callable[[Generator, Traits], Floats]:
    """A real voice from a throat of another size, more or less whispered, rough and strained: a yelp or a laugh."""

    def utter(rng: Generator, traits: Traits) -> Floats:
        voice = unit(soxr.resample(syllable, SAMPLE_RATE * traits.ratio(0.7, 2.4), SAMPLE_RATE, quality="LQ"))
        time = _time(len(voice) / SAMPLE_RATE)
        size = scipy.fft.next_fast_len(len(voice), real=True)
        formants = uniform_filter1d(abs(scipy.fft.rfft(voice, size)), size // 50) ** traits.even(0.4, 1)
        air = unit(scipy.fft.irfft(formants * scipy.fft.rfft(gaussian(rng, size)), size)[: len(voice)])
        voicing = 1 / (1 + np.exp(traits.even(-6, 3) + traits.even(-8, 8) * (time / time[-1] - 0.5)))
        rough = np.interp(time, np.linspace(0, time[-1], 60), gaussian(rng, 60)) * traits.ratio(0.03, 1)
        mixed = unit((voice * voicing * (1 + rough) + air * (1 - voicing)) * _swell(time, traits))
        return unit(np.tanh(np.diff(mixed, prepend=0) * traits.ratio(0.05, 3) + mixed * traits.ratio(0.05, 0.7)))

    return utter


def clips_of_a_kind(rng: Generator, effects: Sequence[Floats], syllables: Sequence[Floats]) -> Iterator[Floats]:
    """Endless. An event has one part or two, such as a latch and a thud, and may be repeated."""
    makers = [blow, blow, rattle, breath, call, call, *(_played(effects[n]) for n in rng.choice(len(effects), 4))]
    makers += [_uttered(syllables[n]) for n in rng.choice(len(syllables), 3)]
    parts = [makers[n] for n in rng.choice(len(makers), rng.choice([1, 1, 2]))]
    centre, spread = rng.random((len(parts) + 1, _TRAITS)), rng.uniform(*_SPREADS)
    repeats = rng.choice([0, 0, 0.7, 3])
    while True:
        own = centre + rng.normal(0, spread, centre.shape)
        rhythm, out = Traits(own[-1]), np.zeros(2 * _LONGEST_SAMPLES, np.float32)
        gap, lag, balance = rhythm.ratio(0.09, 0.6), rhythm.ratio(0.02, 0.35), rhythm.ratio(0.3, 3)
        unevenness, at, end = rhythm.ratio(0.03, 0.5), 0.0, 0
        for _ in range(1 + rng.poisson(repeats)):
            gain = rng.lognormal(0, 0.3)
            for n, make in enumerate(parts):
                part = make(rng, Traits(own[n] + rng.normal(0, _REPEAT_SPREAD, _TRAITS)))
                first = round((at + n * lag) * SAMPLE_RATE)
                place = out[first:][: len(part)]
                place += (part * (gain * balance**n / (abs(part).max() + 1e-9)))[: len(place)]
                end = max(end, first + len(place))
            at += max(gap, 0.5 * (end / SAMPLE_RATE - at)) * rng.lognormal(0, unevenness)
            if at * SAMPLE_RATE > _LONGEST_SAMPLES:
                break
        yield out[:end]
