"""Commands that show or change what a model already holds."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from harken.cli import options, summary
from harken.cli.changing import change
from harken.cli.display import printable, progress, table
from harken.editing import edits
from harken.model.description import describe
from harken_client.wording import counted


class PlacementChoice(StrEnum):
    auto = "auto"
    alone = "alone"
    anywhere = "anywhere"


class VoicesChoice(StrEnum):
    anyone = "anyone"
    enrolled = "enrolled"


Labels = Annotated[list[str] | None, typer.Argument(metavar="[LABEL]...", show_default=False)]
Holder = Annotated[str | None, typer.Option("--from", metavar="LABEL", help="If several commands hold it.")]


def list_commands(
    model: options.Model = options.DEFAULT_MODEL,
    takes: Annotated[bool, typer.Option("--takes", help="List every recording, with its id.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show a model's commands.

    Example: harken list --takes
    """
    from harken.editing.applying import up_to_date

    with progress() as report:
        contents = up_to_date(model, report)
    if as_json:
        for row in describe(contents):
            print(json.dumps(row))
    elif takes:
        rows = [(label or "", use, take) for label, use, held in contents.catalogue.places() for take in held]
        table(["Command", "Use", "Id", "Name", "Seconds"], [(*r, t.id, t.name, f"{t.seconds:.1f}") for *r, t in rows])
    else:
        summary.show(contents, model)


def remove(
    labels: Labels = None,
    take: Annotated[list[str] | None, typer.Option(metavar="ID", help="One recording, from `list --takes`.")] = None,
    holder: Holder = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Remove commands with all their takes, or single recordings.

    Example: harken remove "lights on"
    """
    change(model, edits.Remove(labels or [], take or [], holder))


def rename(
    label: options.Label,
    new: Annotated[str, typer.Argument(metavar="NEW")],
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Give a command another label. Actions and subscribers that name the old one need the new one.

    Example: harken rename "lights on" "lamp on"
    """
    change(model, edits.Rename(label, new), only=new)


def move(
    take: Annotated[str, typer.Argument(metavar="ID", help="A take or a wrong clip, from `list --takes`.")],
    label: options.Label,
    holder: Holder = None,
    wrong: Annotated[
        bool | None, typer.Option("--wrong/--right", help="Make it a wrong clip, or a take.", show_default=False)
    ] = None,
    new: Annotated[bool, typer.Option("--new", help="LABEL is a new command.")] = False,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Move a take or a wrong clip to another label.

    Example: harken move 3f2a9c0177d4be65 "lights off"
    """
    change(model, edits.Move(take, label, holder, wrong, new))


def set_command(
    label: options.Label,
    sensitivity: Annotated[float | None, typer.Option(min=0, max=1, help="0.5 is the default.")] = None,
    fires: Annotated[PlacementChoice | None, typer.Option(help="Only between pauses, or inside sentences too.")] = None,
    after: Annotated[str | None, typer.Option(metavar="LABEL", help='Only after this wake word. "" is none.')] = None,
    within: Annotated[float | None, typer.Option(metavar="SECONDS", help="Of the wake word. 5 is the default.")] = None,
    voices: Annotated[VoicesChoice | None, typer.Option(help="Anyone's, or only like those of its takes.")] = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Change one command's settings.

    Example: harken set stop --fires anywhere --sensitivity 0.7
    """
    change(
        model,
        edits.Configure(
            label, sensitivity, fires.value if fires else None, after, within, voices.value if voices else None
        ),
        only=label,
    )


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    labels: Labels = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Write the recordings and settings out as files, from which `enroll` makes the same model.

    Example: harken export backup/
    """
    from harken.model import store
    from harken.model.catalogue import clean_label
    from harken.model.export import REMOVED_FOLDER, export_model

    written, set_aside = export_model(contents := store.read(model), folder, labels)
    typed = [label for label in contents.catalogue.typed_labels() if not labels or label in map(clean_label, labels)]
    sentences = f" and {counted(len(typed), 'typed command')}" if typed else ""
    print(printable(f"Wrote {counted(written, 'recording')}{sentences} to {folder}"))
    if set_aside:
        print(printable(f"Moved {set_aside} that the model no longer holds there to {folder / REMOVED_FOLDER}"))


def rebuild(model: options.Model = options.DEFAULT_MODEL) -> None:
    """Work a model out again from its recordings. Of a damaged file, save what can be saved and name the rest.

    Example: harken rebuild
    """
    change(model, edits.Rebuild())
