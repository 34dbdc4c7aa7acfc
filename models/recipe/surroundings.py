"""What a voice is heard through and against: rooms, noises, music and other people's talk."""

from pathlib import Path

import numpy as np
import scipy.fft
from numpy.random import Generator
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE, acoustics
from harken.features import FRAME_SAMPLES
from recipe.corpora import audio_files
from recipe.reel import Reel, read
from sound_recipe.invented import Traits, blow, breath, call, rattle

MIX_FRAMES = 200
MIX_SAMPLES = MIX_FRAMES * FRAME_SAMPLES
MIX_BINS = MIX_SAMPLES // 2 + 1
_MADE_UP = 400  # noises of each kind
_TRAITS = 96  # more than any invented sound reads

Spectrum = NDArray[np.complex64]


class Surroundings:
    """Every sound that it gives is MIX_SAMPLES long, with a mean square of about 1."""

    def __init__(self, reel: Reel, rooms: list[Path], noises: list[Path], music: list[Path]) -> None:
        rng, self._reel = np.random.default_rng(0), reel
        real = [read(path) for folder in rooms for path in audio_files(folder)]
        self._rooms = [_room(rng, real) for _ in range(600)]
        self._equalisers = [acoustics.equaliser(rng, MIX_BINS, 3, rng.normal(0, 1)) for _ in range(600)]
        self._noises = [[acoustics.unit(read(path)) for path in audio_files(folder)] for folder in noises]
        self._made_up = [
            make(rng, MIX_SAMPLES) for make in (acoustics.steady_noise, acoustics.clatter) for _ in range(_MADE_UP)
        ]
        self._pieces = [read(path) for folder in music for path in audio_files(folder)]
        self._tunes = [_tune(rng) for _ in range(200)]

    def invent_noises(self) -> None:
        """They then take half the turns of the recorded ones, which are so few that the encoder knows them all."""
        rng = np.random.default_rng(1)
        self._noises += [[_goings_on(rng) for _ in range(_MADE_UP)] for _ in self._noises]

    def coloured(self, rng: Generator, spectrum: Spectrum, room_chance: float) -> Spectrum:
        spectrum = spectrum * self._equalisers[rng.integers(len(self._equalisers))]
        return spectrum * self._rooms[rng.integers(len(self._rooms))] if rng.random() < room_chance else spectrum

    def noise(self, rng: Generator) -> Floats:
        kind = rng.random()
        if kind < 0.5:
            return np.roll(self._made_up[rng.integers(len(self._made_up))], rng.integers(MIX_SAMPLES))
        if kind < 0.94:
            return self._recorded_noise(rng)
        return acoustics.unit(np.sum([self._speech(rng) for _ in range(rng.integers(4, 8))], axis=0))  # a crowd

    def _recorded_noise(self, rng: Generator) -> Floats:
        folder = self._noises[rng.integers(len(self._noises))]
        return _replayed(rng, folder[rng.integers(len(folder))])

    def hiss(self, rng: Generator) -> Floats:
        return self._made_up[rng.integers(_MADE_UP)]

    def burst(self, rng: Generator, frames: int) -> Floats:
        """Only so long: a loud stretch of noise or music, which swells and fades as a word does."""
        sound = self.music(rng) if rng.random() < 0.3 else self._recorded_noise(rng)
        starts = rng.integers(MIX_FRAMES - frames, size=4) * FRAME_SAMPLES
        loudest = max((sound[start:][: frames * FRAME_SAMPLES] for start in starts), key=np.std)
        swell = np.sin(np.linspace(0, 1, len(loudest)) ** rng.uniform(0.3, 1) * 3.14) ** rng.uniform(0.2, 1.5)
        return acoustics.unit(loudest * swell)

    def music(self, rng: Generator) -> Floats:
        if rng.random() < 0.15:
            return np.roll(self._tunes[rng.integers(len(self._tunes))], rng.integers(MIX_SAMPLES))
        return acoustics.unit(_replayed(rng, self._pieces[rng.integers(len(self._pieces))]))

    def talk(self, rng: Generator) -> Floats:
        """Somebody else, who speaks throughout."""
        speech = self._speech(rng)
        if rng.random() < 0.5:
            speech = scipy.fft.irfft(self.coloured(rng, scipy.fft.rfft(speech), 0.7))
        return acoustics.unit(speech)

    def _speech(self, rng: Generator) -> Floats:
        start = rng.integers(len(self._reel.samples) - MIX_SAMPLES)
        return self._reel.samples[start : start + MIX_SAMPLES].astype(np.float32)


def _replayed(rng: Generator, sound: Floats) -> Floats:
    """From anywhere in it, at another speed, and so in another key."""
    places = np.arange(MIX_SAMPLES, dtype=np.float32) * np.float32(rng.uniform(0.7, 1.3))
    whole, start = places.astype(np.int32), rng.integers(len(sound))
    part = np.resize(np.concatenate([sound[start:][: whole[-1] + 2], sound[: whole[-1] + 2]]), whole[-1] + 2)
    return np.asarray(part.take(whole) + np.diff(part).take(whole) * (places - np.floor(places)))


def _room(rng: Generator, real: list[Floats]) -> Spectrum:
    direct_db = rng.uniform(-6, 10)
    if rng.random() < 0.5:
        response = acoustics.room(rng, rng.uniform(0.15, 1.1), direct_db)
    else:
        response = real[rng.integers(len(real))]
        response = response[np.argmax(abs(response) > 0.5 * abs(response).max()) :]
        time = np.arange(0, len(response) - 1, rng.uniform(0.75, 1.3))  # a smaller or larger room
        response = np.interp(time, np.arange(len(response)), response).astype(np.float32)
        response *= np.exp(-rng.uniform(0, 5) * np.arange(len(response)) / SAMPLE_RATE)
        response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
        response[0] += 1
    return np.asarray(scipy.fft.rfft(response, MIX_SAMPLES), np.complex64)


def _goings_on(rng: Generator) -> Floats:
    """A few things that are struck, rattled, scraped or that call, again and again."""
    out = acoustics.steady_noise(rng, MIX_SAMPLES) * np.float32(10 ** rng.uniform(-2.5, -0.7))
    for _ in range(rng.integers(1, 4)):
        make = (blow, blow, rattle, breath, call, call)[rng.integers(6)]
        kind = rng.random(_TRAITS)
        for _ in range(rng.integers(2, 10 if make is blow else 5)):
            sound = make(rng, Traits(rng.normal(kind, 0.1).astype(np.float32)))
            place = out[rng.integers(MIX_SAMPLES) :][: len(sound)]
            place += sound[: len(place)] * rng.lognormal(0, 0.6)
    return acoustics.unit(out)


def _tune(rng: Generator) -> Floats:
    out, harmonics = np.zeros(MIX_SAMPLES, np.float32), np.arange(1, 9, dtype=np.float32)[:, None]
    timbre = rng.random((8, 1), np.float32) / harmonics ** rng.uniform(0.5, 2)
    for _ in range(rng.integers(4, 30)):
        time = np.arange(int(SAMPLE_RATE * rng.uniform(0.15, 1.5)), dtype=np.float32) / SAMPLE_RATE
        note = (timbre * np.sin(2 * np.pi * 55 * 2 ** (int(rng.integers(50)) / 12) * harmonics * time)).sum(axis=0)
        place = out[rng.integers(MIX_SAMPLES) :][: len(time)]
        place += (note * np.exp(-rng.uniform(0, 6) * time) * np.minimum(1, 20 * time[::-1]))[: len(place)]
    return acoustics.unit(out)
