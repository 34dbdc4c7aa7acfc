"""The encoder's input: each band against the recent peak and against its own noise floor, so that gain drops out."""

import numpy as np

from harken.arrays import Floats
from harken.features.mfcc import BANDS
from harken.native.jit import kernel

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
        loudest = bands[t, 0]
        for band in range(BANDS):
            loudest = max(loudest, bands[t, band])
        if trackers[_SEEN] < _SETTLING:
            trackers[_SEEN] += 1
            trackers[_PEAK] = loudest
            for band in range(BANDS):
                trackers[band] = bands[t, band]
        peak = trackers[_PEAK] = max(trackers[_PEAK] - _PEAK_DECAY, loudest)
        for band in range(BANDS):
            level = max(bands[t, band], peak - _RANGE)
            floor = max(trackers[band], peak - _RANGE)
            above = level - floor
            trackers[band] = floor + above * (_FLOOR_RISE if above > 0 else _FLOOR_FALL)
            out[t, band, 0] = (level - peak) * np.float32(1 / 15) + np.float32(2)
            out[t, band, 1] = above * np.float32(1 / 12) - np.float32(0.75)
