"""One training example: the encoder's inputs for a mix, and all that it should say of each frame."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import scipy.ndimage

from harken.arrays import Floats, Ints
from harken.features.contrast import contrast, new_trackers
from harken.features.mfcc import BANDS, Mfcc, cosine_basis
from harken.features.outputs import MIDDLE_PITCH_HZ, VOICE_DIMENSIONS
from recipe.alignment import PAUSE, UNKNOWN, Labels
from recipe.mixer import SILENCE, Mixer, runs
from recipe.speller import LANGUAGES
from recipe.surroundings import MIX_FRAMES
from recipe.targets import Targets

_WINDOWS = 2 * MIX_FRAMES
_TO_BANDS = cosine_basis().T
_TO_SHAPE = cosine_basis()[:, 1 : VOICE_DIMENSIONS + 1] * np.arange(1, VOICE_DIMENSIONS + 1, dtype=np.float32) ** 0.75
_PAUSE_WEIGHT = 0.2
_LOUD_DB = -15
_LONG_WAIT_SHARE = 0.5  # of the pauses in a tricky mix
_REMEMBERED_FRAMES = 35  # for this long after the nearest voice stops, a farther one is known to be farther
_FORESEEN_FRAMES = 18  # and in hindsight, for this long before it starts


class Lesson(NamedTuple):
    """Arrays with a row for each frame, or batches of them."""

    contrasts: Any  # two rows for each frame
    ripples: Any
    said: Any
    weight: Any  # of `said` and `shape`
    states: Any  # the speller's input, or UNKNOWN
    shape: Any  # the clean speech's
    spoken: Any
    spoken_counts: Any  # (frames, 2): whether `spoken` can be known at once, and in hindsight
    periodic: Any
    pitch: Any


class Lessons:
    """With a tricky mixer, `targets` are the reader's. Their pauses say where speech is better than the level does,
    which takes breaths and clicks for it."""

    def __init__(self, mixer: Mixer, targets: Targets, labels: Labels, octaves: Floats) -> None:
        self.mixer, self.labels, self._targets, reel = mixer, labels, targets, mixer.reel
        languages = np.array([(LANGUAGES.index(name) + 1 if name in LANGUAGES else 0) for name in reel.language])
        states = np.stack([*labels[:4], np.repeat(languages.astype(np.int8), np.diff(reel.bounds))], axis=1)
        states[labels.phoneme == PAUSE] = pause = (PAUSE, 0, PAUSE, PAUSE, 0)
        # Each array gets a last row, which SILENCE indexes.
        self.states = np.vstack([states, np.array(pause, np.int8)])
        self._octaves = np.append(octaves, np.float32(0))
        self._spoken = (targets != targets[-1]).any(axis=1) if mixer.is_tricky else np.append(reel.spoken, False)
        self._in_utterance = scipy.ndimage.binary_closing(self._spoken, np.ones(9))
        is_loud = np.append(reel.level > _LOUD_DB, False)
        is_audible = np.append(scipy.ndimage.maximum_filter1d(reel.spoken, 5), False)
        self._is_beyond_doubt = np.where(self._spoken, is_audible, ~is_loud) | (not mixer.is_tricky)

    def _durations(self, source: Ints) -> Floats:
        """Of each frame. A word that is said by itself is slower than one cut from a sentence, most of all at its end.
        An encoder that has not met that hears a consonant after the last vowel."""
        durations, rng = np.ones(MIX_FRAMES, np.float32), self.mixer.rng
        for run in runs(self._in_utterance[source]) if self.mixer.is_tricky else ():
            if run.stop - run.start < 35 and rng.random() < 0.4:
                durations[run] *= rng.uniform(1, 1.6)
            if rng.random() < 0.3:
                durations[run][-rng.integers(4, 12) :] *= rng.uniform(1.3, 2.4)
        return durations

    def _long_waits(self, source: Ints) -> list[int]:
        """Windows, late in a pause, at which seconds pass unseen. A command mostly comes after such a wait, by when
        the encoder's input has forgotten how loud the last voice was."""
        if not self.mixer.is_tricky:
            return []
        late = [2 * (pause.stop - 10) for pause in runs(source == SILENCE) if pause.stop - pause.start > 18]
        return [window for window in late if self.mixer.rng.random() < _LONG_WAIT_SHARE]

    def next(self) -> Lesson:
        rng, mix = self.mixer.rng, self.mixer.mix()
        cepstra, ripples = Mfcc().push_with_ripple(mix.samples)
        bands = cepstra @ _TO_BANDS
        bands += np.interp(np.arange(BANDS), np.linspace(0, BANDS, 7), rng.normal(0, 2.5, 7)).astype(np.float32)
        # Skipping or repeating windows changes the tempo alone. A high voice need not be a fast one.
        paces = rng.lognormal(rng.normal(-0.08, 0.1), 0.13, 9) / mix.speed**0.7
        times = np.cumsum(np.interp(np.arange(_WINDOWS), np.linspace(0, _WINDOWS, 9), paces))
        ends = np.cumsum(self._durations(mix.source).repeat(2))
        windows = np.searchsorted(ends, times % ends[-1], side="right")
        frames = windows[1::2] // 2
        (contrasts, idle), trackers = np.empty((2, _WINDOWS, BANDS, 2), np.float32), new_trackers()
        source = mix.source[frames]
        for _ in range(rng.integers(1, 3)):  # a second pass starts from trackers that have settled
            for first, stop in itertools.pairwise([0, *self._long_waits(source), _WINDOWS]):
                if first:
                    waited = int(rng.integers(50, 400))
                    contrast(np.tile(bands[windows[first]], (waited, 1)), trackers, idle[:waited])
                contrast(bands[windows[first:stop]], trackers, contrasts[first:stop])
        shapes = (Mfcc().push(mix.clean) @ _TO_BANDS)[windows]
        shapes = np.maximum(shapes, shapes.max(axis=1, keepdims=True) - 45).reshape(MIX_FRAMES, 2, BANDS).mean(axis=1)

        spoken, speaking = self._spoken[source], self._in_utterance[source]
        weight = np.where(scipy.ndimage.maximum_filter1d(speaking, 5), 1, _PAUSE_WEIGHT).astype(np.float32)
        counts = np.ones((MIX_FRAMES, 2), bool)
        if mix.has_talk:
            # While only the farther voice speaks, `said` is left free. To call that silence would teach the encoder
            # that any quiet speech is, such as the end of a long sentence.
            weight *= scipy.ndimage.maximum_filter1d(speaking, 3)
            counts[:, 0] = np.convolve(spoken, np.ones(_REMEMBERED_FRAMES))[:MIX_FRAMES] > 0
            counts[:, 1] = counts[:, 0] | (np.convolve(spoken, np.ones(_FORESEEN_FRAMES))[_FORESEEN_FRAMES - 1 :] > 0)
        counts &= self._is_beyond_doubt[source, None]
        states = self.states[source]
        states[(weight == 0) | ((source == SILENCE) & (rng.random(MIX_FRAMES) > _PAUSE_WEIGHT))] = UNKNOWN
        octaves = self._octaves[source]
        pitch = octaves + np.float32(np.log2(mix.speed / MIDDLE_PITCH_HZ))
        said = self._targets[source].astype(np.float32)
        return Lesson(
            contrasts, ripples[frames], said, weight, states, shapes @ _TO_SHAPE, spoken, counts, octaves > 0, pitch
        )
