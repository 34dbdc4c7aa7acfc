"""The listening loop."""

import math
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from harken.audio import SAMPLE_RATE
from harken.audio.sources import Block, Source
from harken.detection.detector import Detector
from harken.detection.events import Detection, Event, SoundEnd, Utterance
from harken.detection.vocabulary import Vocabulary
from harken.editing.recorder import Recorder
from harken.editing.room_recorder import RoomRecorder
from harken.errors import HarkenError
from harken.installed import VERSION
from harken.service.clips import Clip, Clips
from harken.service.errors import Busy
from harken.service.logs import heard, log
from harken.service.notify import Notifier
from harken.service.publisher import Publisher
from harken.service.tape import Tape
from harken.service.tasks import Task
from harken_client import wire

Result = TypeVar("Result")

_CHORES_EVERY = 0.2  # seconds
_MUTED_AFTER = 60.0  # seconds of digital silence


class Daemon:
    """Other threads reach it through `call`, so the detector and the publisher need no locks."""

    def __init__(
        self, detector: Detector, source: Source, publisher: Publisher, notifier: Notifier, problem: Callable[[], str]
    ) -> None:
        """`problem` says what is wrong with the model file, if anything."""
        self.detector, self.source, self.publisher = detector, source, publisher
        self.tape = Tape()
        self.clips = Clips(self.tape)
        self._notifier, self._problem = notifier, problem
        self._tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()
        self._paused_until = self._hushed_until = -math.inf
        self._recording: tuple[Recorder | RoomRecorder, Future[Any]] | None = None
        self._clipped_seconds = 0.0  # of the take that is being recorded, before its channels were mixed
        self._state, self._detail = "", ""  # as last published
        self._attending: list[str] = []  # wake words, as last published
        self._revision, self._dropped = 1, 0
        self._unheard = 0  # samples that the detector has yet to be told it missed
        self._chores_due = self._status_due = 0.0
        self._sound_at = 0  # the tape's count when it last held more than digital silence
        self._is_ready = self._stopping = False
        self._crash: BaseException | None = None

    def stop(self, crash: BaseException | None = None) -> None:
        """Safe in a signal handler, and from any thread."""
        self._stopping, self._crash = True, self._crash or crash
        self.source.wake()

    def soon(self, work: Callable[[], Result]) -> "Future[Result]":
        """Do the work between two blocks. Safe in a signal handler."""
        self._tasks.put(task := Task(work))
        return task.future

    def call(self, work: Callable[[], Result]) -> Result:
        """From another thread: do the work between two blocks, and wait for it."""
        future = self.soon(work)
        self.source.wake()
        while not self._stopping:
            try:
                return future.result(0.05)
            except TimeoutError:
                continue
        raise Busy("the daemon is stopping: start it again")

    def run(self) -> None:
        """Until `stop`, or the end of the source. Subscribers are told why it ended."""
        reason = "crashed"
        try:
            while not self._stopping:
                self._turn()
            if self._crash:
                raise self._crash
            reason = "asked to stop"
        except EOFError:
            self._publish(self.detector.flush())
            reason = "the input ended"
        except HarkenError as error:
            reason = str(error)
            raise
        finally:
            self._stopping = True
            self._notifier.send("STOPPING=1")
            self.cancel_recording("the daemon stopped: start it again")
            self._publish(self.detector.interrupt())
            self._attend([])
            self._state, self._detail = "stopped", reason
            self.publisher.send(wire.Status, **self.status())
        log.info("stopped: %s", reason)

    def status(self) -> dict[str, Any]:
        return {
            "source": _text(self.source.name),
            "state": self._state,
            "detail": _text(self._detail),
            "labels": self.detector.vocabulary.labels,
            "sensitivity": float(self.detector.sensitivity),
            "revision": self._revision,
            "level": self.tape.level(),
            "seconds": self.tape.count / SAMPLE_RATE,
            "dropped": self._dropped / SAMPLE_RATE,
            "detections": self.publisher.sent[wire.Detection.type],
            "paused": time.monotonic() < self._paused_until,
            "sounds": self.detector.vocabulary.sounds,
            "attending": self._attending,
            "release": VERSION,
        }

    def use(self, vocabulary: Vocabulary, renamed: dict[str, str]) -> None:
        self.detector.use(vocabulary)
        for clip in self.clips.recent():  # or it could no longer be marked
            clip.label = renamed.get(clip.label, clip.label)
        self._revision += 1
        self.announce()

    def try_out(self, vocabulary: Vocabulary) -> Vocabulary:
        """Listen with a model that no file holds, so that clients have nothing new to read. Returns the last one."""
        last = self.detector.vocabulary
        self.detector.use(vocabulary)
        return last

    def pause(self, seconds: float) -> None:
        """A pause of no seconds resumes."""
        self._paused_until = time.monotonic() + seconds if seconds else -math.inf
        self.announce()

    def hush(self, seconds: float) -> None:
        """While a program plays a clip. It has its own clock, so that it can neither end a pause nor shorten one."""
        self._hushed_until = max(self._hushed_until, time.monotonic() + seconds)
        self.announce()

    def record(self, recorder: Recorder | RoomRecorder) -> "Future[Any]":
        if self._recording:
            raise Busy("the daemon is recording already: wait for that take, or cancel it")
        if self.source.fault:
            raise HarkenError(self.source.fault)
        self._recording = recorder, (future := Future[Any]())
        self._clipped_seconds = 0.0
        self.announce()
        return future

    def cancel_recording(self, reason: str) -> None:
        if self._recording:
            (_, future), self._recording = self._recording, None
            future.set_exception(HarkenError(reason))

    def announce(self) -> None:
        """Publish the status now."""
        self._status_due = 0.0
        self._chores(time.monotonic())

    def _turn(self) -> None:
        now = time.monotonic()
        if now >= self._chores_due:
            self._chores(now)
        while not self._tasks.empty():
            self._tasks.get().run()
        if block := self.source.read(0.5):
            self._hear(block)
        # In a quiet room, waking up costs more than listening does. No event comes within five blocks of an onset.
        can_doze = self.detector.is_idle and not self._recording and not self.publisher.wants_levels
        self.source.batch = 5 if can_doze else 1

    def _hear(self, block: Block) -> None:
        if block.lost:
            self._lose(round(block.lost * SAMPLE_RATE))
        self.tape.write(block.samples, block.unmixed)
        if self.tape.count >= self.clips.due:
            self.clips.finish()
        if self.publisher.wants_levels:
            self.publisher.send(wire.Level, level=self.tape.level())
        if self._state == "deaf":
            self.announce()
        if self._state != "listening":
            self._unheard += len(block.samples)
            self._record(block)
            return
        if self._unheard:
            self.detector.skip(self._unheard / SAMPLE_RATE)
            self._unheard = 0
        if events := self.detector.push(block.samples):
            if time.monotonic() < block.expires:
                self._publish(events)
            else:
                log.warning("dropped what was heard, because the machine took too long to decide")
                self._publish([event for event in events if isinstance(event, SoundEnd)])  # late, but still true
        self._attend(self.detector.attending)

    def _attend(self, words: list[str]) -> None:
        for word in sorted({*words} ^ {*self._attending}):
            self.publisher.send(wire.Attention, source=_text(self.source.name), label=word, attending=word in words)
            self._status_due = 0.0
        self._attending = words

    def _lose(self, count: int) -> None:
        if self._state != "deaf":
            log.warning(
                "lost %.2f s of audio, because the machine or the sound server was held up", count / SAMPLE_RATE
            )
        self.tape.skip(count)
        self._dropped, self._unheard = self._dropped + count, self._unheard + count
        self._status_due = 0.0
        self.cancel_recording("some audio was lost, because the machine is too busy: record the take again")

    def _record(self, block: Block) -> None:
        if not self._recording:
            return
        recorder, future = self._recording
        self._clipped_seconds += block.unmixed.clipped_seconds if block.unmixed else 0
        try:
            take = recorder.push(block.samples)
        except HarkenError as error:
            self.cancel_recording(str(error))
        else:
            if take is None:
                return
            self._recording = None
            (clip := self.clips.add(Clip("take"))).hold(take)
            clip.clipped = max(clip.clipped, min(1, self._clipped_seconds * SAMPLE_RATE / len(take)))
            future.set_result({"clip": clip.describe()})
        self.announce()

    def _publish(self, events: list[Event]) -> None:
        source = _text(self.source.name)
        for event in events:
            if isinstance(event, Utterance):
                self.publisher.send(wire.Utterance, source=source, start=event.start, end=event.end, level=event.level)
                continue
            if isinstance(event, SoundEnd):
                times = {"start": event.start, "end": event.end, "seconds": event.seconds}
                self.publisher.send(wire.SoundEnd, source=source, label=event.label, **times)
                continue
            kind = wire.Detection if isinstance(event, Detection) else wire.NearMiss
            clip = Clip(kind.type, event.label, event.confidence, event.text, event.slots)
            self.publisher.send(
                kind,
                source=source,
                clip=clip.id,
                label=event.label,
                kind=event.kind,
                start=event.start,
                end=event.end,
                confidence=event.confidence,
                distance=event.distance,
                level=event.level,
                text=event.text,
                slots=event.slots,
            )
            self.clips.cut(clip, event.start, event.end)
            heard.debug("%s: %r, confidence %.2f, clip %s", kind.type, event.label, event.confidence, clip.id)

    def _chores(self, now: float) -> None:
        self._chores_due = now + _CHORES_EVERY
        self._notifier.feed_watchdog(now)
        if self.detector.level > -100 or self._state != "listening":
            self._sound_at = self.tape.count
        if fault := self.source.fault:
            self.cancel_recording(fault)
        is_paused = now < max(self._paused_until, self._hushed_until)
        state = "recording" if self._recording else "paused" if is_paused else "listening"
        is_muted = self.tape.count - self._sound_at > _MUTED_AFTER * SAMPLE_RATE
        detail = fault or self._problem() or ("the audio is perfectly silent: is it muted?" if is_muted else "")
        has_changed = self._change("deaf" if fault else state, detail)
        if self.publisher.has_new_subscriber() or has_changed or now >= self._status_due:
            self._status_due = now + wire.STATUS_EVERY - 0.5  # chores can be that far apart
            self.publisher.send(wire.Status, **self.status())

    def _change(self, state: str, detail: str) -> bool:
        if (state, detail) == (self._state, self._detail):
            return False
        if self._state == "listening" != state:
            self._publish(self.detector.interrupt())
            self._attend([])
        if state == "deaf":
            log.warning("deaf: %s", detail)
        elif self._state in ("", "deaf"):
            log.info("listening to %s", self.source.name)
        elif "paused" in (state, self._state) and state != self._state:
            log.info("now %s", state)
        self._state, self._detail = state, detail
        self._notifier.send(f"STATUS={state}: {detail or self.source.name}")
        if not self._is_ready:  # also while deaf, or the boot would not finish without a microphone
            self._is_ready = True
            self._notifier.send("READY=1")
        return True


def _text(text: str) -> str:
    """A path that is not UTF-8 cannot go into a message as it is."""
    return text.encode(errors="replace").decode()
