"""The socket to one daemon, and all that can be told from the messages that come on it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import zmq

from harken_client import clock, notices, wire
from harken_client.curve import use_keys
from harken_client.endpoints import DEFAULT_ENDPOINT

_MOST_AT_ONCE = 5_000  # messages
_GRACE = 0.5  # seconds for what is on its way, in case it was this process that stood still


class Arrival(NamedTuple):
    endpoint: str
    message: wire.Message
    sent: float  # on `clock.now`


class Connection:
    def __init__(
        self,
        endpoint: str,
        topics: Iterable[bytes],
        keys: str | Path | None,
        dead_after: float,
        tell: Callable[[notices.Notice], object],
    ) -> None:
        self.endpoint, self._topics, self._keys = endpoint, list(topics), keys
        self._dead_after, self._tell = dead_after, tell
        self.daemon: str | None = None
        self._run: str | None = None
        self._clock = clock.DaemonClock()
        self._sequences: dict[str, int] = {}
        self._heard = self._emptied = clock.now()
        self._is_dated = False  # whether this run was already known when the socket was last empty
        self._overdue: float | None = None
        self._complaint: type[notices.Notice] | None = None  # the last one since a good message
        self.socket = self._connect()

    def _connect(self) -> zmq.Socket[bytes]:
        socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        socket.linger, socket.ipv6 = 0, "[" in self.endpoint
        try:
            if self._keys and self.endpoint.startswith("tcp:"):  # a daemon encrypts nothing else
                use_keys(socket, self._keys)
            for topic in self._topics:
                socket.subscribe(topic)
            socket.connect(self.endpoint)
        except (zmq.ZMQError, UnicodeError):
            socket.close()
            raise ValueError(f"{self.endpoint!r} is not an endpoint: write it as {DEFAULT_ENDPOINT}") from None
        except ValueError:
            socket.close()
            raise
        return socket

    def drain(self) -> list[Arrival]:
        """All that waits, without blocking. It is dated together, as the newest message shows how old the rest are."""
        batch: list[tuple[wire.Message, clock.DaemonClock | None]] = []
        emptied = self._emptied
        for _ in range(_MOST_AT_ONCE):
            now = clock.now()
            if not self.socket.poll(0):
                self._emptied, self._is_dated = now, True
                self._check_silence(now)
                break
            if message := self._read():
                self._follow(message)
                self._clock.observe(message.uptime, clock.now())
                batch.append((message, self._clock if self._is_dated else None))
        # A run's first messages may be a dead daemon's last, so they count as the oldest that they can be.
        return [Arrival(self.endpoint, m, dated.sent(m.uptime) if dated else emptied) for m, dated in batch]

    def _read(self) -> wire.Message | None:
        self._heard, self._overdue = clock.now(), None
        try:
            return wire.decode(self.socket.recv_multipart())
        except wire.WireError as error:
            self._complain(notices.Unreadable(self.endpoint, self.daemon, str(error)))
            return None

    def _follow(self, message: wire.Message) -> None:
        self.daemon, self._complaint = message.daemon, None
        if message.run != self._run:
            is_restart, self._run = self._run is not None, message.run
            self._clock, self._is_dated = clock.DaemonClock(), False
            # What came before the first connection was not lost, but what a restarted daemon heard was.
            self._sequences = {wire.Detection.type: 0} if is_restart else {}
            if is_restart:
                self._tell(notices.Restarted(self.endpoint, self.daemon))
        self._count(message.type, message.sequence - 1, message.sequence)
        if isinstance(message, wire.Status):
            self._count(wire.Detection.type, message.detections, message.detections)

    def _count(self, kind: str, expected: int, latest: int) -> None:
        lost, self._sequences[kind] = expected - self._sequences.get(kind, expected), latest
        if lost > 0:
            self._tell(notices.Gap(self.endpoint, self.daemon, kind, lost))

    def _check_silence(self, now: float) -> None:
        if now - self._heard < self._dead_after - _GRACE:
            return
        self._overdue = self._overdue or now
        if now - self._overdue >= _GRACE:
            # ZeroMQ never retries after refused keys, nor notices a machine that lost power. A new socket does both.
            old, self.socket = self.socket, self._connect()
            old.close()
            seconds, self._heard, self._overdue = now - self._heard, now, None
            self._complain(notices.Silent(self.endpoint, self.daemon, seconds))

    def _complain(self, notice: notices.Notice) -> None:
        if self._complaint is not type(notice):
            self._complaint = type(notice)
            self._tell(notice)
