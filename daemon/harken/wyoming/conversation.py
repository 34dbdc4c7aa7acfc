"""One connection's side of the Wyoming protocol: events in, events out, and no sockets."""

import logging
import unicodedata
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import msgspec
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioChunkConverter, AudioStart, AudioStop
from wyoming.event import Event, Eventable
from wyoming.info import AsrModel, AsrProgram, Attribution, Describe, Info, WakeModel, WakeProgram
from wyoming.ping import Ping, Pong
from wyoming.wake import Detect, Detection, NotDetected

from harken.audio import SAMPLE_RATE
from harken.audio.convert import from_pcm
from harken.detection import events
from harken.detection.detector import Detector
from harken.detection.vocabulary import Vocabulary
from harken.errors import HarkenError
from harken.features import STEP_SAMPLES
from harken.installed import VERSION
from harken.service.logs import Limit
from harken.wyoming.transcript import languages, transcript

_MOST_COMMANDS_IN_A_REQUEST = 16  # an endless stream must not fill the memory

log = logging.getLogger("harken")
faults = logging.getLogger("harken.wyoming")  # of clients, which come back at once and repeat them
faults.addFilter(Limit())


# The wyoming library does not check what it reads, so these do.
class _Request(msgspec.Struct):
    names: list[str] | None = None
    context: dict[str, Any] | None = None
    language: str | None = None


class _Audio(msgspec.Struct):
    rate: Annotated[int, msgspec.Meta(le=1 << 31)]
    width: Literal[1, 2, 3, 4]
    channels: int
    timestamp: Annotated[float, msgspec.Meta(ge=-(2**53), le=2**53)] | None = None


