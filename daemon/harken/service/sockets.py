"""Binding the daemon's sockets, so that only those who should can use them."""

import os
import socket as plain
from contextlib import suppress
from pathlib import Path
from typing import Any

import zmq

from harken.errors import HarkenError
from harken.service import endpoints

_TAKEN = "another daemon or program has it: stop that, or choose another endpoint with {flag}"


class Sockets:
    """With a folder of `keys`, every TCP socket speaks CURVE and admits only the keys that are listed."""

    def __init__(self, keys: Path | None) -> None:
        self._keys, self._context = keys, zmq.Context()
        self._authenticator: Any = None
        self._sockets: list[zmq.Socket[bytes]] = []
        self._files: list[Path] = []

    def events(self, endpoint: str) -> zmq.Socket[bytes]:
        socket = self._socket(zmq.XPUB, endpoint)
        socket.linger = 200  # milliseconds for the last messages
        socket.maxmsgsize = 1024  # all that comes in is subscriptions
        socket.xpub_verbose = True
        self._bind(socket, endpoint, is_control=False)
        return socket

    def control(self, endpoint: str) -> zmq.Socket[bytes]:
        socket = self._socket(zmq.ROUTER, endpoint)
        socket.linger, socket.maxmsgsize, socket.rcvhwm, socket.sndhwm = 100, 1 << 20, 4, 16
        if endpoint.startswith("ipc://@"):  # it has no file, and so no permissions
            for user in {os.geteuid(), 0}:
                socket.setsockopt(zmq.IPC_FILTER_UID, user)
        self._bind(socket, endpoint, is_control=True)
        return socket

    def close(self) -> None:
        for socket in self._sockets:
            socket.close()
        for file in self._files:
            with suppress(OSError):
                file.unlink()
        if self._authenticator:
            self._authenticator.stop()
        self._context.term()

    def _socket(self, kind: int, endpoint: str) -> zmq.Socket[bytes]:
        self._sockets.append(socket := self._context.socket(kind))
        socket.ipv6 = "[" in endpoint
        socket.tcp_keepalive, socket.tcp_keepalive_idle = 1, 60  # a peer that lost power would hold a descriptor
        return socket

    def _bind(self, socket: zmq.Socket[bytes], endpoint: str, *, is_control: bool) -> None:
        what, flag = ("take control requests", "--control") if is_control else ("publish", "--publish")
        if self._keys and endpoint.startswith("tcp:"):
            self._secure(socket, self._keys, is_control)
        if (file := endpoints.socket_file(endpoint)) and (problem := _occupied(file)):
            raise HarkenError(f"cannot {what} on {endpoint}: {problem.format(flag=flag)}")
        umask = os.umask(0o177) if file and is_control else None
        try:
            socket.bind(endpoint.replace("tcp://localhost:", "tcp://127.0.0.1:"))
        except zmq.ZMQError as error:
            remedy = _TAKEN if error.errno == zmq.EADDRINUSE else "check the address, or choose another with {flag}"
            reason = f"{zmq.strerror(error.errno or 0)}: {remedy.format(flag=flag)}"
            raise HarkenError(f"cannot {what} on {endpoint}: {reason}") from None
        finally:
            if umask is not None:
                os.umask(umask)
        self._files += [Path(file)] if file else []

    def _secure(self, socket: zmq.Socket[bytes], folder: Path, is_control: bool) -> None:
        from zmq.auth.thread import ThreadAuthenticator  # late, because asyncio comes with it

        from harken.service import keys

        socket.curve_publickey, socket.curve_secretkey = keys.server_keys(folder)
        domain = keys.CONTROL if is_control else keys.EVENTS
        socket.curve_server, socket.zap_domain = True, domain.encode()
        if not self._authenticator:
            self._authenticator = ThreadAuthenticator(self._context)
            self._authenticator.start()
        self._authenticator.configure_curve_callback(domain, keys.AllowList(folder))


def _occupied(file: str) -> str | None:
    """ZeroMQ would silently delete whatever is at the path."""
    if os.path.lexists(file) and not Path(file).is_socket():
        return "a file is in the way: choose another path with {flag}"
    with plain.socket(plain.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(file)
        except (ConnectionRefusedError, FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            return f"{error.strerror}: choose another path with {{flag}}"
    return _TAKEN
