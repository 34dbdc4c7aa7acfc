"""The page on a socket."""

import signal
import socket
from collections.abc import Callable, Iterable

import uvicorn

from harken.web.access import Guard
from harken.web.app import make_app
from harken_client import AsyncSubscriber, Control


def serve(
    listener: socket.socket,
    token: str,
    hosts: Iterable[str],
    control: Control,
    subscribe: Callable[..., AsyncSubscriber],
) -> None:
    """Until SIGTERM or Ctrl-C."""
    app = Guard(make_app(control, subscribe, lambda: server.should_exit), token, hosts)
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_level="warning", limit_concurrency=64, timeout_graceful_shutdown=2
    )
    server: uvicorn.Server = uvicorn.Server(config)
    for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn passes the signal on once it has stopped
        signal.signal(number, server.handle_exit)
    server.run([listener])
