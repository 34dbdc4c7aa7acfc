"""The wire format, which docs/wire-format.md specifies. The daemon imports it from here."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, ClassVar

import msgpack

VERSION = 1
STATUS_EVERY = 2.0  # seconds, at most, between two status messages
END = b"\0"  # ends each part of a topic, so that a subscription to "light" does not also get "light off"


class WireError(ValueError):
    """The frames are not a message that this version can read."""


@dataclass(frozen=True, kw_only=True)
class Message:
    type: ClassVar[str]
    daemon: str  # its name, such as the room's
    run: str  # new each time that the daemon starts
    sequence: int  # counts this run's messages of this type, from 1
    time: float  # Unix time of sending, for people to read: it jumps when the clock is set
    uptime: float  # monotonic seconds from the daemon's start to the sending, to judge age by


@dataclass(frozen=True, kw_only=True)
class Match(Message):
    source: str
    label: str
    kind: str
    start: float  # seconds of audio since the source began
    end: float
    confidence: float
    distance: float
    level: float  # dBFS
    clip: str  # names its audio on the control socket
    text: str = ""  # the words, as far as they are known
    slots: dict[str, Any] = field(default_factory=dict, hash=False)  # of a typed sentence; numbers are numbers


@dataclass(frozen=True, kw_only=True)
class Detection(Match):
    type = "detection"


@dataclass(frozen=True, kw_only=True)
class NearMiss(Match):
    """A match that a somewhat higher sensitivity would have made a detection. Never act on one."""

    type = "near_miss"


@dataclass(frozen=True, kw_only=True)
class SoundEnd(Message):
    """Follows each detection of a sound, once that has stopped."""

    type = "sound_end"
    source: str
    label: str
    start: float  # as in its detection
    end: float
    seconds: float  # its length


@dataclass(frozen=True, kw_only=True)
class Attention(Message):
    """The commands that wait for a wake word have begun to count, or have ceased to."""

    type = "attention"
    source: str
    label: str  # the wake word
    attending: bool


@dataclass(frozen=True, kw_only=True)
class Utterance(Message):
    type = "utterance"
    source: str
    start: float
    end: float
    level: float


@dataclass(frozen=True, kw_only=True)
class Level(Message):
    """For a meter. It is sent only while somebody subscribes to exactly its topic."""

    type = "level"
    level: float


@dataclass(frozen=True, kw_only=True)
class Status(Message):
    type = "status"
    source: str
    state: str  # "listening", "paused", "recording", "deaf" or "stopped"
    detail: str
    labels: list[str]
    sensitivity: float
    revision: int  # counts the models that this run has loaded
    level: float
    seconds: float  # of audio so far
    dropped: float  # seconds of audio that were lost
    detections: int  # the sequence number of the latest detection
    paused: bool = False  # also while it is deaf or recording
    sounds: list[str] = field(default_factory=list)  # those of the labels that are sounds
    attending: list[str] = field(default_factory=list)  # the wake words whose commands count now
    release: str = ""  # Harken's version


_TYPES = {kind.type: kind for kind in (Detection, NearMiss, SoundEnd, Attention, Utterance, Level, Status)}


def topic(*parts: str) -> bytes:
    """`topic("detection")` matches every detection, and `topic("detection", label)` those of one label."""
    return b"".join(part.encode() + END for part in parts)


def encode(message: Message) -> list[bytes]:
    parts = (message.type, message.label) if isinstance(message, Match | SoundEnd) else (message.type,)
    return [topic(*parts), msgpack.packb({"version": VERSION, "type": message.type, **vars(message)})]


def decode(frames: list[bytes]) -> Message | None:
    """Returns None for a type that a later daemon added. Fields that it added are ignored too.

    Fields that an earlier daemon lacks get their defaults.
    """
    try:
        _, body = frames
        fields = msgpack.unpackb(body)
        version, kind = fields["version"], _TYPES.get(fields["type"])
        if version == VERSION:
            return (
                kind(**{f.name: fields[f.name] for f in dataclasses.fields(kind) if f.name in fields}) if kind else None
            )
    except (ValueError, KeyError, TypeError) as error:
        raise WireError("that is not a Harken message: check the endpoint") from error
    raise WireError(f"the daemon speaks wire format {version!r} and this client {VERSION}: upgrade the older one")
