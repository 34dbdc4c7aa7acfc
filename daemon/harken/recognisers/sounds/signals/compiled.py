"""What the model file holds of a signal."""

from typing import Annotated

from msgspec import Meta, Struct

from harken.arrays import Floats
from harken.model.compiled import Array, Number

_LEVELS = 127


def packed(values: Floats) -> Array:
    """A byte for each value from 0 to 1."""
    return Array.of((values * _LEVELS).round().astype("int8"))


def unpacked(array: Array) -> Floats:
    values: Floats = array.unpack().astype("float32") / _LEVELS
    return values


class Reference(Struct):
    """One way in which a signal sounds. It depends on the signal's own clips alone."""

    frames: Array  # (2, frames, bands): strength and freshness
    warps: Annotated[int, Meta(ge=0, le=1_000)]  # the most that one of its clips needed
    chords: Array  # (chords, bands): all that the whole sound is made of
    gap_frames: Annotated[int, Meta(ge=0, le=1_000)]  # the longest pause within it
    members: list[Number]  # the likeness of its clips' copies
    others: list[Number]  # and of look-alikes, and of the best matches in the shipped audio
    tail: tuple[Number, Number, Number] | None  # of those matches, if there were enough to matter
    is_tune: bool


class Found(Struct):
    """A match in one of the user's recordings."""

    likeness: Number
    seconds: Number  # at which it starts
    heard: Array | None  # (frames, bands), if it is close enough to become a rival


class Border(Struct):
    """What a reference must keep out, given all else in the model."""

    threshold: Number  # on the likeness
    inner_radius: Number
    outer_radius: Number
    rivals: list[Array]  # (frames, bands): matches that would pass the threshold, and are something else
    same_as: dict[str, float]  # from the id of a recording that holds the signal itself to the time at which it does
    found: dict[str, list[Found]] = {}  # the best in each recording, by id, so that none is searched twice
