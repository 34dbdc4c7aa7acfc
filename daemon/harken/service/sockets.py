"""Binding the daemon's sockets, so that only those who should can use them."""

import errno
import os
import resource
import socket as plain
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import zmq

from harken.errors import HarkenError
from harken.service import endpoints
from harken.service.doorway import DESCRIPTORS_EACH, Doorway
from harken_client.endpoints import control_endpoint

if TYPE_CHECKING:
    from harken.service.keys import AllowList

MOST_SUBSCRIBERS, MOST_CONTROLLERS = 2048, 64  # connections
_OWN_DESCRIPTORS = 128  # kept for all else; the daemon holds about 25
_TAKEN = "another daemon or program has it: stop that, or choose another endpoint with {flag}"


class Sockets:
    """With a folder of `keys`, every TCP socket speaks CURVE and admits only the keys that are listed."""

    def __init__(self, keys: Path | None) -> None:
        self._keys, self._context = keys, zmq.Context()
        self._authenticator: Any = None
        self._sockets: list[zmq.Socket[bytes]] = []
        self._doorways = ExitStack()

    def events(self, endpoint: str) -> zmq.Socket[bytes]:
        self._sockets.append(socket := self._context.socket(zmq.XPUB))
        socket.linger = 200  # milliseconds for the last messages
        socket.maxmsgsize = 1024  # all that comes in is subscriptions
        socket.xpub_verbose = True
        self._serve(socket, endpoint, is_control=False)
        return socket

    def control(self, endpoint: str) -> zmq.Socket[bytes]:
        self._sockets.append(socket := self._context.socket(zmq.ROUTER))
        socket.linger, socket.maxmsgsize, socket.rcvhwm, socket.sndhwm = 100, 1 << 20, 4, 16
        self._serve(socket, endpoint, is_control=True)
        return socket

    def close(self) -> None:
        for socket in self._sockets:
            socket.close()
        if self._authenticator:
            self._authenticator.stop()
        self._context.term()
        self._doorways.close()

    def _serve(self, socket: zmq.Socket[bytes], endpoint: str, *, is_control: bool) -> None:
        allowed = self._secure(socket, self._keys, is_control) if self._keys and endpoint.startswith("tcp:") else None
        try:
            listener = _listen_tcp(endpoint) if endpoint.startswith("tcp:") else _listen_ipc(endpoint, is_control)
        except OSError as error:
            what, flag = ("take control requests", "--control") if is_control else ("publish", "--publish")
            remedy = _TAKEN if error.errno == errno.EADDRINUSE else "check the address, or choose another with {flag}"
            raise HarkenError(f"cannot {what} on {endpoint}: {error.strerror}: {remedy.format(flag=flag)}") from None
        if file := endpoints.socket_file(endpoint):
            self._doorways.callback(_remove, file)
        if not endpoints.socket_file(private := control_endpoint(os.urandom(16).hex())):
            socket.setsockopt(zmq.IPC_FILTER_PID, os.getpid())
        socket.bind(private)
        doorway = Doorway(
            listener,
            _unix_address(private),
            MOST_CONTROLLERS if is_control else _room_for_subscribers(),
            owner_only=is_control and endpoint.startswith("ipc://@"),  # it has no file, and so no permissions
            must_evict=allowed.has_revoked if allowed else lambda: False,
        )
        self._doorways.enter_context(closing(doorway))

    def _secure(self, socket: zmq.Socket[bytes], folder: Path, is_control: bool) -> "AllowList":
        from zmq.auth.thread import ThreadAuthenticator  # late, because asyncio comes with it

        from harken.service import keys

        socket.curve_publickey, socket.curve_secretkey = keys.server_keys(folder)
        domain = keys.CONTROL if is_control else keys.EVENTS
        socket.curve_server, socket.zap_domain = True, domain.encode()
        if not self._authenticator:
            self._authenticator = ThreadAuthenticator(self._context)
            self._authenticator.start()
        self._authenticator.configure_curve_callback(domain, allowed := keys.AllowList(folder))
        return allowed


def _room_for_subscribers() -> int:
    """Raises the limit on descriptors as far as they need, if it may."""
    others = _OWN_DESCRIPTORS + DESCRIPTORS_EACH * MOST_CONTROLLERS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = min(hard, max(soft, others + DESCRIPTORS_EACH * MOST_SUBSCRIBERS))
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return max(4, min(MOST_SUBSCRIBERS, (limit - others) // DESCRIPTORS_EACH))


def _listen_tcp(endpoint: str) -> plain.socket:
    """As in ZeroMQ, the host may be `*`, or the name of a network interface."""
    host, port = endpoints.host_and_port(endpoint)
    with ExitStack() as on_failure:
        listener = on_failure.enter_context(plain.socket(plain.AF_INET6 if ":" in host else plain.AF_INET))
        for option in (plain.SO_REUSEADDR, plain.SO_KEEPALIVE):  # a peer that lost power would hold its place
            listener.setsockopt(plain.SOL_SOCKET, option, 1)
        listener.setsockopt(plain.IPPROTO_TCP, plain.TCP_KEEPIDLE, 60)
        listener.setsockopt(plain.IPPROTO_TCP, plain.TCP_NODELAY, 1)
        if is_interface := any(host == name for _, name in plain.if_nameindex()):
            listener.setsockopt(plain.SOL_SOCKET, plain.SO_BINDTODEVICE, host.encode())
        address = "0.0.0.0" if is_interface or host == "*" else "127.0.0.1" if host == "localhost" else host
        listener.bind(plain.getaddrinfo(address.encode(), port, flags=plain.AI_NUMERICHOST)[0][4])
        listener.listen()
        on_failure.pop_all()
    return listener


def _listen_ipc(endpoint: str, is_private: bool) -> plain.socket:
    if file := endpoints.socket_file(endpoint):
        Path(file).parent.mkdir(0o700, exist_ok=True)  # under /run or /tmp, a reboot removes it
        _clear(file)
    with ExitStack() as on_failure:
        listener = on_failure.enter_context(plain.socket(plain.AF_UNIX))
        listener.bind(_unix_address(endpoint))
        if file and is_private:
            Path(file).chmod(0o600)  # nobody can connect before `listen`
        listener.listen()
        on_failure.pop_all()
    return listener


def _unix_address(endpoint: str) -> str:
    return endpoints.socket_file(endpoint) or "\0" + endpoint.removeprefix("ipc://@")


def _clear(file: str) -> None:
    """Remove the socket that a dead daemon left, and nothing else."""
    if os.path.lexists(file) and not Path(file).is_socket():
        raise OSError(errno.EEXIST, "a file is in the way")
    with plain.socket(plain.AF_UNIX) as probe:
        probe.settimeout(1)
        if probe.connect_ex(file) == errno.ECONNREFUSED:
            Path(file).unlink()


def _remove(file: str) -> None:
    with suppress(OSError):
        Path(file).unlink()
