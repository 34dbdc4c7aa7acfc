"""The socket on which the daemon says what it hears."""

import secrets
import time
from collections import Counter
from typing import Any

import zmq

from harken.errors import HarkenError
from harken_client import wire


class Publisher:
    def __init__(self, endpoint: str, name: str) -> None:
        self._name, self._run = name, secrets.token_hex(8)
        self._sent: Counter[str] = Counter()
        self._born = time.monotonic()
        self._context = zmq.Context()
        self._socket: zmq.Socket[bytes] = self._context.socket(zmq.XPUB)
        self._socket.linger = 300  # milliseconds for the last messages
        self._socket.maxmsgsize = 1024  # all that comes in is subscriptions
        self._socket.xpub_verbose = True
        try:
            self._socket.bind(endpoint)
        except zmq.ZMQError as error:
            self.close()
            remedy = "stop the program that has it, or choose another with --publish"
            if error.errno != zmq.EADDRINUSE:
                remedy = f"write it like {wire.DEFAULT_ENDPOINT}"
            raise HarkenError(f"cannot publish on {endpoint}: {zmq.strerror(error.errno)}: {remedy}") from None
        self.endpoint = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)

    def send(self, kind: type[wire.Message], /, **fields: Any) -> None:
        self._sent[kind.type] += 1
        message = kind(
            daemon=self._name,
            run=self._run,
            sequence=self._sent[kind.type],
            time=time.time(),
            uptime=time.monotonic() - self._born,
            **fields,
        )
        self._socket.send_multipart(wire.encode(message))

    def has_new_subscriber(self, timeout: float = 0.0) -> bool:
        """Whether one has subscribed since the last call, waiting up to `timeout` seconds."""
        subscribed = False
        for _ in range(64):  # a flood of subscriptions must not keep the caller from listening
            if not self._socket.poll(0 if subscribed else round(1000 * timeout)):
                break
            subscribed |= self._socket.recv().startswith(b"\1")
        return subscribed

    def close(self) -> None:
        self._socket.close()
        self._context.term()
