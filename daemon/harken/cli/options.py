"""Options that several commands share."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harken.errors import HarkenError
from harken.service.config import DEFAULT_FILE, load
from harken.service.config import DEFAULT_MODEL as DEFAULT_MODEL
from harken_client.endpoints import DEFAULT_ENDPOINT

if TYPE_CHECKING:
    from harken.detection.vocabulary import Vocabulary
    from harken.model.catalogue import Kind


def _configured(context: typer.Context, model: Path) -> Path:
    """Without --model, every command uses the daemon's."""
    source = context.get_parameter_source("model")
    return load().model if source and source.name == "DEFAULT" and not context.resilient_parsing else model


_model = functools.partial(typer.Option, "--model", "-m", envvar="HARKEN_MODEL", metavar="PATH")
Model = Annotated[Path, _model(help="The model file.", callback=_configured)]
ConfiguredModel = Annotated[Path | None, _model(help=f"The model file. [default: {DEFAULT_MODEL}]")]
ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config", envvar="HARKEN_CONFIG", metavar="FILE", help=f"The daemon's settings. [default: {DEFAULT_FILE}]"
    ),
]
Publish = Annotated[
    str | None,
    typer.Option("--publish", metavar="ENDPOINT", help=f"Where the daemon publishes. [default: {DEFAULT_ENDPOINT}]"),
]
ControlEndpoint = Annotated[
    str | None, typer.Option("--control", metavar="ENDPOINT", help="Its control socket. [default: from --publish]")
]
ServerKeys = Annotated[
    Path | None, typer.Option("--keys", metavar="DIR", help="The daemon's keys, which `harken keys` makes.")
]
Device = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="A microphone from `harken devices`, or part of its name."),
]
Channel = Annotated[
    int | None, typer.Option("--channel", metavar="N", help="Use only this one of its channels, counted from 0.")
]
Sensitivity = Annotated[float, typer.Option(min=0, max=1, help="Higher hears more, and is wrong more often.")]
Word = Annotated[
    bool, typer.Option("--word", help="LABEL is a word of the typed sentences, and this is how it sounds.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Label = Annotated[str, typer.Argument(metavar="LABEL", help="The command's name, in any script.")]


def listening_with(model: Path) -> "Vocabulary":
    """For commands that would find nothing, without a word, in an empty model."""
    from harken import api

    if not (vocabulary := api.load(model)).labels:
        raise HarkenError(f"{model} has no commands: add one with `harken record`, `type` or `enroll`")
    return vocabulary


def kind(is_sound: bool, is_word: bool) -> "Kind | None":
    if is_sound and is_word:
        raise HarkenError("a recording cannot be both a sound and a word: leave one option out")
    return "sound" if is_sound else "word" if is_word else None
