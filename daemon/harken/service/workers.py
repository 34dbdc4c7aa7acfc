"""The daemon's side of `worker.py`."""

import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from harken.errors import HarkenError
from harken.service.forker import Forker
from harken.service.jobs import Job, Reply, UpToDate, receive, send


class Workers:
    """There is at most one at a time. Any thread may call `close`, and one thread the rest."""

    def __init__(self) -> None:
        self._forker: Forker | None = None
        self._line: socket.socket | None = None  # to the last worker

    def fork_from_now(self, forget: Callable[[], None]) -> None:
        """Until then, or if the forker cannot, each worker is a new interpreter."""
        with suppress(OSError):
            self._forker = Forker(forget)

    def work(self, job: Job, preview: Callable[[UpToDate], None] = lambda _: None) -> Reply:
        last = None
        with self._started() as self._line, suppress(ConnectionError), self._line.makefile("rwb") as stream:
            send(job, stream)
            while reply := receive(Reply, stream):
                if reply.preview:
                    preview(reply.preview)
                else:
                    last = reply
        if last is None:
            raise HarkenError(
                "enrolment was killed: unless the daemon is stopping, check that there is enough free memory"
            )
        if last.refusal:
            raise HarkenError(*last.refusal)
        return last

    def close(self) -> None:
        if line := self._line:
            with suppress(OSError):  # that worker has finished
                line.shutdown(socket.SHUT_RDWR)
        if self._forker:
            self._forker.close()

    @contextmanager
    def _started(self) -> Iterator[socket.socket]:
        """The line to a new worker, which ends when that is closed."""
        ours, theirs = socket.socketpair()
        with ExitStack() as process, ours:
            with theirs:
                if not (self._forker and self._forker.start(theirs)):
                    command = [sys.executable, "-P", "-m", "harken.service.worker"]
                    # In a group of its own, Ctrl-C does not make it print a traceback.
                    process.enter_context(subprocess.Popen(command, stdin=theirs.fileno(), process_group=0))
            yield ours