class Conversation:
    """With `labels`, only those are wake words. The model's other commands still compete with them."""

    def __init__(self, labels: Sequence[str], sensitivity: float) -> None:
        self._labels, self._sensitivity = labels, sensitivity
        self._request = _Request()
        self._detector: Detector | None = None
        self._format = 0, 0  # the detector's rate and channels
        self._held = bytearray()  # 16-bit audio that does not yet complete one of the detector's steps
        self._step_bytes = 0
        self._width = 2  # bytes in a sample of the last chunk
        self._has_detected = False
        self._said: deque[events.Detection] | None = None  # so far, if this stream is to be transcribed

    @property
    def wanted_bytes(self) -> int:
        """The client's audio that would complete a step. Less gets no answer, but a transcript's end must not wait."""
        if self._detector is None or self._said is not None:
            return 0
        return (self._step_bytes - len(self._held)) // 2 * self._width

    def answer(self, event: Event, vocabulary: Vocabulary) -> Sequence[Eventable]:
        """Raises HarkenError on a malformed event. Events of other types are ignored, as the protocol asks."""
        try:
            if AudioChunk.is_type(event.type):
                return self._hear(msgspec.convert(event.data, _Audio), event.payload or b"", vocabulary)
            if Detect.is_type(event.type):
                self._select(msgspec.convert(event.data, _Request), vocabulary)
            if Transcribe.is_type(event.type):
                self._request, self._detector = msgspec.convert(event.data, _Request), None
                self._said = deque(maxlen=_MOST_COMMANDS_IN_A_REQUEST)
        except msgspec.ValidationError as error:
            raise HarkenError(f"a malformed {event.type} event: {error}") from None
        if Describe.is_type(event.type):
            return [self._describe(vocabulary)]
        if Ping.is_type(event.type):
            return [Pong(event.data.get("text"))]
        if AudioStop.is_type(event.type):
            last = self._report(self._push(len(self._held)) + self._detector.flush(), None) if self._detector else []
            answers = last if self._has_detected else [NotDetected(self._request.context)]
            if self._said is not None:
                answers = [self._transcript(self._said, vocabulary)]
                self._said.clear()
            self._detector, self._has_detected = None, False
            return answers
        if AudioStart.is_type(event.type):
            self._detector, self._has_detected = None, False
        return []

    def _offered(self, vocabulary: Vocabulary) -> list[str]:
        return [label for label in vocabulary.labels if label in self._labels or not self._labels]

    def _describe(self, vocabulary: Vocabulary) -> Info:
        common: dict[str, Any] = {"attribution": Attribution("Harken", ""), "installed": True, "version": VERSION}
        models = [
            WakeModel(name=label, description=label, phrase=label, languages=[], **common)
            for label in self._offered(vocabulary)
        ]
        info = Info(wake=[WakeProgram(name="Harken", description="Your own wake words", models=models, **common)])
        if spoken := languages(vocabulary):
            common |= {"name": "Harken", "description": "Your own sentences"}
            info.asr = [AsrProgram(models=[AsrModel(languages=spoken, **common)], **common)]
        return info

    def _transcript(self, said: Iterable[events.Detection], vocabulary: Vocabulary) -> Transcript:
        wake_words = {*self._labels, *(setting.after[0] for setting in vocabulary.settings.values() if setting.after)}
        text = transcript(said, vocabulary, wake_words, self._request.language)
        log.info("transcribed %r", text)
        return Transcript(text, self._request.context)

    def _select(self, request: _Request, vocabulary: Vocabulary) -> None:
        """An unknown name gets no error, on which Home Assistant would reconnect without end."""
        self._request = _Request([unicodedata.normalize("NFC", name) for name in request.names or []], request.context)
        if self._said is not None:
            self._said = self._detector = None
        if unknown := set(self._request.names or []) - set(self._offered(vocabulary)):
            faults.warning("%r is not a wake word here: enrol it, or choose another", min(unknown)[:100])

    def _hear(self, audio: _Audio, pcm: bytes, vocabulary: Vocabulary) -> Sequence[Eventable]:
        if self._detector is None or self._format != (audio.rate, audio.channels):
            self._format = audio.rate, audio.channels
            self._detector = Detector(
                # Home Assistant has heard its wake word by the time that it asks for a transcript.
                vocabulary if self._said is None else vocabulary.awake(),
                rate=audio.rate,
                channels=audio.channels,
                sensitivity=self._sensitivity,
            )
            self._held.clear()
            # A resampler moves the steps' edges, so at another rate nothing is held back.
            self._step_bytes = 2 * audio.channels * (STEP_SAMPLES if audio.rate == SAMPLE_RATE else 1)
        elif self._said is None and self._detector.vocabulary is not vocabulary:
            self._detector.use(vocabulary)
        if len(pcm) % (audio.width * audio.channels):
            raise HarkenError("an audio-chunk ends in the middle of a sample: send whole samples")
        if audio.width != 2:
            pcm = AudioChunkConverter(width=2).convert(AudioChunk(audio.rate, audio.width, audio.channels, pcm)).audio
        self._held += pcm
        self._width = audio.width
        if (held := len(self._held)) < self._step_bytes:
            return ()
        return self._report(self._push(held - held % self._step_bytes), audio.timestamp)

    def _push(self, count_bytes: int) -> list[events.Event]:
        assert self._detector is not None
        pcm, self._held = bytes(self._held[:count_bytes]), self._held[count_bytes:]
        return self._detector.push(from_pcm(pcm))

    def _report(self, heard: list[events.Event], timestamp: float | None) -> Sequence[Eventable]:
        assert self._detector is not None
        if self._said is not None:
            self._said += (event for event in heard if isinstance(event, events.Detection))
            return []
        answers = []
        for event in heard:
            if isinstance(event, events.Detection) and self._wants(event.label, self._detector.vocabulary):
                log.info("heard %r, confidence %.2f", event.label, event.confidence)
                milliseconds = round(1000 * self._detector.seconds if timestamp is None else timestamp)
                answers.append(Detection(event.label, milliseconds, context=self._request.context))
                self._has_detected = True
        return answers

    def _wants(self, label: str, vocabulary: Vocabulary) -> bool:
        return label in self._offered(vocabulary) and label in (self._request.names or [label])
