"""Copies of a take as other rooms, noises, microphones and moods would change it."""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE, acoustics
from harken.features import FRAME_SAMPLES, Features
from harken.features.frontend import Heard, hear
from harken.recognisers.commands import tuning
from harken.recognisers.commands.trimming import Spoken

_THREADS = 2  # that encode. Mixing holds the interpreter for a quarter of the time, so more would mostly wait.


@functools.cache
def _noises() -> list[Floats]:
    rng = np.random.default_rng(0)
    return [
        make(rng, 2 * SAMPLE_RATE) for make in (acoustics.steady_noise, acoustics.steady_noise, acoustics.clatter) * 10
    ]


@functools.lru_cache(maxsize=32)
def _room(number: int, size: int) -> NDArray[np.complex64]:
    rng = np.random.default_rng(number)
    return np.fft.rfft(acoustics.room(rng, rng.uniform(0.25, 0.9), rng.uniform(-4, 5)), size).astype(np.complex64)


def _fast_size(frames: float) -> int:
    """The samples in the fewest frames, from `frames` up, that have only small prime factors."""
    count = int(np.ceil(frames))
    while pow(2 * 3 * 5 * 7, 10, count):
        count += 1
    return count * FRAME_SAMPLES


def copies(take: Spoken, count: int, features: Features, rng: Generator) -> list[Heard]:
    """`count` copies, each from a little before the command to a little after."""

    def heard(mix: Floats, kept: slice) -> Heard:
        return Heard(*(array[kept] for array in hear(mix, features)))

    with ThreadPoolExecutor(_THREADS) as pool:
        return [copy.result() for copy in [pool.submit(heard, *mix) for mix in _mixes(take, count, rng)]]


def _mixes(take: Spoken, count: int, rng: Generator) -> Iterator[tuple[Floats, slice]]:
    """The samples of each copy, and which of its frames to keep."""
    size = _fast_size(len(take.frames))
    spectrum = np.fft.rfft(np.resize(take.samples, size))  # what wraps around is the quiet before the command
    spoken_share = len(take.command) * FRAME_SAMPLES / size
    for number in range(1, count + 1):
        played = _fast_size(size / FRAME_SAMPLES * rng.uniform(*tuning.COPY_SPEEDS) - 1)
        changed = spectrum * acoustics.equaliser(rng, len(spectrum), 3)
        if rng.random() < tuning.COPY_ROOM_SHARE:
            changed *= _room(int(rng.integers(16)), size)
        speech = acoustics.unit(np.fft.irfft(changed, played)) * np.float32(np.sqrt(spoken_share))
        noise = np.resize(np.roll(_noises()[rng.integers(len(_noises()))], rng.integers(SAMPLE_RATE)), played)
        mix = (speech + noise * np.float32(10 ** (-rng.uniform(*tuning.COPY_SNR_DB) / 20))) * np.float32(0.03)
        if number % tuning.CLIP_EVERY == 0:
            mix = mix.clip(-tuning.CLIP_LEVEL, tuning.CLIP_LEVEL)
        start, stop = (
            round(edge * played / size) for edge in (tuning.CONTEXT_FRAMES, len(take.frames) - tuning.CONTEXT_FRAMES)
        )
        yield mix, slice(start - tuning.COPY_MARGIN_FRAMES, stop + tuning.COPY_MARGIN_FRAMES)
