"""Windows for the network to learn from. Those of one kind come from different clips, rooms, noises and microphones."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.fft
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from harken.arrays import Floats, Ints
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import equaliser, gaussian, room, steady_noise
from harken.features import FRAME_SAMPLES
from harken.features.sound_frames import loudest
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.windows import Window, windows_of
from sound_recipe.invented import clips_of_a_kind
from sound_recipe.teacher import Teacher

_LEAD_SAMPLES, _TAIL_SAMPLES, _LONGEST_SAMPLES = SAMPLE_RATE // 4, SAMPLE_RATE, 3 * SAMPLE_RATE // 2
_NOISE_DB = 12, 55  # below the sound's loudest frame
_INVENTED_KINDS, _COPIES = 4_500, 5  # and the copies of each
_RECORDED_ODDS = 1.5  # of being drawn, against an invented kind
_VOICE_SHARE = 0.15  # of the copies, whose noise is speech or music
_CONTEXT_FRAMES = 12  # that the teacher hears around a window's loud part
WINDOWS_PER_COPY = 3


def _levels(clip: Floats) -> Floats:
    return np.asarray(clip[: len(clip) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES).std(axis=1))


def table(windows: Iterable[Window]) -> NDArray[np.float16]:
    """(windows, frames, DIMENSIONS + 1), with the weights as a last column."""
    return np.array([np.column_stack([window.frames, window.weights]).astype(np.float16) for window in windows])


def loud_part(rng: Generator, clip: Floats) -> Floats:
    """Up to 1.5 s from a little before one of its loud frames, without the silence after it."""
    levels = _levels(clip)
    audible = np.flatnonzero(levels >= levels.max() / 100)
    first = max(rng.choice(np.flatnonzero(levels >= levels.max() / 2)) - rng.integers(15, 60), audible[0])
    return clip[first * FRAME_SAMPLES : (audible[-1] + 1) * FRAME_SAMPLES][:_LONGEST_SAMPLES]


class Stage:
    """Unlike enrolment, it has real rooms and real noises."""

    def __init__(
        self, rng: Generator, rooms: Sequence[Floats], noises: Sequence[Floats], voices: Sequence[Floats]
    ) -> None:
        self._rng, self._voices, self._teacher = rng, voices, Teacher()
        self._hiss = gaussian(rng, 8 * SAMPLE_RATE)
        made_up = [room(rng, rng.uniform(0.15, 1), rng.uniform(-6, 12)) for _ in range(200)]
        self._rooms = [*made_up, *(self._resized(response) for response in rooms for _ in range(20))]
        self._noises = [*noises, *(steady_noise(rng, 4 * SAMPLE_RATE) for _ in range(2 * len(noises)))]

    def _resized(self, response: Floats) -> Floats:
        """A larger or smaller room, from nearer or farther."""
        response = soxr.resample(response, SAMPLE_RATE * 2 ** self._rng.uniform(-0.5, 0.5), SAMPLE_RATE)
        response[abs(response).argmax() + 40 :] *= 10 ** (self._rng.uniform(-10, 4) / 20)
        return np.asarray(response[:SAMPLE_RATE])

    def heard(self, clip: Floats) -> tuple[Floats, Floats]:
        """A copy as a microphone gets it, and the same as it left its source."""
        rng = self._rng
        clip = soxr.resample(clip - clip.mean(), SAMPLE_RATE * 2 ** rng.normal(0, 0.1), SAMPLE_RATE, quality="LQ")
        size = scipy.fft.next_fast_len(_LEAD_SAMPLES + len(clip) + _TAIL_SAMPLES, real=True)
        dry = np.pad(clip, (_LEAD_SAMPLES, size - _LEAD_SAMPLES - len(clip)))
        spectrum = scipy.fft.rfft(dry)
        spectrum *= equaliser(rng, len(spectrum), 3, rng.normal(0, 1))
        if rng.random() < 0.65:
            spectrum *= scipy.fft.rfft(self._rooms[rng.integers(len(self._rooms))], size)
        noises = self._voices if rng.random() < _VOICE_SHARE else self._noises
        noise = noises[int(rng.integers(len(noises)))]
        noise = _levelled(np.resize(np.roll(noise, rng.integers(len(noise))), size), rng.uniform(*_NOISE_DB))
        return _levelled(scipy.fft.irfft(spectrum, size)) + noise, _levelled(dry) + _levelled(self._hiss[:size], 50)

    def windows(self, clips: Iterable[Floats]) -> Iterator[tuple[Floats, Floats]]:
        """A few of the loud ones of each clip's copy, each with what the teacher makes of it without room or noise."""
        for heard, dry in map(self.heard, clips):
            if windows := list(windows_of([heard], hold=True)):
                least = max(window.level for window in windows) - tuning.LOUD_DB / 2
                loud = [window for window in windows if window.level > least]
                chosen = [loud[n] for n in np.resize(self._rng.permutation(len(loud)), WINDOWS_PER_COPY)]
                yield from zip(table(chosen), self._taught(dry, chosen), strict=True)

    def _taught(self, samples: Floats, windows: list[Window]) -> Floats:
        """The mean of the teacher's frames in each window's loud part, weighted by loudness."""
        first = max(min(window.start for window in windows) - _CONTEXT_FRAMES, 0)
        count = (max(window.stop for window in windows) - first + 2 * _CONTEXT_FRAMES) // 8 * 8  # few shapes are faster
        part = samples[first * FRAME_SAMPLES :][: count * FRAME_SAMPLES]
        part, frames = np.pad(part, (0, count * FRAME_SAMPLES - len(part))), first + np.arange(count)
        weights = np.array([(w.start - 2 <= frames) & (frames < w.stop) for w in windows])
        weights = weights * (part.reshape(count, -1).std(axis=1) + 1e-9) ** (2 / 3)
        return np.asarray(weights @ self._teacher.frames(part) / weights.sum(axis=1, keepdims=True))


