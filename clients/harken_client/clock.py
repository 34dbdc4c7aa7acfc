"""When a message was sent, on this machine's clock. Wall clocks play no part, because they jump."""

import time
from collections import deque

_SPANS = 8  # of a second or more each, over which the quickest delivery is remembered


def now() -> float:
    """Monotonic seconds. On Linux they go on while the machine is suspended, as a command's age does."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic()


class DaemonClock:
    """Relates one run's `uptime` to `now`, by the quickest of its recent deliveries.

    Only the recent ones count, because two machines' clocks drift apart by seconds a day.
    """

    def __init__(self) -> None:
        self._offsets: deque[float] = deque(maxlen=_SPANS)
        self._span_ends = float("-inf")

    def observe(self, uptime: float, received: float) -> None:
        if received >= self._span_ends:
            self._offsets.append(received - uptime)
            self._span_ends = received + 1
        self._offsets[-1] = min(self._offsets[-1], received - uptime)

    def sent(self, uptime: float) -> float:
        return uptime + min(self._offsets)
