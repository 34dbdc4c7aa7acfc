"""From a connection's bytes to Wyoming events: a line of JSON, and then as much data and payload as it announces.

The library's reader has no limits, and its three awaits for each 10 ms of audio cost more than listening to that does.
"""

import re
from typing import Any, TypeVar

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


class Framer:
    """A stream's chunks of audio differ only in their timestamps and samples, so several are taken as one event."""

    def __init__(self) -> None:
        self.unread = bytearray()
        self._line, self._header = b"", _Header("")  # of the last event
        self._repeats = 0  # how many chunks in a row were like the one before
        self._lead = b""  # if it was a chunk: its bytes up to the value of its timestamp

    def next(self, wanted_bytes: int) -> Event | None:
        """Take an event off `unread`, if it holds a whole one. Raises HarkenError if it never can.

        Chunks like the last are joined, until they hold `wanted_bytes` of audio. The event has the last one's data.
        """
        unread = self.unread
        if not (is_alike := bool(self._lead) and unread.startswith(self._lead)):
            if not (end := unread.find(b"\n", 0, LONGEST_HEADER) + 1):
                if len(unread) >= LONGEST_HEADER:
                    raise HarkenError(_FOREIGN)
                return None
            self._line, self._header = (line := bytes(unread[:end])), _header(line)
        header, start = self._header, len(self._line)
        middle = start + (header.data_length or 0)
        if len(unread) < (size := middle + (header.payload_length or 0)):
            return None
        payload, last = unread[middle:size], 0
        if not is_alike:
            is_audio = size > middle and AudioChunk.is_type(header.type)
            self._lead = self._line + _TIMESTAMP.sub(b"", unread[start:middle]) if is_audio else b""
        while is_alike and len(payload) < wanted_bytes and len(unread) >= last + 2 * size:
            if not unread.startswith(self._lead, last + size):
                break
            last += size
            payload += unread[last + middle : last + size]
        data = _decoded(unread[last + start : last + middle], _DATA) if middle > start else {}
        del unread[: last + size]
        self._repeats = is_alike * (self._repeats + 1 + last // size)
        return Event(header.type, header.data | data if header.data else data, bytes(payload))

    def spare_bytes(self, wanted_bytes: int) -> int:
        """How many are expected before the chunk that completes `wanted_bytes` of audio. It is 0 if that is unknown."""
        if self.unread or self._repeats < _STEADY_CHUNKS or not (audio_bytes := self._header.payload_length):
            return 0
        chunks = max(wanted_bytes - 1, 0) // audio_bytes
        return chunks * (len(self._line) + (self._header.data_length or 0) + audio_bytes)


def _header(line: bytes) -> _Header:
    header = _decoded(line, _HEADER)
    lengths = header.data_length or 0, header.payload_length or 0
    if min(lengths) < 0:
        raise HarkenError(_FOREIGN)
    if max(lengths) > LONGEST_PART:
        raise HarkenError(f"an event is too large: send at most {LONGEST_PART} bytes in one")
    return header


def _decoded(text: bytes | bytearray, decoder: "msgspec.json.Decoder[Decoded]") -> Decoded:
    try:
        return decoder.decode(text)
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise HarkenError(_FOREIGN) from None
