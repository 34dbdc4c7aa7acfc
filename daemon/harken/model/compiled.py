"""What enrolment derives from the recordings, and the detector runs on."""

import functools
import hashlib
import math
import zipfile
import zlib
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

import harken_data
from harken.features import FRAME_RATE, Features
from harken.model.catalogue import LONGEST_COMMAND, Placement

_REVISION = 1  # raise it when enrolment or these structures change, and every model rebuilds itself
LONGEST_TEMPLATE = int(LONGEST_COMMAND * FRAME_RATE) + 20

Number = Annotated[float, Meta(ge=-1e6, le=1e6)]


@functools.cache
def recipe(features: Features) -> str:
    """Names the way in which this installation compiles a model: its code, its weights and its negatives."""
    checksum = 0
    for path in sorted(harken_data.FOLDER.glob("*.npz")):
        with zipfile.ZipFile(path) as archive:
            checksum = zlib.crc32(repr([member.CRC for member in archive.infolist()]).encode(), checksum)
    return f"{_REVISION}-{features}-{checksum:08x}"


def digest(parts: Iterable[str]) -> str:
    """A hash of what something was derived from."""
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


class Array(Struct, frozen=True):
    dtype: Literal["<f4", "<i8", "|i1"]
    shape: Annotated[tuple[Annotated[int, Meta(ge=0, lt=2**31)], ...], Meta(max_length=4)]
    data: bytes

    def __post_init__(self) -> None:
        if math.prod(self.shape) * np.dtype(self.dtype).itemsize != len(self.data):
            raise ValueError("an array's size does not fit its shape")

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Array":
        return cls(array.dtype.str, array.shape, array.tobytes())  # type: ignore[arg-type]

    def unpack(self) -> NDArray[Any]:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape).copy()


class Reference(Struct):
    """One way of saying a command: the takes that sound alike, averaged."""

    template: Array  # (frames, dimensions)
    threshold: Number  # on the DTW distance
    weights: Array  # the verifier, shaped like the template
    bias: Number
    # By chance, an hour of speech gives exp((chance - score) / spread) matches above a score.
    chance: Number
    spread: Annotated[float, Meta(ge=1e-3, le=1e3)]
    least: Number  # a score below this is not the command, however rare it is by chance
    lingers: Annotated[int, Meta(ge=0, le=2 * LONGEST_TEMPLATE)] = 0  # frames that a longer command may go on for

    def __post_init__(self) -> None:
        for array in (self.template, self.weights):
            if array.dtype != "<f4" or len(array.shape) != 2 or array.shape != self.template.shape:
                raise ValueError("a reference's arrays do not fit each other")
        if not 2 <= self.template.shape[0] <= LONGEST_TEMPLATE:
            raise ValueError("a template's length is out of range")


class Findings(Struct):
    """What enrolment tells the user about a command."""

    inner: Number  # the radii of the relative embedding
    outer: Number
    nearest: str | None  # the most similar other command
    confusable: bool
    odd_takes: dict[str, str]  # from a take's id to what is wrong with it
    in_background: dict[str, float] = {}  # from a recording's id to the first time at which it holds the command


class CompiledCommand(Struct):
    takes: str  # a hash of its takes
    inputs: str  # a hash of all that it was derived from
    sample: Array  # int8 frames of a few copies of its takes, which the other commands learn to reject
    references: Annotated[list[Reference], Meta(min_length=1, max_length=4)]
    is_short: bool
    findings: Findings

    def stands_alone(self, placement: Placement) -> bool:
        """Whether it fires only between pauses."""
        return self.is_short if placement == "auto" else placement == "alone"


class CompiledSounds(Struct):
    """All the sounds together, in the order of their labels."""

    inputs: str
    arrays: dict[str, Array]


class Compiled(Struct):
    commands: dict[str, CompiledCommand] = {}
    sounds: CompiledSounds | None = None
