"""A client's side of CURVE encryption."""

from pathlib import Path

import zmq

SECRET_FILE, SERVER_FILE = "client.key_secret", "server.key"


def use_keys(socket: zmq.Socket[bytes], folder: str | Path) -> None:
    """Call it before connecting, with a client's folder from `harken keys`. Raises ValueError if that is not one."""
    from zmq.auth import load_certificate  # late, because it imports asyncio

    try:
        socket.curve_publickey, socket.curve_secretkey = load_certificate(Path(folder, SECRET_FILE))
        socket.curve_serverkey, _ = load_certificate(Path(folder, SERVER_FILE))
    except (OSError, ValueError, TypeError, zmq.ZMQError):
        raise ValueError(
            f"cannot read {SECRET_FILE} and {SERVER_FILE} in {folder}: give a client's folder from `harken keys`"
        ) from None
