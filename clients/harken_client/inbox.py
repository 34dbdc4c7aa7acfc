"""All of a subscriber but the waiting."""

import heapq
import logging
import math
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Self

import zmq

from harken_client import clock, wire
from harken_client.connection import Arrival, Connection
from harken_client.endpoints import DEFAULT_ENDPOINT
from harken_client.notices import Notice, Stale
from harken_client.rooms import Rooms

DEAD_AFTER = 3.5 * wire.STATUS_EVERY
_LONGEST_WAIT = 0.5  # seconds between two looks at the sockets


def log_notice(notice: Notice) -> None:
    logging.getLogger("harken_client").warning("%s", notice)


class Inbox:
    def __init__(
        self,
        *endpoints: str,
        labels: Iterable[str] | None = None,
        best: bool = False,
        keys: str | Path | Mapping[str, str | Path] | None = None,
        also: Iterable[type[wire.NearMiss | wire.SoundEnd | wire.Attention | wire.Level]] = (),
        max_age: float | None = 5.0,
        dead_after: float = DEAD_AFTER,
        on_notice: Callable[[Notice], object] = log_notice,
    ) -> None:
        """Connect to each endpoint, or to the default one. The daemons need not be running yet.

        labels: deliver only these labels' matches.
        best: deliver a command that several daemons heard once, from the most confident.
        keys: a folder from `harken keys`, or one for each endpoint that needs one.
        also: NearMiss, SoundEnd, Attention and Level, which are otherwise not subscribed to.
        max_age: drop detections that are older, in seconds. None keeps them all.
        dead_after: the seconds of silence after which a daemon is reported, and connected to afresh.
        on_notice: called from `receive` with each gap, restart, silence, stale command or unreadable daemon.
        """
        labels = [labels] if isinstance(labels, str) else labels
        self._labels = None if labels is None else {unicodedata.normalize("NFC", label) for label in labels}
        self._max_age, self._on_notice = max_age, on_notice
        self._arrivals: deque[Arrival] = deque()
        self._notices: deque[Notice] = deque()
        self._connections: list[Connection] = []
        # Labels are filtered here and not by topic, or else other labels' detections would look like gaps.
        topics = [wire.topic(kind.type) for kind in (wire.Detection, wire.Utterance, wire.Status, *also)]
        self.endpoints = list(dict.fromkeys(endpoints or [DEFAULT_ENDPOINT]))
        try:
            for endpoint in self.endpoints:
                folder = keys.get(endpoint) if isinstance(keys, Mapping) else keys
                self._connections.append(Connection(endpoint, topics, folder, dead_after, self._notices.append))
        except ValueError:
            self.close()
            raise
        self._rooms = Rooms(len(self._connections)) if best else None

    @property
    def daemons(self) -> dict[str, str | None]:
        """The name that each endpoint's daemon last gave, if it has said anything."""
        return {connection.endpoint: connection.daemon for connection in self._connections}

    def _take(self) -> wire.Message | None:
        """The next message, if there is one now."""
        while arrival := self._next():
            message, age = arrival.message, clock.now() - arrival.sent
            if not isinstance(message, wire.Detection) or self._max_age is None or age <= self._max_age:
                return message
            self._on_notice(Stale(arrival.endpoint, message.daemon, message, age))
        return None

    def _next(self) -> Arrival | None:
        while True:
            now = clock.now()
            if not self._arrivals:
                batches = [connection.drain() for connection in self._connections]
                self._arrivals.extend(heapq.merge(*batches, key=lambda arrival: arrival.sent))
            while self._notices:
                self._on_notice(self._notices.popleft())
            if self._rooms and (best := self._rooms.decide(self._arrivals[0].sent if self._arrivals else now)):
                return best
            if not self._arrivals:
                return None
            message = (arrival := self._arrivals.popleft()).message
            label = message.label if isinstance(message, wire.Match | wire.SoundEnd) else None
            if label and self._labels is not None and label not in self._labels:
                continue
            if not (self._rooms and isinstance(message, wire.Detection)):
                return arrival
            self._rooms.add(arrival, message)

    def _prepare(self, poller: zmq.Poller, deadline: float) -> int:
        """Register the sockets, and return the milliseconds to wait on them."""
        for connection in self._connections:
            poller.register(connection.socket, zmq.POLLIN)
        wait = min(deadline, self._rooms.due() if self._rooms else deadline) - clock.now()
        return math.ceil(1000 * max(0, min(wait, _LONGEST_WAIT)))

    def close(self) -> None:
        for connection in self._connections:
            connection.socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
