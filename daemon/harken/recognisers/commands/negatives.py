"""The shipped frames of speech and noise in which no command is given, and how frames are stored."""

import functools

import numpy as np
from numpy.typing import NDArray

import harken_data
from harken.arrays import Floats
from harken.features import Features

_SCALE = 40  # steps of a stored value. Rounding adds 0.4% to a frame's energy; more steps only make larger files.
STORED_STEP = 1 / _SCALE


@functools.lru_cache(1)
def shipped(features: Features) -> NDArray[np.int8]:
    with np.load(harken_data.FOLDER / f"negatives-{features}.npz") as file:
        return np.asarray(file["frames"], np.int8)


def shrunk(frames: Floats) -> NDArray[np.int8]:
    return np.asarray(np.rint(frames * _SCALE), np.int8)


def restored(small: NDArray[np.int8]) -> Floats:
    return small * np.float32(STORED_STEP)
