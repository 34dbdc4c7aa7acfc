"""How loud, how noisy and how clipped some audio is."""

import math
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats

SILENCE = -110.0  # dBFS; below the last bit of 16-bit audio
CLIPPING = 0.002  # the share of samples at full scale above which it is worth a warning
_FRAME = 320


class Reading(NamedTuple):
    peak: float  # dBFS, of the loudest 20 ms
    noise: float  # dBFS, of the quietest tenth
    clipped: float  # the share of samples at full scale


def decibels(power: float) -> float:
    return max(SILENCE, round(10 * math.log10(power), 1)) if 0 < power < math.inf else SILENCE


def meter(samples: Floats) -> Reading:
    powers = np.sort(samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).var(axis=1)).tolist() or [0.0]
    clipped = int(np.count_nonzero(abs(samples) > 0.99)) / max(1, len(samples))
    return Reading(decibels(powers[-1]), decibels(powers[len(powers) // 10]), clipped)
