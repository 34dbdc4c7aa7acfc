"""The TCP server. The protocol has no authentication and its library no limits, so the limits are here."""

import asyncio
import io
import logging
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from wyoming.error import Error
from wyoming.event import Eventable, write_event

from harken.api import load
from harken.detection.detector import Detector
from harken.detection.vocabulary import Vocabulary
from harken.errors import HarkenError
from harken.model.catalogue import DEFAULT_SENSITIVITY, clean_label
from harken.model.watching import LOOK_EVERY_SECONDS, Watcher
from harken.wyoming.conversation import Conversation, faults
from harken.wyoming.framing import Framer
from harken_client.wording import counted

_TURN_BYTES = 4096  # that are read at once, so that a client which sends faster than real time takes turns
_STEP_WITHIN_SECONDS = 0.1  # a live stream completes a step in 0.08; after this, whatever has come is read
_PARTING_SECONDS = 0.5  # in which a client can read why it was refused

log = logging.getLogger("harken")


class WakeServer:
    """All connections share one vocabulary, which follows the model file. One that is `idle` seconds is closed."""

    def __init__(
        self,
        model: Path,
        *,
        connections: int,
        labels: Sequence[str] = (),
        sensitivity: float = DEFAULT_SENSITIVITY,
        idle: float = 60.0,
    ) -> None:
        self._model, self._watcher = model, Watcher(model)
        self.labels, self.sensitivity = [clean_label(label) for label in labels], sensitivity
        vocabulary = load(model)
        if missing := set(self.labels) - set(vocabulary.labels):
            raise HarkenError(f"the model has no command {min(missing)!r}: `harken list` shows what it has")
        self.vocabulary = self._warmed_up(vocabulary)
        self.most, self.idle = connections, idle
        self.open: set[_Connection] = set()

    def _warmed_up(self, vocabulary: Vocabulary) -> Vocabulary:
        """With its kernels, for which every stream would otherwise wait."""
        Detector(vocabulary, sensitivity=self.sensitivity).warm_up()
        return vocabulary

    async def serve(self, listener: socket.socket) -> None:
        """Until it is cancelled."""
        server = await asyncio.get_running_loop().create_server(lambda: _Connection(self), sock=listener)
        try:
            while True:
                await asyncio.sleep(LOOK_EVERY_SECONDS)
                for connection in self.open:
                    if connection.ends_at < time.monotonic():
                        connection.transport.abort()  # `close` would wait for ever on a client that does not read
                await self._follow_model()
        finally:
            server.close()
            for connection in self.open:
                connection.transport.abort()

    async def _follow_model(self) -> None:
        if self._watcher.has_changed():
            try:
                self.vocabulary = await asyncio.to_thread(lambda: self._warmed_up(load(self._model)))
                log.info("the model changed, and has %s", counted(len(self.vocabulary.labels), "command"))
            except HarkenError as error:
                log.warning("keeping the model as it was: %s", error)


class _Connection(asyncio.BufferedProtocol):
    """A client may vanish at any moment, and Home Assistant always does, without an audio-stop."""

    def __init__(self, server: WakeServer) -> None:
        self._server, self._conversation = server, Conversation(server.labels, server.sensitivity)
        self._framer, self._buffer = Framer(), memoryview(bytearray(_TURN_BYTES))
        self._is_refused = self._is_backed_up = False
        self._least_bytes = 1  # that must have come before the kernel reports any
        self._impatience: asyncio.TimerHandle | None = None
        self.ends_at = time.monotonic() + server.idle

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, server = cast(asyncio.Transport, transport), self._server
        if len(server.open) < server.most:
            server.open.add(self)
        else:
            self._refuse(f"all {server.most} connections are in use: allow more with --connections")
            self.transport.abort()

    def connection_lost(self, _: Exception | None) -> None:
        self._server.open.discard(self)
        self._wake_at(1)

    def get_buffer(self, _: int) -> memoryview:
        return self._buffer

    def buffer_updated(self, nbytes: int) -> None:
        if not self._is_refused:
            self._framer.unread += self._buffer[:nbytes]
            self._converse()
            # Waking for each chunk of audio costs more than listening does, and only whole steps are heard.
            may_wait = nbytes < _TURN_BYTES and not self._is_refused
            self._wake_at(1 + may_wait * self._framer.spare_bytes(self._conversation.wanted_bytes))

    def _wake_at(self, least_bytes: int) -> None:
        if self._impatience:
            self._impatience.cancel()
        if least_bytes > 1:
            self._impatience = asyncio.get_running_loop().call_later(_STEP_WITHIN_SECONDS, self._wake_at, 1)
        if least_bytes != self._least_bytes and not self.transport.is_closing():
            self._least_bytes = least_bytes
            self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, least_bytes)

    def pause_writing(self) -> None:
        self._is_backed_up = True
        self.transport.pause_reading()

    def resume_writing(self) -> None:
        self._is_backed_up = False
        self.transport.resume_reading()
        if not self._is_refused:
            self._converse()

    def _converse(self) -> None:
        framer, conversation, server = self._framer, self._conversation, self._server
        ends_at = time.monotonic() + server.idle
        try:
            while framer.unread and not self._is_backed_up and (event := framer.next(conversation.wanted_bytes)):
                self.ends_at = ends_at
                for answer in conversation.answer(event, server.vocabulary):
                    self._send(answer)
        except HarkenError as error:
            self._refuse(str(error))

    def _send(self, answer: Eventable) -> None:
        write_event(answer.event(), encoded := io.BytesIO())
        if not self.transport.is_closing():
            self.transport.write(encoded.getvalue())

    def _refuse(self, reason: str) -> None:
        faults.warning("closed a connection: %s", reason)
        self._is_refused, self.ends_at = True, time.monotonic() + _PARTING_SECONDS
        self._send(Error(reason, "refused"))
        with suppress(OSError):
            self.transport.write_eof()
