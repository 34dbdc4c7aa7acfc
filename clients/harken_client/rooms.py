"""One command that several rooms heard becomes one detection: the most confident."""

from dataclasses import dataclass, field

from harken_client.connection import Arrival
from harken_client.wire import Detection

WAIT = 0.3  # seconds for the other rooms, after the first
SAME = 1.5  # seconds within which a slower room's report is still of the same command


@dataclass
class _Command:
    label: str
    first: float
    best: Arrival
    score: tuple[float, float]
    rooms: set[str] = field(default_factory=set)
    is_decided: bool = False


class Rooms:
    def __init__(self, count: int) -> None:
        self._count = count
        self._commands: list[_Command] = []

    def add(self, arrival: Arrival, detection: Detection) -> None:
        score = detection.confidence, -detection.distance  # not the level, as microphones differ in gain
        same = [
            command
            for command in self._commands
            if command.label == detection.label
            and abs(arrival.sent - command.first) <= SAME
            and arrival.endpoint not in command.rooms  # twice in one room is two commands
        ]
        if not same:
            same = [_Command(detection.label, arrival.sent, arrival, score)]
            self._commands += same
        command = min(same, key=lambda command: abs(arrival.sent - command.first))
        command.rooms.add(arrival.endpoint)
        if score > command.score:
            command.best, command.score = arrival, score

    def due(self) -> float:
        """When `decide` will next have something."""
        return min((c.first + WAIT for c in self._commands if not c.is_decided), default=float("inf"))

    def decide(self, now: float) -> Arrival | None:
        """`now` is the time up to which every report has been added."""
        self._commands = [c for c in self._commands if not c.is_decided or now <= c.first + 2 * SAME]
        for command in self._commands:
            if not command.is_decided:
                if len(command.rooms) < self._count and now < command.first + WAIT:
                    return None  # later commands keep their order
                command.is_decided = True
                return command.best
        return None
