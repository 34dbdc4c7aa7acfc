"""Folders of clips, read into sequences of features."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.files import read_file
from harken.audio.names import audio_files, is_visible
from harken.errors import HarkenError
from harken.features.presets import Preset
from harken.features.sound_frames import flaw
from harken.progress import Report

# Time grows with the square of the clips, and of the classes.
MOST_CLIPS, MOST_CLASSES = 2_000, 50
LONGEST_CLIP, MOST_HOURS = 60.0, 3
FEWEST_CLIPS = 3
REFERENCE, OTHER = "reference", "other"

Classes = Mapping[str, Sequence[Path]]


class Clips(NamedTuple):
    paths: list[Path]
    labels: NDArray[Any]
    sequences: list[Floats]

    def pick(self, rows: Iterable[int]) -> list[Floats]:
        return [self.sequences[row] for row in rows]


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its clips and its folders, without what operating systems and archivers leave there."""
    try:
        inner = [path for path in folder.iterdir() if path.is_dir() and is_visible(path)]
        return audio_files(folder), sorted(inner)
    except OSError as error:
        raise HarkenError(f"{folder}: {error.strerror}: give a folder of clips") from None


def clips_in(folder: Path) -> list[Path]:
    paths = _contents(folder)[0]
    if len(paths) < FEWEST_CLIPS:
        raise HarkenError(f"{folder.name!r} has too few clips ({len(paths)}): put at least {FEWEST_CLIPS} in {folder}")
    return paths


def classes_in(root: Path) -> dict[str, list[Path]]:
    """One class for each folder in `root`, or `root` itself if it has none."""
    folders = _contents(root)[1]
    if len(folders) > MOST_CLASSES:
        raise HarkenError(f"{root} has {len(folders)} folders: use at most {MOST_CLASSES} classes")
    return {folder.name: clips_in(folder) for folder in folders} or {root.resolve().name: clips_in(root)}


def words_in(reference: Path, other: Path) -> dict[str, Classes]:
    """Each word's binary problem. Its others are in the folder of its name in `other`, or else in `other` itself."""
    own = {folder.name: folder for folder in _contents(other)[1]}
    words = classes_in(reference)
    if own and not _contents(other)[0] and (missing := sorted(words.keys() - own.keys())):
        raise HarkenError(f"{other} has no clips for {missing[0]!r}: put them there, or in a folder of that name")
    return {word: {REFERENCE: paths, OTHER: clips_in(own.get(word, other))} for word, paths in words.items()}


def features_of(paths: Sequence[Path], preset: Preset, report: Report) -> list[Floats]:
    if len(paths) > MOST_CLIPS:
        raise HarkenError(f"{len(paths)} clips are too many: use at most {MOST_CLIPS}")
    sequences, heard = [], 0
    for done, path in enumerate(paths):
        report("Reading clips", done, len(paths))
        samples = read_file(path, longest=LONGEST_CLIP)
        if problem := flaw(samples):
            raise HarkenError(f"{path} {problem}")
        if (heard := heard + len(samples)) > MOST_HOURS * 3600 * SAMPLE_RATE:
            raise HarkenError(f"the clips last over {MOST_HOURS} hours together: use fewer or shorter ones")
        sequences.append(preset.extract(samples))
    return sequences


def flatten(classes: Classes) -> tuple[list[Path], NDArray[Any]]:
    """The paths, and the label of each."""
    paths = [path for group in classes.values() for path in group]
    return paths, np.repeat(list(classes), [len(group) for group in classes.values()])


def read_clips(classes: Classes, preset: Preset, report: Report) -> Clips:
    paths, labels = flatten(classes)
    return Clips(paths, labels, features_of(paths, preset, report))
