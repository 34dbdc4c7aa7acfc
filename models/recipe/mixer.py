"""Training audio: pieces of the reel with pauses between them, heard through a room, noise and a microphone."""

from typing import NamedTuple

import numpy as np
import scipy.fft
import scipy.ndimage
from numpy.typing import NDArray

from harken.arrays import Floats, Ints
from harken.audio import acoustics
from harken.features import FRAME_SAMPLES
from recipe.alignment import UNKNOWN, Labels
from recipe.reel import SPEECH_RMS, Reel
from recipe.surroundings import MIX_BINS, MIX_FRAMES, Surroundings

SILENCE = -1
STAND_IN = -2  # in a script: a noise takes the place of a word
# Playing this many frames in the time of MIX_FRAMES shifts pitch, formants and tempo. Each makes a fast FFT.
_SPEEDS = (168, 180, 180, 192, 192, 200, 200, 200, 200, 200, 210, 216, 216, 225, 240, 256, 270)
_PAUSES_FRAMES = (0, 0, 5, 12, 20, 30, 40)
_STAND_IN_SHARE = 0.14  # of the pieces
_GATED_SHARE = 0.3  # of mixes
_RAMP = np.linspace(0, 1, FRAME_SAMPLES, dtype=np.float32)


class Shares(NamedTuple):
    """Of the mixes. In those without talk, music or noise, the room is quiet."""

    talk: float = 0.36
    music: float = 0.16
    noise: float = 0.3
    squelched: float = 0.0  # in which faint sounds of speech are cut away, as a noise suppressor does


class Mix(NamedTuple):
    samples: Floats
    clean: Floats  # the speech alone, before any room or microphone
    source: Ints  # for each frame, the frame of the reel that it plays, or SILENCE
    speed: float
    has_talk: bool  # whether a second, farther voice speaks throughout


