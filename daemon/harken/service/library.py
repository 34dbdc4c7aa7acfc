"""All that the daemon does with its model file, on a thread that the audio never waits for."""

import ctypes
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import msgspec

from harken.detection.detector import Detector
from harken.detection.vocabulary import Vocabulary
from harken.errors import HarkenError
from harken.model import store
from harken.model.description import describe
from harken.service import edits
from harken.service.errors import Busy
from harken.service.logs import log
from harken.service.tasks import Task

_LOOK_EVERY = 2.0  # seconds
_MOST_WAITING = 8

# glibc keeps what a thread has freed, so each reload would leave the process a little larger.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", lambda _: 0)


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.commands: list[dict[str, Any]] = []
        self.problem = ""  # why the file as it is now is not in use
        self._seen: object = None
        self._tasks: queue.Queue[Task] = queue.Queue(_MOST_WAITING)
        self._worker: subprocess.Popen[bytes] | None = None
        self._use: Callable[[Vocabulary], None] = lambda _: None
        self._closed = False

    def read(self, path: Path) -> Vocabulary:
        """Ready to listen with. A model from another release is rebuilt first."""
        self._seen = self._signature()
        model = store.read(path)
        if model.compiled is None:
            log.info("rebuilding %s from its recordings, because another release made it", path)
            rebuilt = self._work(path, edits.Rebuild()).rebuilt
            assert rebuilt is not None
            model = store.Model(*rebuilt)
        vocabulary = Vocabulary(model)
        Detector(vocabulary).warm_up()
        self.path, self.commands, self.problem = path, describe(model), ""
        return vocabulary

    def watch(self, use: Callable[[Vocabulary], None]) -> None:
        """From now on, `use` gets each new model."""
        self._use = use
        threading.Thread(target=self._run, name="library", daemon=True).start()

    def submit(self, work: Callable[[], Any]) -> "Future[Any]":
        """`reload` and `edit` belong in such work."""
        try:
            self._tasks.put_nowait(task := Task(work))
        except queue.Full:
            raise Busy("too many changes to the model are waiting: try again when they are done") from None
        return task.future

    def reload(self, path: Path | None = None) -> None:
        try:
            self._use(self.read(path or self.path))
        except HarkenError as error:
            self.problem = str(error)
            log.warning("keeping the model that is in use: %s", error)
            raise
        finally:
            _trim(0)
        log.info("loaded %s, with %d commands", self.path, len(self.commands))

    def edit(self, edit: edits.Edit) -> edits.Outcome:
        outcome = self._work(self.path, edit)
        self.reload()
        return outcome

    def close(self) -> None:
        self._closed = True
        if worker := self._worker:  # its write is whole or not at all, and nobody has been told that it is done
            worker.kill()

    def _run(self) -> None:
        _trim(0)
        while not self._closed:
            try:
                self._tasks.get(timeout=_LOOK_EVERY).run()
            except queue.Empty:
                if self._signature() != self._seen:
                    Task(self.reload).run()

    def _signature(self) -> object:
        try:
            found = self.path.stat()
        except OSError:
            return None
        return found.st_ino, found.st_size, found.st_ctime_ns

    def _work(self, path: Path, edit: edits.Edit) -> edits.Outcome:
        command, pipe = [sys.executable, "-P", "-m", "harken.service.worker", str(path)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as self._worker:
            output, errors = self._worker.communicate(msgspec.msgpack.encode(edit))
        if status := self._worker.returncode:
            reason = errors.decode(errors="replace").strip().rpartition("\n")[2] or f"status {status}"
            raise HarkenError(f"enrolment stopped ({reason}): check that there is enough free memory, and try again")
        outcome = msgspec.msgpack.decode(output, type=edits.Outcome)
        if outcome.error:
            raise HarkenError(outcome.error)
        return outcome
