"""From a connection's bytes to Wyoming events: a line of JSON, and then as much data and payload as it announces.

The library's reader has no limits, and its three awaits for each 10 ms of audio cost more than listening to that does.
"""

from typing import Any, TypeVar

import msgspec
from wyoming.event import Event

from harken.errors import HarkenError

LONGEST_HEADER = 1 << 16  # bytes
LONGEST_PART = 1 << 18  # bytes of an event's data or payload: 8 s of Home Assistant's audio

_FOREIGN = "that is not a Wyoming event: connect with Home Assistant's Wyoming integration"


class _Header(msgspec.Struct):
    type: str
    data: dict[str, Any] | None = None
    data_length: int | None = None
    payload_length: int | None = None


Decoded = TypeVar("Decoded")
_HEADER, _DATA = msgspec.json.Decoder(_Header), msgspec.json.Decoder(dict[str, Any])


class Framer:
    def __init__(self) -> None:
        self.unread = bytearray()
        self.last_bytes = 0  # of the last event, with its header
        self._line, self._header = b"", _Header("")  # the last, which each chunk of a stream repeats

    def next(self) -> Event | None:
        """Take an event off `unread`, if it holds a whole one. Raises HarkenError if it never can."""
        unread = self.unread
        if not (self._line and unread.startswith(self._line)):
            if not (end := unread.find(b"\n", 0, LONGEST_HEADER) + 1):
                if len(unread) >= LONGEST_HEADER:
                    raise HarkenError(_FOREIGN)
                return None
            self._line, self._header = (line := bytes(unread[:end])), _header(line)
        header, start = self._header, len(self._line)
        middle = start + (header.data_length or 0)
        if len(unread) < (end := middle + (header.payload_length or 0)):
            return None
        data = _decoded(unread[start:middle], _DATA) if middle > start else {}
        event = Event(header.type, header.data | data if header.data else data, bytes(unread[middle:end]))
        del unread[:end]
        self.last_bytes = end
        return event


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
