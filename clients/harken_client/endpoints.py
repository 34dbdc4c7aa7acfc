"""Where a daemon is found."""

import hashlib
import sys

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5577"


def control_endpoint(publish: str = DEFAULT_ENDPOINT) -> str:
    """Where the daemon that publishes on an endpoint takes requests, unless it was told otherwise."""
    name = "harken-" + hashlib.sha256(publish.encode(errors="replace")).hexdigest()[:16]
    # Linux's abstract sockets need no folder, leave nothing behind, and cannot be bound twice.
    return f"ipc://@{name}" if sys.platform == "linux" else f"ipc:///tmp/{name}"
