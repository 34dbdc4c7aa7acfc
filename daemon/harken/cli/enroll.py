"""Commands that add recordings to a model."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harken.cli import options, summary
from harken.cli.display import progress, tell
from harken.errors import HarkenError


class FeatureChoice(StrEnum):
    encoder = "encoder"
    mfcc = "mfcc"


Sounds = Annotated[bool, typer.Option("--sounds", "--sound", help="These are sounds, such as a knock, not words.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="WAV, FLAC, Ogg, MP3 or m4a.")]


def enroll(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds one folder of takes for each label.")],
    model: options.Model = options.DEFAULT_MODEL,
    features: Annotated[FeatureChoice | None, typer.Option(help="A new model uses the encoder.")] = None,
    sounds: Sounds = False,
) -> None:
    """Add folders of takes to a model, which is created if need be.

    Example: harken enroll takes/ --model kitchen.harken
    """
    from harken.enrolment.importing import labelled_files

    _add(labelled_files(folder), model, features, sounds)


def add(
    label: options.Label, files: Files, model: options.Model = options.DEFAULT_MODEL, sounds: Sounds = False
) -> None:
    """Add takes to one command, or say that a clip was that command.

    Example: harken add "lights on" one.m4a two.m4a three.m4a
    """
    from harken.model.catalogue import clean_label

    _add({clean_label(label): files}, model, None, sounds)


def _add(files: dict[str, list[Path]], path: Path, features: FeatureChoice | None, sounds: bool) -> None:
    from harken.enrolment.editing import editing
    from harken.enrolment.importing import add_files

    with progress() as report, editing(path, report, create=True) as model:
        if features and features.value != model.catalogue.features:
            model.catalogue.features, model.compiled = features.value, None
        imported = add_files(model, files, report, "sound" if sounds else None)
    for line in imported.skipped:
        tell(f"Skipped {line}")
    print(f"Takes: {imported.added} added, {imported.known} already there, {len(imported.skipped)} skipped")
    summary.show(model, path)
    if imported.empty:
        names = ", ".join(map(repr, imported.empty))
        raise HarkenError(f"{names} had no usable take, and was left out; the rest is enrolled: record it again")


def wrong(label: options.Label, files: Files, model: options.Model = options.DEFAULT_MODEL) -> None:
    """Say that a command must not fire on these clips.

    Example: harken wrong "lights on" nights-on.wav
    """
    from harken.audio.files import read_file
    from harken.enrolment.editing import add_wrong, editing
    from harken.model.catalogue import LONGEST_COMMAND

    with progress() as report, editing(model, report) as contents:
        for file in files:
            add_wrong(contents, label, read_file(file, longest=LONGEST_COMMAND), file.name)
    summary.show(contents, model)


def background(files: Files, model: options.Model = options.DEFAULT_MODEL) -> None:
    """Add recordings of the room or the television, in which nobody gives a command.

    Example: harken background evening-news.mp3
    """
    from harken.audio.files import read_file
    from harken.enrolment.editing import add_background, editing
    from harken.model.catalogue import MOST_BACKGROUND

    with progress() as report, editing(model, report) as contents:
        for file in files:
            add_background(contents, read_file(file, longest=MOST_BACKGROUND), file.name)
    summary.show(contents, model)
