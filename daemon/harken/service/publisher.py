"""The socket on which the daemon says what it hears."""

import os
import time
from collections import Counter
from typing import Any

import zmq

from harken_client import wire

_LEVELS = wire.topic(wire.Level.type)


class Publisher:
    """Use it from one thread. Sending never waits: a subscriber whose queue is full misses the message."""

    def __init__(self, socket: zmq.Socket[bytes], name: str) -> None:
        self.name, self.run = name, os.urandom(8).hex()
        self.sent: Counter[str] = Counter()
        self.wants_levels = False
        self._socket, self._born = socket, time.monotonic()

    @property
    def uptime(self) -> float:
        return time.monotonic() - self._born

    def send(self, kind: type[wire.Message], /, **fields: Any) -> None:
        self.sent[kind.type] += 1
        message = kind(
            daemon=self.name,
            run=self.run,
            sequence=self.sent[kind.type],
            time=time.time(),
            uptime=self.uptime,
            **fields,
        )
        self._socket.send_multipart(wire.encode(message))

    def has_new_subscriber(self) -> bool:
        """Whether one has subscribed since the last call."""
        subscribed = False
        for _ in range(4096):  # a flood of subscriptions must not keep the caller from listening
            if not self._socket.get(zmq.EVENTS) & int(zmq.POLLIN):  # type: ignore[operator]
                break
            change = self._socket.recv()
            subscribed |= change.startswith(b"\1")
            if change[1:] == _LEVELS:  # an unsubscription comes only from the last one to leave
                self.wants_levels = change.startswith(b"\1")
        return subscribed
