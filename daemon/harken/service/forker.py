"""A sleeping copy of the daemon as it was at its start, which forks each worker.

A new interpreter would spend longer on numba and the kernels than on a correction. The copy has those already, in
memory that it shares with the daemon. Forking the listening daemon could copy a lock that BLAS or PortAudio holds.
"""

import gc
import os
import signal
import socket
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from harken import sources
from harken.native import heap
from harken.service import worker


class Forker:
    """Make it before the audio starts. The sockets' threads hold nothing that a worker uses."""

    def __init__(self, forget: Callable[[], None]) -> None:
        """The copy calls `forget`, to let go of what it would otherwise keep after the daemon has replaced it."""
        self._code = sources.stamps()
        self._line, theirs = socket.socketpair()
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about those threads
            gc.freeze()  # a collection would write to every shared page, and could close a descriptor twice
            self._pid = os.fork()
            if not self._pid:
                _serve(theirs, forget)

    def start(self, line: socket.socket) -> bool:
        """Start a worker with this line to the daemon, unless the copy was killed.

        Nor after an upgrade, when a worker would import new modules beside the old.
        """
        with suppress(OSError):
            if sources.stamps() == self._code:
                return bool(socket.send_fds(self._line, [b"!"], [line.fileno()]))
        return False

    def close(self) -> None:
        with self._line, suppress(ChildProcessError, ProcessLookupError):
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


def _serve(requests: socket.socket, forget: Callable[[], None]) -> NoReturn:
    try:
        forget()
        heap.give_back()
        _close_all_but(requests.fileno())
        while lines := socket.recv_fds(requests, 1, 1)[1]:
            with suppress(OSError), socket.socket(fileno=lines[0]) as line:  # without a worker, the line just ends
                if not os.fork():
                    requests.close()
                    worker.work(line)
            with suppress(ChildProcessError):
                os.wait()
    finally:
        os._exit(0)  # never back into the daemon's code


def _close_all_but(kept: int) -> None:
    """Or the daemon's ports, its first model file and its input would stay open after it has closed them."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor in {int(path.name) for path in Path("/dev/fd").iterdir()} - {0, 1, 2, kept}:
        with suppress(OSError):  # that of the listing itself
            os.close(descriptor)
