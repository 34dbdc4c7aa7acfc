"""The encoder's input: each band against the recent peak and against its own noise floor, so that gain drops out."""

import numpy as np

from harken.arrays import Floats
from harken.features.mfcc import BANDS
from harken.native.jit import kernel
from harken.native.lanes import LANES, highest, interleaved, load, maximum, minimum, splat, store

_RANGE = np.float32(60)  # dB
_PEAK_DECAY = np.float32(0.12)  # dB in each 10 ms
_FLOOR_FALL, _FLOOR_RISE = np.float32(0.15), np.float32(0.006)
_PEAK, _SEEN = BANDS, BANDS + 1
_SETTLING = 4  # the first windows of a stream are partly the zeros before it


def new_trackers() -> Floats:
    """The floor of each band, then the peak, then the number of windows seen while settling."""
    return np.zeros(BANDS + 2, np.float32)


@kernel
def contrast(bands: Floats, trackers: Floats, out: Floats) -> None:
    """Turn (windows, BANDS or more) levels in dB into (windows, BANDS, 2) values of order 1."""
    for t in range(len(bands)):
        louder = load(bands, (t, 0))
        for band in range(LANES, BANDS, LANES):
            louder = maximum(louder, load(bands, (t, band)))
        loudest = highest(louder)
        if trackers[_SEEN] < _SETTLING:
            trackers[_SEEN] += 1
            trackers[_PEAK] = loudest
            for band in range(0, BANDS, LANES):
                store(trackers, (band,), load(bands, (t, band)))
        peak = trackers[_PEAK] = max(trackers[_PEAK] - _PEAK_DECAY, loudest)
        for band in range(0, BANDS, LANES):
            level = maximum(load(bands, (t, band)), splat(peak - _RANGE))
            floor = maximum(load(trackers, (band,)), splat(peak - _RANGE))
            above = level - floor
            store(trackers, (band,), floor + minimum(above * splat(_FLOOR_RISE), above * splat(_FLOOR_FALL)))
            below_peak = (level - splat(peak)) * splat(1 / 15) + splat(2.0)
            store(out, (t, band, 0), interleaved(below_peak, above * splat(1 / 12) - splat(0.75)))
