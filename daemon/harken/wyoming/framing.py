"""From a connection's bytes to Wyoming events: a line of JSON, and then as much data and payload as it announces.

The library's reader has no limits, and its three awaits for each 10 ms of audio cost more than listening to that does.
"""

import re
from typing import Any, NamedTuple, TypeVar

import msgspec
from wyoming.audio import AudioChunk
from wyoming.event import Event

from harken.errors import HarkenError

LONGEST_HEADER = 1 << 16  # bytes
LONGEST_PART = 1 << 18  # bytes of an event's data or payload: 8 s of Home Assistant's audio

_STEADY_CHUNKS = 8  # of one size, after which the next are expected to have it too
_TIMESTAMP = re.compile(rb'(?<="timestamp":) ?\d+\}\Z')
_FOREIGN = "that is not a Wyoming event: connect with Home Assistant's Wyoming integration"


class _Header(msgspec.Struct):
    type: str
    data: dict[str, Any] | None = None
    data_length: int | None = None
    payload_length: int | None = None


Decoded = TypeVar("Decoded")
_HEADER, _DATA = msgspec.json.Decoder(_Header), msgspec.json.Decoder(dict[str, Any])


class _Shape(NamedTuple):
    """Of an event: where its parts lie in its bytes."""

    header: _Header
    data_start: int
    payload_start: int
    size: int


class Framer:
    """A stream's chunks of audio differ only in their timestamps and samples, so several are taken as one event."""

    def __init__(self) -> None:
        self.unread = bytearray()
        self._shape = _Shape(_Header(""), 0, 0, 0)  # of the last event
        self._lead = b""  # if that was a chunk: its bytes up to the value of its timestamp
        self._repeats = 0  # how many chunks in a row had that lead, after the first

    def next(self, wanted_bytes: int) -> Event | None:
        """Take an event off `unread`, if it holds a whole one. Raises HarkenError if it never can.

        Chunks like the last are joined, until they hold `wanted_bytes` of audio. The event has the last one's data.
        """
        if count := self._count_alike(wanted_bytes):
            self._repeats += count
            return self._take(count)
        if not (shape := _shape(self.unread)) or len(self.unread) < shape.size:
            return None
        is_audio = shape.header.payload_length and AudioChunk.is_type(shape.header.type)
        self._lead = _TIMESTAMP.sub(b"", self.unread[: shape.payload_start]) if is_audio else b""
        self._shape, self._repeats = shape, 0
        return self._take(1)

    def spare_bytes(self, wanted_bytes: int) -> int:
        """How many are expected before the chunk that completes `wanted_bytes` of audio, or 0 if that is unknown."""
        if self.unread or self._repeats < _STEADY_CHUNKS:
            return 0
        return (self._chunks_for(wanted_bytes) - 1) * self._shape.size

    def _chunks_for(self, wanted_bytes: int) -> int:
        return max(1, -(-wanted_bytes // (self._shape.size - self._shape.payload_start)))

    def _count_alike(self, wanted_bytes: int) -> int:
        """The whole chunks with the last one's lead, at the start of `unread`."""
        if not self._lead:
            return 0
        size = self._shape.size
        most = min(self._chunks_for(wanted_bytes), len(self.unread) // size)
        for count in range(most):
            if not self.unread.startswith(self._lead, count * size):
                return count
        return most

    def _take(self, count: int) -> Event:
        unread, (header, start, middle, size) = self.unread, self._shape
        last = (count - 1) * size
        data = _decoded(unread[last + start : last + middle], _DATA) if middle > start else {}
        payload = b"".join([unread[at + middle : at + size] for at in range(0, count * size, size)])
        del unread[: count * size]
        return Event(header.type, header.data | data if header.data else data, payload)


def _shape(unread: bytearray) -> _Shape | None:
    """Of the first event, once its header has come."""
    if not (start := unread.find(b"\n", 0, LONGEST_HEADER) + 1):
        if len(unread) >= LONGEST_HEADER:
            raise HarkenError(_FOREIGN)
        return None
    header = _decoded(unread[:start], _HEADER)
    lengths = header.data_length or 0, header.payload_length or 0
    if min(lengths) < 0:
        raise HarkenError(_FOREIGN)
    if max(lengths) > LONGEST_PART:
        raise HarkenError(f"an event is too large: send at most {LONGEST_PART} bytes in one")
    return _Shape(header, start, start + lengths[0], start + sum(lengths))


def _decoded(text: bytes | bytearray, decoder: "msgspec.json.Decoder[Decoded]") -> Decoded:
    try:
        return decoder.decode(text)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise HarkenError(_FOREIGN) from None
