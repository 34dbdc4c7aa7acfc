"""The audio that the recipe starts from."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.random import Generator

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.files import audio_files_below
from harken.features.sound_frames import flaw

CLIP_SECONDS = 5  # that are read of a recorded sound


def read(path: Path, seconds: float, anywhere: Generator | None = None) -> Floats:
    with soundfile.SoundFile(path) as file:
        count = round(seconds * file.samplerate)
        file.seek(int(anywhere.integers(max(file.frames - count, 1))) if anywhere else 0)
        samples = file.read(count, "float32", always_2d=True).mean(axis=1)
        return np.asarray(soxr.resample(samples, file.samplerate, SAMPLE_RATE, quality="MQ"))


def pieces(rng: Generator, folder: Path, seconds: float, each: float) -> Iterator[tuple[Path, Floats]]:
    """Of a folder's files, in any order, until they add up to `seconds`."""
    paths = audio_files_below(folder)
    for number in itertools.cycle(rng.permutation(len(paths))):
        if not flaw(piece := read(paths[number], each, rng)):
            yield paths[number], piece
            if (seconds := seconds - len(piece) / SAMPLE_RATE) <= 0:
                return


def recorded_kinds(folders: list[Path]) -> dict[str, list[Floats]]:
    """Files whose names agree up to the first digit are one kind. If they start with one, their folder names it."""
    kinds = defaultdict(list)
    for path in (path for folder in folders for path in audio_files_below(folder)):
        if not flaw(clip := read(path, CLIP_SECONDS)):
            kinds[re.split(r"\d", path.stem)[0] or path.parent.name].append(clip)
    return kinds
