"""systemd's notify protocol, as sd_notify(3) specifies it."""

import math
import os
import socket
import time
from contextlib import suppress


class Notifier:
    """Does nothing outside systemd."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        period = os.environ.get("WATCHDOG_USEC", "")
        is_ours = os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid())
        self._every = int(period) / 3e6 if period.isdecimal() and is_ours else math.inf
        self._fed = -math.inf if self._every < math.inf else time.monotonic()

    def send(self, *assignments: str) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                text = "\n".join(assignment.replace("\n", " ") for assignment in assignments)
                sender.sendto(text.encode(errors="replace"), socket.MSG_DONTWAIT, self._address)

    def feed_watchdog(self, now: float) -> None:
        if now - self._fed >= self._every:
            self._fed = now
            self.send("WATCHDOG=1")
