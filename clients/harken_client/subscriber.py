"""A blocking subscriber."""

import time
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Self

import zmq

from harken_client import wire


class Subscriber:
    """Receives from one or more daemons, and reconnects by itself. Iterating over it gives the detections.

    With `labels`, only those labels' detections arrive. Use it from one thread.
    """

    def __init__(self, *endpoints: str, labels: Iterable[str] | None = None) -> None:
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        self._socket.linger = 0
        wanted = [labels] if isinstance(labels, str) else labels
        topics = [wire.topic("detection")]
        if wanted is not None:
            topics = [wire.topic("detection", unicodedata.normalize("NFC", label)) for label in wanted]
        for topic in (*topics, wire.topic("utterance"), wire.topic("status")):
            self._socket.subscribe(topic)
        for endpoint in endpoints or [wire.DEFAULT_ENDPOINT]:
            try:
                self._socket.connect(endpoint)
            except zmq.ZMQError:
                self.close()
                raise ValueError(f"{endpoint!r} is not an endpoint: write it as {wire.DEFAULT_ENDPOINT}") from None

    def receive(self, timeout: float | None = None) -> wire.Message | None:
        """The next message of any type, or None after `timeout` seconds."""
        deadline = None if timeout is None else time.monotonic() + timeout
        while self._socket.poll(None if deadline is None else max(0, round(1000 * (deadline - time.monotonic())))):
            if message := wire.decode(self._socket.recv_multipart()):
                return message
        return None

    def __iter__(self) -> Iterator[wire.Detection]:
        while True:
            if isinstance(message := self.receive(), wire.Detection):
                yield message

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
