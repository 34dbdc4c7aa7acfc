"""The listening loop."""

import logging
import time

from harken.audio.sources import Source
from harken.detection.detector import Detector
from harken.detection.events import Detection, Event, Utterance
from harken.errors import HarkenError
from harken.service.publisher import Publisher
from harken_client import wire

STATUS_EVERY = 2.0  # seconds

log = logging.getLogger("harken")


class Daemon:
    def __init__(self, detector: Detector, source: Source, publisher: Publisher) -> None:
        self._detector, self._source, self._publisher = detector, source, publisher
        self._dropped = 0.0
        self._status_due = 0.0
        self._detections = 0
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self) -> None:
        """Until `stop`, or the end of the source. Subscribers are told why it ended."""
        log.info("listening to %s, publishing on %s", self._source.name, self._publisher.endpoint)
        reason = "crashed"
        try:
            while not self._stopping:
                self._turn()
            reason = "asked to stop"
        except EOFError:
            self._publish(self._detector.flush())
            reason = "the input ended"
        except HarkenError as error:
            reason = str(error)
            raise
        finally:
            self._status("stopped", reason)
        log.info("stopped: %s", reason)

    def _turn(self) -> None:
        if self._publisher.has_new_subscriber() or time.monotonic() >= self._status_due:
            self._status("listening")
        if block := self._source.read(0.2):
            if block.lost:
                log.warning("%.2f s of audio were lost, because the machine was too busy", block.lost)
                self._dropped += block.lost
                self._detector.skip(block.lost)
            self._publish(self._detector.push(block.samples))

    def _publish(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Detection | Utterance):
                kind = wire.Detection if isinstance(event, Detection) else wire.Utterance
                clip = {"clip": ""} if isinstance(event, Detection) else {}
                self._detections += bool(clip)
                self._publisher.send(kind, source=self._source.name, **vars(event), **clip)

    def _status(self, state: str, detail: str = "") -> None:
        self._status_due = time.monotonic() + STATUS_EVERY
        self._publisher.send(
            wire.Status,
            source=self._source.name,
            state=state,
            detail=detail,
            labels=self._detector.vocabulary.labels,
            level=round(self._detector.level, 1),
            seconds=self._detector.seconds,
            dropped=self._dropped,
            sensitivity=self._detector.sensitivity,
            revision=1,
            detections=self._detections,
        )
