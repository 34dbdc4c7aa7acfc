"""Logging that suits journald, and that cannot wear out an SD card."""

import faulthandler
import logging
import os
import sys
import time
from collections.abc import Callable

BURST, PERIOD = 10, 3600.0  # lines of one kind, in so many seconds

log = logging.getLogger("harken")
heard = logging.getLogger("harken.heard")  # detections, which are logged only on request, and then all

_PRIORITIES = {logging.INFO: 6, logging.WARNING: 4}


class Limit(logging.Filter):
    """Lines are of one kind if they have the same format string."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._clock = clock
        self._kinds: dict[str, tuple[float, int]] = {}  # when its period began, and its count since

    def filter(self, record: logging.LogRecord) -> bool:
        now, kind = self._clock(), record.msg
        began, count = self._kinds.get(kind, (now, 0))
        if now - began > PERIOD:
            if count > BURST:
                record.msg += f" ({count - BURST} more like this were not logged)"
            began, count = now, 0
        elif count == BURST - 1:
            record.msg += " (no more like this will be logged for up to an hour)"
        self._kinds[kind] = began, count + 1
        return count < BURST


class _Formatter(logging.Formatter):
    def __init__(self, printable: Callable[[str], str]) -> None:
        super().__init__()
        stream = os.fstat(2)
        self._printable = printable
        self._is_journal = os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"

    def formatMessage(self, record: logging.LogRecord) -> str:
        """The journal adds the time, and reads the priority from a prefix."""
        prefix = f"<{_PRIORITIES.get(record.levelno, 3)}>" if self._is_journal else ""
        return prefix + self._printable(record.message)


def start(printable: Callable[[str], str]) -> None:
    """`printable` makes one harmless line of any text."""
    # A descriptor of its own, because number 2 is pointed elsewhere while PortAudio is in use.
    handler = logging.StreamHandler(os.fdopen(os.dup(sys.stderr.fileno()), "w", errors="backslashreplace"))
    faulthandler.enable(handler.stream)  # a crash in native code says where it was
    handler.setFormatter(_Formatter(printable))
    log.addHandler(handler)
    log.addFilter(Limit())
    log.setLevel(logging.INFO)
