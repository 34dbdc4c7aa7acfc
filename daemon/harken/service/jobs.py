"""What passes between the daemon and its worker process."""

from io import BufferedIOBase
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from harken.editing.edits import Edit
from harken.editing.outcomes import Outcome
from harken.errors import Reason
from harken.model.catalogue import DEFAULT_SENSITIVITY, Catalogue
from harken.recognisers.registry import Compiled

_LENGTH_BYTES = 8


class Job(Struct):
    path: bytes  # of the model; it may not be UTF-8
    edit: Edit | None  # without one, the model is only brought up to date
    sensitivity: float = DEFAULT_SENSITIVITY


class UpToDate(NamedTuple):
    """A model that the file does not hold: it cannot be written, or has not been yet."""

    catalogue: Catalogue
    compiled: Compiled


class Refusal(NamedTuple):
    """The arguments of a HarkenError."""

    message: str
    reason: Reason | None
    suggestion: str | None


class Reply(Struct):
    outcome: Outcome | None = None
    model: UpToDate | None = None
    refusal: Refusal | None = None
    preview: UpToDate | None = None  # another reply follows


Message = TypeVar("Message", Job, Reply)


def send(message: Job | Reply, line: BufferedIOBase) -> None:
    encoded = msgspec.msgpack.encode(message)
    line.writelines((len(encoded).to_bytes(_LENGTH_BYTES), encoded))
    line.flush()


def receive(kind: type[Message], line: BufferedIOBase) -> Message | None:
    """None once the other side has gone, which it may do in the middle of one."""
    if (length := int.from_bytes(line.read(_LENGTH_BYTES))) and len(encoded := line.read(length)) == length:
        return msgspec.msgpack.decode(encoded, type=kind)
    return None
