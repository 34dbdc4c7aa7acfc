"""The blocking and the asyncio subscriber."""

import math
from collections.abc import AsyncIterator, Iterator
from typing import Self

import zmq

from harken_client import clock, wire
from harken_client.inbox import Inbox


def _deadline(timeout: float | None) -> float:
    return math.inf if timeout is None else clock.now() + timeout


class Subscriber(Inbox):
    """Receives from one or more daemons, and reconnects by itself. Iterating over it gives the detections.

    Use it from one thread.
    """

    def receive(self, timeout: float | None = None) -> wire.Message | None:
        """The next message of any type, or None after `timeout` seconds."""
        deadline = _deadline(timeout)
        while (message := self._take()) is None and clock.now() < deadline:
            poller = zmq.Poller()
            poller.poll(self._prepare(poller, deadline))
        return message

    def __iter__(self) -> Iterator[wire.Detection]:
        while True:
            if isinstance(message := self.receive(), wire.Detection):
                yield message


class AsyncSubscriber(Inbox):
    """Subscriber for asyncio. Cancelling a `receive` loses no message."""

    async def receive(self, timeout: float | None = None) -> wire.Message | None:
        """The next message of any type, or None after `timeout` seconds."""
        import zmq.asyncio  # only now, so that blocking programs start without asyncio

        deadline = _deadline(timeout)
        while (message := self._take()) is None and clock.now() < deadline:
            poller = zmq.asyncio.Poller()
            await poller.poll(self._prepare(poller, deadline))
        return message

    async def __aiter__(self) -> AsyncIterator[wire.Detection]:
        while True:
            if isinstance(message := await self.receive(), wire.Detection):
                yield message

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