class Mixer:
    """If it `is_tricky`, noises stand where words might, and hiss comes and goes with the voice, as behind a
    microphone's noise gate. Both pass for speech with an encoder that has not met them."""

    def __init__(
        self, reel: Reel, labels: Labels, surroundings: Surroundings, *, is_tricky: bool, shares: Shares | None = None
    ) -> None:
        self.reel, self.rng, self._surroundings = reel, np.random.default_rng(0), surroundings
        self.is_tricky, self._shares = is_tricky, shares or Shares()
        # Pieces are cut between words where those are known, and elsewhere at dips in the level.
        dips = (reel.level == scipy.ndimage.minimum_filter1d(reel.level, 13)) & (labels.phoneme == UNKNOWN)
        self._cuts = np.flatnonzero(dips | (labels.word != np.roll(labels.word, 1)))

    def piece(self, shortest_frames: int, longest_frames: int) -> Ints:
        """Frames of the reel that hold whole words."""
        first = self._cuts[self.rng.integers(len(self._cuts) - 200)]
        stop = self._cuts[np.searchsorted(self._cuts, first + self.rng.integers(shortest_frames, longest_frames))]
        return np.arange(first, stop)

    def _clip_or_its_end(self) -> Ints:
        number = self.rng.integers(len(self.reel.bounds) - 1)
        first, stop = self.reel.bounds[number : number + 2]
        if self.rng.random() < 0.5:
            first = max(first, self._cuts[np.searchsorted(self._cuts, stop - self.rng.integers(20, 150)) - 1])
        return np.arange(first, stop)

    def _script(self, frames: int) -> Ints:
        rng = self.rng
        parts = [np.full(rng.choice(_PAUSES_FRAMES), SILENCE)]
        while sum(map(len, parts)) < frames:
            if self.is_tricky and rng.random() < _STAND_IN_SHARE:
                parts.append(np.full(rng.integers(8, 40), STAND_IN))
            elif (kind := rng.random()) < 0.65:
                parts.append(self.piece(10, 30) if kind < 0.35 else self.piece(30, 150))
            else:
                parts.append(self._clip_or_its_end())
            parts.append(np.full(rng.choice(_PAUSES_FRAMES), SILENCE))
        return np.concatenate(parts)[:frames]

    def _played(self, script: Ints) -> Floats:
        framed = self.reel.samples.reshape(-1, FRAME_SAMPLES)[script].astype(np.float32)
        framed[script < 0] = 0
        if self.is_tricky:
            self._add_tricks(script, framed)
        for cut in np.flatnonzero((np.diff(script) != 1) & (script[1:] != script[:-1])):
            framed[cut] *= _RAMP[::-1]
            framed[cut + 1] *= _RAMP
        if self.rng.random() < 0.2:  # a speaker who turns away is still to be heard
            gains_db = np.interp(np.arange(len(script)), [0, 70, 140, 210], self.rng.normal(0, 4, 4))
            framed *= 10 ** (gains_db[:, None] / 20)
        return framed.ravel()

    def _add_tricks(self, script: Ints, framed: Floats) -> None:
        rng, around = self.rng, self._surroundings
        if rng.random() < _GATED_SHARE:
            hiss = np.resize(around.hiss(rng), framed.shape) * SPEECH_RMS * _gain(rng.uniform(12, 35))
            framed += hiss * (script >= 0)[:, None]
        if self._shares.squelched and rng.random() < self._shares.squelched:
            is_loud = framed.std(axis=1) > SPEECH_RMS * _gain(rng.uniform(10, 24))
            gains = np.where(scipy.ndimage.binary_closing(is_loud, np.ones(8)), 1, _gain(rng.uniform(10, 40)))
            framed *= gains[:, None] + np.diff(gains, prepend=gains[0])[:, None] * (_RAMP - 1)
        for place in runs(script == STAND_IN):
            burst = around.burst(rng, place.stop - place.start)
            framed[place] = burst.reshape(-1, FRAME_SAMPLES) * SPEECH_RMS * _gain(rng.uniform(-3, 12))

    def mix(self, script: Ints | None = None, harshness: float = 1.0) -> Mix:
        """`harshness` scales the chance of a room, of a narrow band, and of loud talk, music or noise."""
        rng, around = self.rng, self._surroundings
        script = self._script(rng.choice(_SPEEDS)) if script is None else script
        spectrum = np.zeros(MIX_BINS, np.complex64)
        played = scipy.fft.rfft(self._played(script))[:MIX_BINS]
        spectrum[: len(played)] = played
        clean = acoustics.unit(scipy.fft.irfft(spectrum))
        spectrum = around.coloured(rng, spectrum, (0.45 if self.is_tricky else 0.35) * harshness)
        if rng.random() < 0.3 * harshness:
            spectrum[int(MIX_BINS * rng.choice([0.43, 0.47, 0.5, 0.5, 0.7])) :] *= 1e-4
            spectrum[: int(MIX_BINS * rng.uniform(0, 0.035))] *= 0.05
        source = script[((np.arange(MIX_FRAMES) + 0.5) * len(script) / MIX_FRAMES).astype(int)].clip(SILENCE)
        spoken = max(np.mean(self.reel.spoken[source] & (source != SILENCE)), 0.1)
        speech = acoustics.unit(scipy.fft.irfft(spectrum)) * np.float32(np.sqrt(spoken))

        kind, shares = rng.random() / harshness, self._shares
        other = around.noise(rng) * _gain(rng.uniform(20, 60))
        if has_talk := kind < shares.talk:
            other += around.talk(rng) * _gain(rng.triangular(4, 10, 24))
        elif kind < shares.talk + shares.music:
            other += around.music(rng) * _gain(rng.uniform(-1, 16))
        elif kind < shares.talk + shares.music + shares.noise:
            other += around.noise(rng) * _gain(rng.uniform(2, 20))
        samples = speech + other
        if rng.random() < 0.05:
            samples = np.clip(samples, *np.array([-1, 1], np.float32) * np.float32(rng.uniform(0.7, 2.5)))
        if not has_talk and rng.random() < 0.04 * harshness:  # a room in which nobody speaks
            samples, source = acoustics.unit(other), np.full(MIX_FRAMES, SILENCE)
        return Mix(samples * _gain(rng.uniform(20, 54)), clean, source, len(script) / MIX_FRAMES, has_talk)

    def household_noise(self) -> Floats:
        rng, around = self.rng, self._surroundings
        sound = around.music(rng) if rng.random() < 0.3 else around.noise(rng)
        # In bursts and in a room, as the encoder has not met it in training.
        bursts = np.interp(np.linspace(0, 24, len(sound)), np.arange(25), rng.random(25) ** 4).astype(np.float32)
        sound = scipy.fft.irfft(around.coloured(rng, scipy.fft.rfft(sound * bursts), 0.7))
        return (acoustics.unit(sound) + around.noise(rng) * _gain(rng.uniform(10, 40))) * _gain(35)


def runs(flags: NDArray[np.bool_]) -> list[slice]:
    return [run for (run,) in scipy.ndimage.find_objects(scipy.ndimage.label(flags)[0])]


def _gain(below_db: float) -> np.float32:
    return np.float32(10 ** (-below_db / 20))