def _levelled(samples: Floats, below_db: float = 0) -> Floats:
    return np.asarray(samples * (0.1 * 10 ** (-below_db / 20) / (loudest(samples) + 1e-9)), np.float32)


def _syllable(rng: Generator, speech: Floats) -> Floats:
    levels = _levels(speech)
    middle, reach = rng.choice(np.flatnonzero(levels >= levels.max() * 0.7)), rng.integers(5, 16)
    return speech[max(middle - reach, 0) * FRAME_SAMPLES : (middle + reach) * FRAME_SAMPLES]


class Lessons(NamedTuple):
    windows: NDArray[np.float16]  # a `table`
    targets: NDArray[np.float16]  # the teacher's, one for each window
    kinds: Ints  # one for each window, in rising order
    odds: Floats  # of each kind, to be drawn
    is_speech: NDArray[np.bool_]  # of each kind


def prepare(
    rng: Generator, stage: Stage, recorded: list[list[Floats]], speech: list[Floats], music: list[Floats]
) -> Lessons:
    """Each piece of `speech` and `music` is a kind of its own."""
    effects = [loud_part(rng, clip) for clips in recorded for clip in clips[: 3 + len(clips) // 5]]
    syllables = [_syllable(rng, piece) for piece in speech for _ in range(3)]

    def parts(clips: list[Floats]) -> Iterator[Floats]:
        count = max(_COPIES, len(clips) * (12 if len(clips) > 20 else 4))  # a kind with many clips varies more
        return (loud_part(rng, clips[n % len(clips)]) for n in range(count))

    invented = (clips_of_a_kind(rng, effects, syllables) for _ in range(_INVENTED_KINDS))
    kinds = itertools.chain(
        ((_RECORDED_ODDS, False, parts(clips)) for clips in recorded),
        ((1, True, parts([piece])) for piece in speech),
        ((1, False, parts([piece])) for piece in music),
        ((1, False, itertools.islice(clips, _COPIES)) for clips in invented),
    )
    groups, odds, spoken = [], [], []
    for liking, is_speech, clips in kinds:
        if len(rows := list(stage.windows(clips))) >= (_COPIES - 1) * WINDOWS_PER_COPY:
            groups.append([np.array(column, np.float16) for column in zip(*rows, strict=True)])
            odds.append(liking * len(rows) ** 0.5)
            spoken.append(is_speech)
    windows, targets = map(np.concatenate, zip(*groups, strict=True))
    numbers = np.repeat(np.arange(len(groups)), [len(group[0]) for group in groups])
    return Lessons(windows, targets, numbers, np.array(odds), np.array(spoken))
