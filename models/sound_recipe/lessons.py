"""Windows for the network to learn from. Those of one kind come from different clips, rooms, noises and microphones."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import scipy.fft
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from harken.arrays import Floats, Ints
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import equaliser, room, steady_noise
from harken.features import FRAME_SAMPLES
from harken.features.sound_frames import loudest
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.windows import Window, windows_of
from sound_recipe.invented import clips_of_a_kind

_LEAD_SAMPLES, _TAIL_SAMPLES, _LONGEST_SAMPLES = SAMPLE_RATE // 4, SAMPLE_RATE, 3 * SAMPLE_RATE // 2
_NOISE_DB = 12, 55  # below the sound's loudest frame
_INVENTED_KINDS, _COPIES = 5_500, 5  # and the copies of each. With 2,400, one seed missed 16% and another 19%
_EFFECTS_PER_KIND = 8  # that invented kinds may be built from
_RECORDED_ODDS = 1.5  # of being drawn, against an invented kind
WINDOWS_PER_COPY = 2


def loud_part(rng: Generator, clip: Floats) -> Floats:
    """Up to 1.5 s from a little before one of its loud frames, without the silence after it."""
    levels = clip[: len(clip) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES).std(axis=1)
    audible = np.flatnonzero(levels >= levels.max() / 100)
    first = max(rng.choice(np.flatnonzero(levels >= levels.max() / 2)) - rng.integers(15, 60), audible[0])
    return clip[first * FRAME_SAMPLES : (audible[-1] + 1) * FRAME_SAMPLES][:_LONGEST_SAMPLES]


class Stage:
    """Unlike enrolment, it has real rooms and real noises."""

    def __init__(self, rng: Generator, rooms: Sequence[Floats], noises: Sequence[Floats]) -> None:
        self._rng = rng
        made_up = [room(rng, rng.uniform(0.15, 1), rng.uniform(-6, 12)) for _ in range(200)]
        self._rooms = [*made_up, *(self._resized(response) for response in rooms for _ in range(20))]
        self._noises = [*noises, *(steady_noise(rng, 4 * SAMPLE_RATE) for _ in range(2 * len(noises)))]

    def _resized(self, response: Floats) -> Floats:
        """A larger or smaller room, from nearer or farther."""
        response = soxr.resample(response, SAMPLE_RATE * 2 ** self._rng.uniform(-0.5, 0.5), SAMPLE_RATE)
        response[abs(response).argmax() + 40 :] *= 10 ** (self._rng.uniform(-10, 4) / 20)
        return np.asarray(response[:SAMPLE_RATE])

    def heard(self, clip: Floats) -> Floats:
        rng = self._rng
        clip = soxr.resample(clip - clip.mean(), SAMPLE_RATE * 2 ** rng.normal(0, 0.1), SAMPLE_RATE, quality="LQ")
        size = scipy.fft.next_fast_len(_LEAD_SAMPLES + len(clip) + _TAIL_SAMPLES, real=True)
        spectrum = scipy.fft.rfft(np.pad(clip, (_LEAD_SAMPLES, 0)), size)
        spectrum *= equaliser(rng, len(spectrum), 3, rng.normal(0, 1))
        if rng.random() < 0.65:
            spectrum *= scipy.fft.rfft(self._rooms[rng.integers(len(self._rooms))], size)
        sound, noise = scipy.fft.irfft(spectrum, size), self._noises[rng.integers(len(self._noises))]
        noise = np.resize(np.roll(noise, rng.integers(len(noise))), size)
        gain = 10 ** (-rng.uniform(*_NOISE_DB) / 20) / (loudest(noise) + 1e-9)
        return np.asarray(0.1 * (sound / (loudest(sound) + 1e-9) + noise * gain), np.float32)

    def windows(self, clips: Iterable[Floats]) -> Iterator[list[Window]]:
        """A few of the loud ones of each clip's copy, if it has any."""
        for clip in clips:
            if windows := list(windows_of([self.heard(clip)], hold=True)):
                least = max(window.level for window in windows) - tuning.LOUD_DB / 2
                loud = [window for window in windows if window.level > least]
                yield [loud[n] for n in np.resize(self._rng.permutation(len(loud)), WINDOWS_PER_COPY)]


def prepare(
    rng: Generator, stage: Stage, recorded: list[list[Floats]], pieces: list[Floats]
) -> tuple[NDArray[np.float16], Ints, Floats]:
    """The windows with their weights as a last column, the number of each one's kind, and each kind's odds.

    Each of the `pieces` of speech and music is a kind of its own.
    """
    effects = [loud_part(rng, clip) for clips in recorded for clip in clips[:_EFFECTS_PER_KIND]]

    def parts(clips: list[Floats]) -> Iterator[Floats]:
        count = max(_COPIES, len(clips) * (12 if len(clips) > 10 else 5))  # a kind with many clips varies more
        return (loud_part(rng, clips[n % len(clips)]) for n in range(count))

    kinds = itertools.chain(
        ((_RECORDED_ODDS, parts(clips)) for clips in recorded),
        ((1, parts([piece])) for piece in pieces),
        ((1, itertools.islice(clips_of_a_kind(rng, effects), _COPIES)) for _ in range(_INVENTED_KINDS)),
    )
    groups, odds = [], []
    for liking, clips in kinds:
        rows = [np.column_stack([w.frames, w.weights]) for copy in stage.windows(clips) for w in copy]
        if len(rows) >= (_COPIES - 1) * WINDOWS_PER_COPY:
            groups.append(np.array(rows, np.float16))
            odds.append(liking * len(rows) ** 0.5)
    return np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups))), np.array(odds)
