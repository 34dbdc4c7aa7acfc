"""What each control request does. Slow work goes to the library's thread, and the rest between two blocks."""

import dataclasses
import io
import logging
import math
import os
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, assert_never

import msgspec

from harken.audio.convert import from_pcm
from harken.audio.files import write_wav
from harken.audio.microphone import Microphone
from harken.editing import edits
from harken.editing.outcomes import Outcome
from harken.editing.recorder import new_recorder
from harken.editing.room_recorder import RoomRecorder
from harken.errors import HarkenError
from harken.model.catalogue import MOST_BACKGROUND
from harken.service import requests
from harken.service.backup import Backups
from harken.service.config import Config
from harken.service.daemon import Daemon
from harken.service.library import Library
from harken.service.logs import heard, log
from harken.service.pauses import note_pause, pause_left
from harken.service.tasks import then

Reply = dict[str, Any]

_OUTCOME_FIELDS = ("summary", "change", "added", "skipped", "recordings", "unmended", "lost")
_FIXED = ("publish", "control", "keys")  # settings that need a restart


class Handlers:
    def __init__(self, daemon: Daemon, library: Library, config: Config, reread: Callable[[], Config]) -> None:
        self._daemon, self._library, self._config, self._reread = daemon, library, config, reread
        self._backups = Backups()
        self._set_logging()

    def __call__(self, request: requests.Request) -> "Reply | Future[Reply]":
        daemon = self._daemon
        match request:
            case requests.Status():
                return self._status()
            case requests.Pause(seconds):
                return self._pause(seconds or math.inf)
            case requests.Resume():
                return self._pause(0)
            case requests.Hush():
                return self._status(lambda: daemon.hush(request.seconds))
            case requests.SetSensitivity(value, label):
                if label is None:
                    return self._status(lambda: self._set_sensitivity(value))
                return self._edit(edits.Configure(label, value))
            case requests.Reload():
                return self._library.submit(self._reload)
            case requests.Record(kind):
                recorder = new_recorder(kind)
                return daemon.call(lambda: daemon.record(recorder))
            case requests.Cancel():
                return self._status(self._cancel)
            case requests.Background(seconds):
                return self._record_room(seconds)
            case requests.Clips():
                places, clips = self._library.places, daemon.call(daemon.clips.recent)
                return {"clips": [clip.describe(places.get(clip.take)) for clip in clips]}
            case requests.Audio():
                return {"wav": self._wav(request.id)}
            case requests.Keep():
                return self._keep(request)
            case requests.Commands():
                return self._contents()
            case requests.History():
                return {"changes": [change.describe() for change in reversed(self._library.held.history.changes)]}
            case requests.Backup():
                return self._library.submit(lambda: self._backups.make(self._library.path))
            case requests.Piece(name, offset):
                return {"data": self._backups.piece(name, offset)}
            case _:
                return self._edit(_as_edit(request))

    def _status(self, first: Callable[[], None] = lambda: None) -> Reply:
        daemon, config = self._daemon, self._config

        def work() -> Reply:
            first()
            return daemon.status() | daemon.tape.reading()

        return daemon.call(work) | {
            "daemon": daemon.publisher.name,
            "run": daemon.publisher.run,
            "uptime": daemon.publisher.uptime,
            "pid": os.getpid(),
            "model": str(self._library.path),
            "publish": config.publish,
            "control": config.control_endpoint,
        }

    def _contents(self) -> Reply:
        catalogue = self._library.held.catalogue
        lists = [named for grammar in catalogue.grammars.values() for named in grammar.lists.items()]
        return {
            "commands": self._library.commands,
            "background": msgspec.to_builtins(catalogue.background),
            "lists": {name: [value.said for value in held.values] for name, held in lists},
            "renamed": self._library.renamed,
            "fault": self._library.reason,
        }

    def _pause(self, seconds: float) -> Reply:
        reply = self._status(lambda: self._daemon.pause(seconds))
        note_pause(self._config, seconds)
        return reply

    def _set_sensitivity(self, value: float) -> None:
        self._daemon.detector.use(sensitivity=value)
        self._daemon.announce()

    def _set_logging(self) -> None:
        heard.setLevel(logging.DEBUG if self._config.log_detections else logging.INFO)

    def _cancel(self) -> None:
        self._daemon.cancel_recording("the recording was cancelled")
        self._daemon.announce()

    def _wav(self, wanted: str) -> bytes:
        for clip in self._daemon.call(self._daemon.clips.recent):
            if clip.id == wanted:
                write_wav(wav := io.BytesIO(), from_pcm(clip.pcm))
                return wav.getvalue()
        return self._library.held.wav(wanted).whole()

    def _edit(self, edit: edits.Edit, after: Callable[[Outcome], None] = lambda _: None) -> "Future[Reply]":
        def work() -> Reply:
            after(outcome := self._library.edit(edit, self._daemon.detector.sensitivity))
            shown = {name: getattr(outcome, name) for name in _OUTCOME_FIELDS}
            return self._status() | dict(msgspec.to_builtins(shown))

        return self._library.submit(work)

    def _keep(self, request: requests.Keep) -> "Future[Reply]":
        clips = self._daemon.call(lambda: [self._daemon.clips.get(wanted) for wanted in request.clips])
        if request.label is None and not request.background and not all(clip.label for clip in clips):
            raise HarkenError("a take has no label of its own: say which command it is")
        audio: list[edits.Audio] = [edits.Clip(clip.name, clip.pcm) for clip in clips]
        labelled = [(c.label if request.label is None else request.label, a) for c, a in zip(clips, audio, strict=True)]

        def remember(outcome: Outcome) -> None:
            for clip, fate in zip(clips, outcome.recordings, strict=True):
                clip.take = fate.take.id if fate.take else clip.take

        if request.background:
            return self._edit(edits.AddBackground(audio), remember)
        if request.wrong:
            return self._edit(edits.AddWrong(labelled), remember)
        # A command's own clip under a mistyped label would make a rival that takes the command over.
        is_correction = request.new is None and any(clip.type != "take" for clip in clips)
        return self._edit(edits.AddTakes(labelled, request.kind, False if is_correction else request.new), remember)

    def _record_room(self, seconds: float) -> "Future[Reply]":
        """What is sure to be refused is refused before the minutes of recording."""
        daemon, catalogue, recorder = self._daemon, self._library.held.catalogue, RoomRecorder(seconds)
        if self._library.problem:
            raise HarkenError(self._library.problem, self._library.reason)
        if seconds + sum(take.seconds for take in catalogue.background) > MOST_BACKGROUND:
            raise HarkenError(
                f"a model holds at most {MOST_BACKGROUND / 60:g} minutes of background: remove some", "over_limit"
            )

        def keep(recorded: Reply) -> "Future[Reply]":
            clip = daemon.clips.pop(recorded["clip"]["id"])
            return self._edit(edits.AddBackground([edits.Clip(clip.name, clip.pcm)]))

        return daemon.call(lambda: then(daemon.record(recorder), keep))

    def _reload(self) -> Reply:
        """All or nothing: with a fault in the configuration or the model, the daemon goes on as it was."""
        try:
            old, new = self._config, self._reread()
        except HarkenError as error:
            log.warning("keeping the configuration that is in use: %s", error)
            raise
        self._library.reload(new.model)
        if fixed := {key: getattr(old, key) for key in _FIXED if getattr(old, key) != getattr(new, key)}:
            log.warning("restart the daemon for a change of %s to take effect", " and ".join(fixed))
        self._config = dataclasses.replace(new, **fixed)
        if new.model != old.model:  # the note of a pause lies beside the model
            left = pause_left(old)
            note_pause(old, 0)
            note_pause(self._config, left)
        self._set_logging()
        self._daemon.publisher.name = new.name
        if (new.device, new.channel) != (old.device, old.channel) and isinstance(self._daemon.source, Microphone):
            self._daemon.source.switch(new.device, new.channel)
        if new.sensitivity != old.sensitivity:  # otherwise what was set through this socket stays
            return self._status(lambda: self._set_sensitivity(new.sensitivity))
        return self._status()


def _as_edit(request: requests.EditRequest) -> edits.Edit:
    match request:
        case requests.Type():
            return edits.Type(**msgspec.structs.asdict(request))
        case requests.Remove(label, take):
            return edits.Remove([label or ""]) if take is None else edits.Remove(takes=[take], holder=label)
        case requests.Set(label, sensitivity, fires, after, within, voices):
            return edits.Configure(label, sensitivity, fires, after, within, voices)
        case requests.Rename(label, to):
            return edits.Rename(label, to)
        case requests.Move(take, to, label, wrong, new):
            return edits.Move(take, to, label, wrong, new)
        case requests.Undo(change):
            return edits.Undo(change)
        case requests.Redo(change):
            return edits.Redo(change)
        case requests.Erase():
            return edits.Erase()
        case requests.Rebuild():
            return edits.Rebuild()
        case _:
            assert_never(request)
