"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import platformdirs
import typer

DEFAULT_MODEL = platformdirs.user_data_path("harken") / "model.harken"

Model = Annotated[Path, typer.Option("--model", "-m", envvar="HARKEN_MODEL", metavar="PATH", help="The model file.")]
Device = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="A microphone from `harken devices`, or part of its name."),
]
Sensitivity = Annotated[float, typer.Option(min=0, max=1, help="Higher hears more, and is wrong more often.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Label = Annotated[str, typer.Argument(metavar="LABEL", help="The command's name, in any script.")]
