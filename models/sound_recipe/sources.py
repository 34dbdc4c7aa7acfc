"""The audio that the recipe starts from."""

import itertools
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.names import audio_files_below
from harken.features.sound_frames import flaw
from recipe.reel import read

CLIP_SECONDS = 5  # that are read of a recorded sound
_SAMPLE_HEADER, _RIGHT_CHANNEL = struct.Struct("<20s2I8xI4xH"), 2  # of SoundFont 2: name, start, end, rate and type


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


def instruments(fonts: list[Path]) -> dict[str, list[Floats]]:
    """The samples of SoundFont 2 files. Those whose names agree up to a note or a digit are one kind."""
    kinds = defaultdict(list)
    for data in map(Path.read_bytes, fonts):
        first, table = data.index(b"sdtasmpl") + 12, data[data.rindex(b"shdr") + 8 :]
        for name, start, end, rate, channel in list(_SAMPLE_HEADER.iter_unpack(table))[:-1]:  # the last is a marker
            samples = np.frombuffer(data, "<i2", min(end - start, 2 * rate), first + 2 * start) / np.float32(2**15)
            if channel != _RIGHT_CHANNEL and not flaw(clip := soxr.resample(samples, rate, SAMPLE_RATE)):
                kinds[re.split(r"[A-G]#?\d|[\d(\0]", name.decode("latin-1"))[0].strip()].append(clip)
    return kinds
