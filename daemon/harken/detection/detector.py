"""The whole line from samples to events. It has no threads, sockets, files or clock."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.convert import Converter
from harken.detection import pauses
from harken.detection.arbiter import Arbiter
from harken.detection.events import Detection, Event, NearMiss, SoundEnd, Utterance
from harken.detection.evidence import confidence
from harken.detection.rules import Decision, Ending, Rules
from harken.detection.vocabulary import Vocabulary
from harken.errors import HarkenError
from harken.features import FRAME_RATE, FRAME_SAMPLES, STEP_FRAMES, STEP_SAMPLES
from harken.features.gate import HANGOVER, Gate, Stretch
from harken.features.timeline import MOST_FRAMES_AT_ONCE, Frames, Timeline
from harken.model.catalogue import DEFAULT_SENSITIVITY, checked_sensitivity
from harken.native.jit import kernel
from harken.recognisers.contract import LOOK_BACK_FRAMES, Candidate, Listener

_LONGEST_UTTERANCE_FRAMES = 30 * FRAME_RATE  # endless speech is reported in pieces
_LOUDEST = np.float32(1e5)
_BUFFER_SAMPLES = MOST_FRAMES_AT_ONCE * FRAME_SAMPLES
_FLOAT = np.dtype(np.float32)


@kernel
def _copy_finite(samples: Floats, first: int, count: int, out: Floats, at: int) -> None:
    """One NaN or infinity would stay in the noise floors for ever."""
    source, target = samples[first : first + count], out[at : at + count]
    for n in range(len(source)):
        target[n] = source[n] if abs(source[n]) < _LOUDEST else np.float32(0)


class Detector:
    """Finds a vocabulary's commands and sounds in one stream. Its events do not depend on how that is cut."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        *,
        rate: float = SAMPLE_RATE,
        channels: int = 1,
        sensitivity: float = DEFAULT_SENSITIVITY,
    ) -> None:
        self._rate, self._channels, self._is_native = rate, channels, (rate, channels) == (SAMPLE_RATE, 1)
        self.vocabulary, self.sensitivity = vocabulary, checked_sensitivity(sensitivity)
        self.level = -110.0  # dBFS, of the latest 20 ms
        self._buffer = np.zeros(_BUFFER_SAMPLES, np.float32)
        self._origin = self._taken = 0  # samples before the last restart, and since
        self._cut_off: list[Event] = []  # the ends of sounds that a restart interrupted, until they are returned
        self._restart()

    @property
    def seconds(self) -> float:
        """The stream's time: all the audio that was pushed or skipped."""
        return (self._origin + self._taken) / SAMPLE_RATE

    @property
    def is_idle(self) -> bool:
        """Whether the gate is shut. If so, a command cannot end for some tenths of a second."""
        return self._utterance is None

    @property
    def attending(self) -> list[str]:
        """The wake words that were heard so recently that their commands count now."""
        return self._arbiter.attention.wake_words(self._taken // FRAME_SAMPLES)

    def push(self, block: ArrayLike) -> list[Event]:
        """Take float samples from -1 to 1, int16 or int32, shaped (samples,) or (samples, channels)."""
        samples = np.asarray(block)
        if self._is_native and samples.ndim == 1 and samples.dtype == _FLOAT:
            return self._take(samples)
        if samples.dtype.kind == "i" and samples.itemsize in (2, 4):
            samples = samples * np.float32(2.0 ** (1 - 8 * samples.itemsize))
        is_interleaved = samples.ndim == 1 and not len(samples) % self._channels
        if samples.dtype.kind != "f" or not (is_interleaved or samples.shape[1:] == (self._channels,)):
            raise HarkenError(
                f"cannot take {samples.dtype} of shape {samples.shape}: give float, int16 or int32, "
                f"as (samples, {self._channels})"
            )
        samples = samples.astype(np.float32, copy=False)
        return self._take(self._converter.push(samples.reshape(-1, self._channels)))

    def flush(self) -> list[Event]:
        """End the stream, and decide what is still open as if silence followed. Another stream may be pushed after."""
        events = self._take(self._converter.push(np.zeros((0, self._channels), np.float32), last=True))
        taken, self._end = self._taken, self.seconds
        events += self._take(np.zeros(2 * HANGOVER * STEP_SAMPLES, np.float32))
        events += map(self._event, self._arbiter.end_stream())
        self._taken = taken
        self._restart()
        return events

    def interrupt(self) -> list[Event]:
        """No audio will come for a while. Returns the ends of the sounds that were going on."""
        self.skip()
        return self._take(self._buffer[:0])

    def skip(self, seconds: float = 0.0) -> None:
        """Audio was lost or left out. Nothing that was half heard fires later, and times stay those of the stream."""
        self._cut_off += [self._event(due) for due in self._arbiter.end_stream() if isinstance(due, Ending)]
        self._taken += round(seconds * SAMPLE_RATE)
        self._restart()

    def use(self, vocabulary: Vocabulary | None = None, *, sensitivity: float | None = None) -> None:
        """Change the model or the overall sensitivity, without losing audio."""
        features = self.vocabulary.features
        self.sensitivity = self.sensitivity if sensitivity is None else checked_sensitivity(sensitivity)
        self.vocabulary = vocabulary or self.vocabulary
        if self.vocabulary.features == features:
            self._arbiter.use(Rules(self.vocabulary.settings, self.sensitivity))
            self._start_listeners(kept=self._listeners)
        else:
            self.skip()

    def warm_up(self) -> None:
        """Load or compile every kernel now, so that the first command does not wait for that."""
        time = np.arange(16 * STEP_SAMPLES)
        Detector(self.vocabulary).push(np.sin(time**2.0) * (time > 4 * STEP_SAMPLES))  # a burst of noise
        for recogniser in self.vocabulary.recognisers:
            recogniser.warm_up()

    def _restart(self) -> None:
        """Frames are numbered from here."""
        self._origin, self._taken, self._end = self._origin + self._taken, 0, np.inf
        self._converter: Converter = Converter(self._rate, self._channels)
        self._gate = Gate()
        self._timeline = Timeline(self.vocabulary.features, LOOK_BACK_FRAMES)
        self._arbiter = Arbiter(self._timeline, Rules(self.vocabulary.settings, self.sensitivity))
        self._utterance: tuple[int, float] | None = None  # its first frame, and its level so far
        self._start_listeners(kept={})

    def _start_listeners(self, kept: dict[Hashable, Listener]) -> None:
        recognisers = self.vocabulary.recognisers
        self._listeners = {r.version: kept.get(r.version) or r.listener(self._timeline) for r in recognisers}
        self._to_speech = [self._listeners[r.version] for r in recognisers if r.hears == "speech"]
        self._to_audio = [self._listeners[r.version] for r in recognisers if r.hears == "audio"]

    def _take(self, samples: Floats) -> list[Event]:
        if not samples.flags.carray:  # read-only or strided: the kernel would be compiled anew, while the audio waits
            samples = samples.copy()
        events, self._cut_off = self._cut_off, []
        first, total = 0, len(samples)
        while first < total:
            held = self._taken % STEP_SAMPLES
            # One step at a time keeps the events of speech and of sounds in one order, whatever the blocks are.
            count = min(total - first, (STEP_SAMPLES if self._to_audio else _BUFFER_SAMPLES) - held)
            _copy_finite(samples, first, count, self._buffer, held)
            first, self._taken = first + count, self._taken + count
            if whole := (held + count) // STEP_SAMPLES * STEP_SAMPLES:
                steps = self._buffer[:whole]
                for stretch in self._gate.push(steps, self._still_speaks):
                    events += self._hear_speech(stretch)
                if self._to_audio:
                    events += self._hear_audio(steps)
                self.level = self._gate.levels.item(-1)
                if whole < held + count:
                    self._buffer[: held + count - whole] = self._buffer[whole : held + count]
        return events

    def _still_speaks(self) -> bool:
        return bool(self._to_speech) and pauses.is_yet_to_come(self._timeline)

    def _hear_speech(self, stretch: Stretch) -> list[Event]:
        first, levels = stretch.first * STEP_FRAMES, stretch.levels
        (start, loudest), stop = self._utterance or (first, -np.inf), first + len(levels)
        if stop > start + _LONGEST_UTTERANCE_FRAMES:
            cut = start + _LONGEST_UTTERANCE_FRAMES - first
            before = Stretch(stretch.first, stretch.samples[: cut * FRAME_SAMPLES], levels[:cut], False)
            after = Stretch(
                stretch.first + cut // STEP_FRAMES, stretch.samples[cut * FRAME_SAMPLES :], levels[cut:], stretch.closes
            )
            return self._hear_speech(before) + self._hear_speech(after)
        decisions: list[Decision] = []
        if self._to_speech:  # a model of sounds alone needs no encoder
            frames = self._timeline.push(first, stretch.samples, levels)
            decisions = self._arbiter.judge_speech(self._candidates(self._to_speech, frames), frames)
        if stretch.closes:
            decisions += self._arbiter.end_utterance([c for one in self._to_speech for c in one.end_utterance()])
            self._timeline.end_utterance()
        events = list(map(self._event, decisions)) if decisions else []
        self._utterance = start, (loudest := max(loudest, *levels.tolist()))
        if stretch.closes or stop == start + _LONGEST_UTTERANCE_FRAMES:
            events.append(Utterance(self._time(start), self._time(stop), round(loudest, 1)))
            self._utterance = None
        return events

    def _hear_audio(self, step: Floats) -> list[Event]:
        stop = self._taken // FRAME_SAMPLES
        frames = Frames(stop - STEP_FRAMES, stop, step.reshape(STEP_FRAMES, FRAME_SAMPLES))
        decisions = self._arbiter.judge_audio(self._candidates(self._to_audio, frames), frames)
        return list(map(self._event, decisions)) if decisions else []

    def _candidates(self, listeners: list[Listener], frames: Frames) -> list[Candidate]:
        found: list[Candidate] = []
        for listener in listeners:
            found += listener.push(frames, self._arbiter.floor)
        return found

    def _event(self, decision: Decision | Ending) -> Event:
        if isinstance(decision, Ending):
            return SoundEnd(decision.label, self._time(decision.start), self._time(decision.stop))
        c = decision.candidate
        figures = round(confidence(decision.evidence), 4), round(c.distance, 4), round(c.level, 1)
        kind = Detection if decision.fires else NearMiss
        return kind(c.label, c.kind, self._time(c.start), self._time(c.stop), *figures, c.text, dict(c.slots or {}))

    def _time(self, frame: int) -> float:
        return round(min((self._origin + max(frame, 0) * FRAME_SAMPLES) / SAMPLE_RATE, self._end), 4)
