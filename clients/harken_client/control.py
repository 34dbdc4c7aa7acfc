"""A client of the daemon's control socket, whose protocol docs/wire-format.md specifies."""

import sys
from pathlib import Path
from typing import Any

import msgpack
import zmq

from harken_client.curve import use_keys
from harken_client.endpoints import control_endpoint as control_endpoint

# Any other reply may wait for speech, or for enrolment.
_QUICK = {"status", "pause", "resume", "hush", "cancel", "clips", "audio", "piece", "commands", "history"}


class ControlError(Exception):
    """Its message is one line that names the cause and the remedy."""

    def __init__(self, message: str, code: str, reason: str | None = None, suggestion: str | None = None) -> None:
        super().__init__(message)
        self.code = code  # the daemon's "invalid", "busy" or "failed"; or "absent" or "unanswered"
        self.reason, self.suggestion = reason, suggestion  # why an edit failed, and the label that was probably meant


class Control:
    """Each request has its own connection, so any number of threads can share one Control."""

    def __init__(self, endpoint: str | None = None, *, keys: str | Path | None = None) -> None:
        self.endpoint, self._keys = endpoint or control_endpoint(), keys

    def request(self, command: str, *, timeout: float | None = None, **arguments: Any) -> dict[str, Any]:
        """Returns the reply's fields. Raises ControlError, at once if there is no daemon or if it goes away."""
        timeout = timeout or (10 if command in _QUICK else 3600)
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
        ends = zmq.EVENT_CONNECT_RETRIED | zmq.EVENT_DISCONNECTED
        with context.socket(zmq.REQ) as socket, socket.get_monitor_socket(ends) as monitor:
            socket.linger = 0
            try:
                if self._keys:
                    use_keys(socket, self._keys)
                socket.connect(self.endpoint)
                socket.send(msgpack.packb({"command": command, **arguments}))
                poller = zmq.Poller()
                poller.register(socket, zmq.POLLIN)
                poller.register(monitor, zmq.POLLIN)
                ready = dict(poller.poll(round(1000 * timeout)))
                if socket not in ready:
                    raise self._silence(monitor, timeout)
                reply: dict[str, Any] = msgpack.unpackb(socket.recv())
            except zmq.ZMQError:
                raise ControlError(f"{self.endpoint!r} is not an endpoint: write it as ipc://PATH", "invalid") from None
            except (ValueError, OverflowError) as error:
                raise ControlError(str(error), "invalid") from None
            finally:
                socket.disable_monitor()
        if not reply.pop("ok"):
            raise ControlError(reply["error"], reply["code"], reply.get("reason"), reply.get("suggestion"))
        return reply

    def _silence(self, monitor: zmq.Socket[bytes], timeout: float) -> ControlError:
        if not monitor.poll(0):
            return ControlError(f"the daemon did not answer in {timeout:g} s: see its log", "unanswered")
        # The event is the first two bytes. pyzmq's parser for it would import asyncio, which is slow.
        if int.from_bytes(monitor.recv()[:2], sys.byteorder) == zmq.EVENT_CONNECT_RETRIED:
            return ControlError(f"no daemon is running at {self.endpoint}: start one with `harken listen`", "absent")
        return ControlError(
            "the daemon hung up: check that it runs, and that you are its user or have a key for control", "unanswered"
        )
