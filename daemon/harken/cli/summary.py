"""The table of a model's commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from harken.cli.display import printable, table
from harken.model.description import describe

if TYPE_CHECKING:
    from harken.model.store import Model


def show_commands(rows: list[dict[str, Any]], only: str | None = None) -> None:
    held, rows = {row["label"] for row in rows}, [row for row in rows if only in (None, row["label"])]
    cells = [
        (r["label"], len(r["takes"]), r["fires"], r["sensitivity"], r["nearest"] or "", r["verdict"]) for r in rows
    ]
    table(["Command", "Takes", "Fires", "Sensitivity", "Nearest", "Verdict"], cells)
    if typed := [(row["label"], sentence) for row in rows for sentence in row.get("sentences", ())]:
        table(["Command", "Typed sentence"], typed)
    for row in rows:
        label = f"“{row['label']}”"
        if row["voices"] == "enrolled":
            print(printable(f"{label} counts only in voices like those of its takes."))
        if word := row["after"]:
            remedy = "" if word in held else " The model lacks that, so it never fires: enrol it."
            print(printable(f"{label} counts only within {row['within']:g} s after “{word}”.{remedy}"))
        for take in (take for take in row["takes"] if take["problem"]):
            remedy = f"`harken remove --take {take['id']}` removes it"
            print(printable(f"Take {take['name']} of {label} looks wrong. It {take['problem']}; {remedy}."))
        for place in row["in_background"]:
            where = f"{place['name']} at {place['at']:.1f} s"
            if place["left_out"]:
                print(printable(f"{where} sounds like {label}, so it is left out; if it is not, use `harken wrong`."))
            else:
                print(printable(f"{where} comes close to {label} amid other speech, and counts against it."))


def show(model: "Model", path: Path, only: str | None = None) -> None:
    """With `only`, the table has just that label."""
    show_commands(describe(model), only)
    if model.catalogue.grammars:
        print(
            printable(
                f"Sentences: {', '.join(f'{name} ({g.language})' for name, g in model.catalogue.grammars.items())}"
            )
        )
    for word, spellings in model.catalogue.respellings.items():
        print(printable(f"Respelt: {word} as {' or '.join(spellings)}"))
    if minutes := sum(take.seconds for take in model.catalogue.background) / 60:
        print(f"Background: {minutes:.1f} minutes")
    print(printable(f"Model: {path}"))
