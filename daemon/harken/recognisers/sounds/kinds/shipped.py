"""The shipped windows of speech, music and everyday sounds. They are points, and hold no audio."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import harken_data
from harken.arrays import Ints
from harken.recognisers.sounds.kinds.network import Network
from harken.recognisers.sounds.kinds.views import Packed, Projections, Views

PATH, NETWORK = harken_data.FOLDER / "sound_negatives.npz", harken_data.FOLDER / "sound_network.npz"
SPEECH, OTHER = 0, 1  # sources that no user enrols; the second is music and steady noise. Each higher one is a sound.
HELD_OUT_EVERY = 6  # windows: about one a second, so that each is a chance of its own


class Shipped(NamedTuple):
    points: Packed
    sources: Ints
    is_held_out: NDArray[np.bool_]  # from training, to calibrate on


@functools.cache
def views() -> Views:
    with np.load(PATH) as file, np.load(NETWORK) as weights:
        return Views(Projections(*(file[name] for name in Projections._fields)), Network(weights))


@functools.cache
def load() -> Shipped:
    with np.load(PATH) as file:
        return Shipped(file["columns"].T.copy(), file["sources"], file["is_held_out"])


def save(shipped: Shipped, projections: Projections) -> None:
    columns = shipped.points.T.copy()  # these pack better than rows
    arrays = projections._asdict()
    np.savez_compressed(PATH, columns=columns, sources=shipped.sources, is_held_out=shipped.is_held_out, **arrays)
