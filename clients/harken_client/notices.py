"""What a subscriber finds out for itself. `str` of each is one line for a person."""

from dataclasses import dataclass

from harken_client import wire


@dataclass(frozen=True)
class Notice:
    endpoint: str
    daemon: str | None  # its name, once it has said anything

    @property
    def _who(self) -> str:
        return self.endpoint if self.daemon is None else f"{self.daemon!r} at {self.endpoint}"


@dataclass(frozen=True)
class Gap(Notice):
    """Messages of one type were lost on the way."""

    type: str
    count: int

    def __str__(self) -> str:
        return f"lost {self.count} {self.type} messages from {self._who}: the connection broke, or was read too slowly"


@dataclass(frozen=True)
class Restarted(Notice):
    def __str__(self) -> str:
        return f"{self._who} has restarted"


@dataclass(frozen=True)
class Silent(Notice):
    """The daemon is dead, frozen or out of reach, or refuses these keys. Its next status says that it is back."""

    seconds: float

    def __str__(self) -> str:
        return f"nothing from {self._who} for {self.seconds:.0f} s: check that it runs, the network, and any keys"


@dataclass(frozen=True)
class Stale(Notice):
    """A detection was dropped, because it is too old to act on."""

    detection: wire.Detection
    age: float

    def __str__(self) -> str:
        return f"dropped {self.detection.label!r} from {self._who}, because it is {self.age:.0f} s old"


@dataclass(frozen=True)
class Unreadable(Notice):
    reason: str

    def __str__(self) -> str:
        return f"cannot read {self._who}: {self.reason}"
