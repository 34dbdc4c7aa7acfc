"""The pieces from which each recogniser builds its compiled part of a model."""

import hashlib
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

if TYPE_CHECKING:
    from numpy.typing import NDArray

Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
Value = TypeVar("Value")


def digest(parts: Iterable[str]) -> str:
    """A hash of what something was derived from."""
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def renamed(by_label: dict[str, Value], old: str, new: str) -> dict[str, Value]:
    """In the order of the labels."""
    return dict(sorted((new if label == old else label, value) for label, value in by_label.items()))


class Array(Struct, frozen=True):
    dtype: Literal["<f4", "<i4", "<i8", "|i1"]
    shape: Annotated[tuple[Annotated[int, Meta(ge=0, lt=2**31)], ...], Meta(max_length=4)]
    data: bytes

    def __post_init__(self) -> None:
        if math.prod(self.shape) * int(self.dtype[-1]) != len(self.data):
            raise ValueError("an array's size does not fit its shape")

    @classmethod
    def of(cls, array: "NDArray[Any]") -> "Array":
        return cls(array.dtype.str, array.shape, array.tobytes())  # type: ignore[arg-type]

    def unpack(self) -> "NDArray[Any]":
        import numpy as np

        return np.frombuffer(self.data, self.dtype).reshape(self.shape).copy()
