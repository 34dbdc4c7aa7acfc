"""All that the daemon does with its model file, on a thread that the audio never waits for."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harken.detection.detector import Detector
from harken.detection.vocabulary import Vocabulary
from harken.editing.edits import Edit
from harken.editing.outcomes import Outcome
from harken.errors import HarkenError, Reason
from harken.model import store
from harken.model.catalogue import Place
from harken.model.description import describe
from harken.model.renames import renames, taught
from harken.model.watching import LOOK_EVERY_SECONDS, Watcher
from harken.native import heap
from harken.recognisers.registry import Compiled
from harken.service.errors import Busy
from harken.service.jobs import Job, UpToDate
from harken.service.logs import log
from harken.service.tasks import Task
from harken.service.workers import Workers
from harken_client.wording import counted

Use = Callable[[Vocabulary, dict[str, str]], None]

_MOST_WAITING = 8


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.commands: list[dict[str, Any]] = []
        self.renamed: dict[str, str] = {}  # from the labels that renames have ended in this run, to today's
        self.places: dict[str, Place] = {}  # of the model's recordings, by id
        self.held = store.Model()  # the model that is in use, without its compiled part
        self.problem = ""  # why the file as it is now is not in use
        self.reason: Reason | None = None  # the same, for programs
        self._watcher = Watcher(path)
        self._tasks: queue.Queue[Task] = queue.Queue(_MOST_WAITING)
        self._workers = Workers()
        self._use: Use = lambda *_: None
        self._try_out: Callable[[Vocabulary], Vocabulary] = lambda vocabulary: vocabulary
        self._closed = False

    def open(self) -> Vocabulary:
        """The first model. Call it before the audio starts, since it makes the forker."""
        only_reference = [self._read(self.path)]  # in a list, so that the forker can free its copy
        self._workers.fork_from_now(forget=only_reference.clear)
        return only_reference.pop()

    def _read(self, path: Path) -> Vocabulary:
        """Ready to listen with. A model from another release is rebuilt first, and an absent one is empty."""
        watcher, problem = Watcher(path), ""
        if path == self.path:
            self._watcher = watcher  # a file that is refused is not tried again until it changes
        try:
            model = store.read(path)
        except HarkenError as error:
            if error.reason != "no_model":
                raise
            model = store.Model(compiled=Compiled())
            log.warning("%s", problem := f"there is no model at {path}: the first recording creates it")
        if model.compiled is None:
            log.info("rebuilding %s from its recordings", path)
            rebuilt = self._workers.work(Job(os.fsencode(path), None)).model
            assert rebuilt is not None
            model.catalogue, model.compiled = rebuilt
        vocabulary = Vocabulary(model)
        Detector(vocabulary).warm_up()
        rows = [row | {"placement": model.catalogue.entries[row["label"]].placement} for row in describe(model)]
        self.path, self._watcher, self.commands, self.problem = path, watcher, rows, problem
        self.reason = "no_model" if problem else None
        self.places = {take.id: place for place in model.catalogue.places() for take in place.takes}
        self.held = store.Model(model.catalogue, history=model.history, wavs=model.wavs)
        return vocabulary

    def watch(self, use: Use, try_out: Callable[[Vocabulary], Vocabulary]) -> None:
        """From now on, `use` gets each new model, and the new label of each command that it has renamed.

        `try_out` gets one that is not saved, and returns the one before.
        """
        self._use, self._try_out = use, try_out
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
            before, vocabulary = taught(self.commands), self._read(path or self.path)
            moved = renames(before, after := taught(self.commands))
            earlier = {old: moved.get(new, new) for old, new in self.renamed.items()}
            self.renamed = {old: new for old, new in (earlier | moved).items() if old not in after and new in after}
            self._use(vocabulary, moved)
        except HarkenError as error:
            self.problem, self.reason = str(error), error.reason
            log.warning("keeping the model that is in use: %s", error)
            raise
        finally:
            heap.give_back()  # or each reload would leave the process a little larger
        log.info("loaded %s, with %s", self.path, counted(len(self.commands), "command"))

    def edit(self, edit: Edit, sensitivity: float) -> Outcome:
        """A correction is listened with before it is saved, and taken back if that fails."""
        with ExitStack() as on_failure:

            def preview(model: UpToDate) -> None:
                before = self._try_out(Vocabulary(store.Model(*model)))
                on_failure.callback(self._try_out, before)
                log.info("listening with the correction, which is being saved")

            outcome = self._workers.work(Job(os.fsencode(self.path), edit, sensitivity), preview).outcome
            on_failure.pop_all()
        assert outcome is not None
        self.reload()
        return outcome

    def close(self) -> None:
        self._closed = True
        self._workers.close()

    def _run(self) -> None:
        heap.give_back()
        while not self._closed:
            try:
                self._tasks.get(timeout=LOOK_EVERY_SECONDS).run()
            except queue.Empty:
                if self._watcher.has_changed():
                    Task(self.reload).run()
