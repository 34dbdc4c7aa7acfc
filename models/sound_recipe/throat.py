"""Made-up coughs. Every home has them, and the recordings that may be trained on hold none."""

import numpy as np
import scipy.fft
from numpy.random import Generator

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import gaussian, unit

_FORMANTS_HERTZ = np.array([520, 1450, 2450, 3500, 4600, 5900])  # of an open throat


def _through(samples: Floats, formants: Floats, gains: Floats, width_hertz: float) -> Floats:
    hertz = scipy.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE)[:, None]
    peaks = (gains / np.sqrt(1 + ((hertz - formants) / (width_hertz + formants / 25)) ** 4)).sum(axis=1)
    return unit(scipy.fft.irfft(scipy.fft.rfft(samples) * peaks, len(samples)))


def cough(rng: Generator) -> Floats:
    """One to three times: the glottis bursts open, air rushes out, and it often closes with a little voice."""
    formants = _FORMANTS_HERTZ * rng.uniform(0.85, 1.2) * rng.lognormal(0, 0.12, len(_FORMANTS_HERTZ))
    gains = rng.lognormal(0, 0.5, len(formants)) * (formants / 500) ** -rng.uniform(0.2, 1.3)
    pitch, parts = rng.uniform(130, 380), []
    for n in range(rng.choice([1, 2, 2, 3])):
        time = np.arange(rng.integers(12, 26) * 200) / SAMPLE_RATE
        share, cycles = time / time[-1], np.cumsum(pitch * (1 + 0.6 * gaussian(rng, len(time)) - time)) / SAMPLE_RATE
        burst = np.exp(-time / rng.uniform(0.02, 0.06))
        air = (burst + rng.uniform(0.1, 0.5) * np.exp(-share * rng.uniform(0.5, 3))) * gaussian(rng, len(time))
        closing = rng.choice([0, 0.3, 0.7]) * np.exp(-(((share - rng.uniform(0.6, 0.85)) / 0.12) ** 2))
        voice = unit(np.diff(np.floor(cycles), prepend=0)) * (closing + rng.uniform(0, 1.2) * burst)
        rush = _through(air, formants, gains, rng.uniform(80, 300)) * air.std()
        hum = _through(voice, formants * 0.8, gains * (500 / formants), 150) * voice.std()
        parts.append((rush + hum) * np.minimum(time / 0.006, 1) * np.minimum((1 - share) * 8, 1) * 0.75**n)
    return unit(np.concatenate(parts))
