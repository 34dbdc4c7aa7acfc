"""The daemon's side of `worker.py`. Starting one takes longer than a correction, so one may stand by."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from harken.errors import HarkenError
from harken.service.jobs import Job, Reply, UpToDate, replies

_STAND_BY_SECONDS = 60.0  # no longer, because it takes as much memory as the listener


class Workers:
    """There is at most one process. Any thread may call `stand_by` and `close`, and one thread the rest."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_working = False
        self._wanted_until = 0.0

    def stand_by(self) -> None:
        """A job is likely to come soon."""
        with self._lock, suppress(OSError):  # the job itself will say why none can be started
            self._wanted_until = time.monotonic() + _STAND_BY_SECONDS
            self._started()

    def dismiss_if_idle(self) -> None:
        with self._lock:
            if self._process and time.monotonic() > self._wanted_until:
                self._end()

    def work(self, job: Job, preview: Callable[[UpToDate], None] = lambda _: None) -> Reply:
        with self._lock:
            process, self._is_working = self._started(), True
        try:
            reply, errors = _converse(process, job, preview)
        finally:
            with self._lock:
                self._is_working = False
                self._end()
        if reply is None:
            reason = errors.decode(errors="replace").strip().rpartition("\n")[2] or f"status {process.returncode}"
            raise HarkenError(f"enrolment stopped ({reason}): check that there is enough free memory, and try again")
        if reply.refusal:
            raise HarkenError(*reply.refusal)
        return reply

    def close(self) -> None:
        if process := self._process:  # its write is whole or not at all, and nobody has been told that it is done
            process.kill()

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process and not self._is_working and self._process.poll() is not None:
            self._end()  # it was killed while it stood by
        if self._process is None:
            command, pipe = [sys.executable, "-P", "-m", "harken.service.worker"], subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        return self._process

    def _end(self) -> None:
        if self._process:
            with self._process as process:
                process.kill()
            self._process = None


def _converse(
    process: subprocess.Popen[bytes], job: Job, preview: Callable[[UpToDate], None]
) -> tuple[Reply | None, bytes]:
    """Its last reply if it got that far, and what it wrote to standard error."""
    assert process.stdin and process.stdout and process.stderr
    with ThreadPoolExecutor(1) as aside:
        errors, last = aside.submit(process.stderr.read), None
        try:
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(msgspec.msgpack.encode(job))
            for reply in replies(process.stdout):
                if reply.preview:
                    preview(reply.preview)
                else:
                    last = reply
        except BaseException:
            process.kill()  # or its standard error would never end
            raise
        process.wait()
        return last, errors.result()
