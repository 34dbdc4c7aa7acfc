"""The table of a model's commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from harken.cli.display import printable, table

if TYPE_CHECKING:
    from harken.model.store import Model


def describe(model: "Model") -> list[dict[str, Any]]:
    assert model.compiled is not None
    rows = []
    for label, command in sorted(model.catalogue.commands.items()):
        compiled = model.compiled.commands[label]
        findings = compiled.findings
        takes = [
            {"id": take.id, "name": take.name, "seconds": take.seconds, "problem": findings.odd_takes.get(take.id)}
            for take in command.takes
        ]
        rows.append(
            {
                "label": label,
                "takes": takes,
                "wrong": [{"id": clip.id, "name": clip.name} for clip in command.wrong],
                "fires": ("alone" if compiled.is_short else "anywhere")
                if command.placement == "auto"
                else command.placement,
                "sensitivity": command.sensitivity,
                "inner_radius": round(findings.inner, 3),
                "outer_radius": round(findings.outer, 3),
                "nearest": findings.nearest,
                "confusable": findings.confusable,
            }
        )
    return rows


def _verdict(row: dict[str, Any]) -> str:
    if row["confusable"]:
        return f"confusable with “{row['nearest']}”"
    if len(row["takes"]) < 3:
        return "record at least 3 takes"
    return "well separated" if row["inner_radius"] < row["outer_radius"] else "separated, but may be missed in noise"


def show(model: "Model", path: Path) -> None:
    rows = describe(model)
    cells = [(r["label"], len(r["takes"]), r["fires"], r["sensitivity"], r["nearest"] or "", _verdict(r)) for r in rows]
    table(["Command", "Takes", "Fires", "Sensitivity", "Nearest", "Verdict"], cells)
    for row in rows:
        for take in row["takes"]:
            if take["problem"]:
                remedy = f"`harken remove --take {take['id']}` removes it"
                print(
                    printable(f"Take {take['name']} of “{row['label']}” looks wrong. It {take['problem']}; {remedy}.")
                )
    if minutes := sum(take.seconds for take in model.catalogue.background) / 60:
        print(f"Background: {minutes:.1f} minutes")
    print(printable(f"Model: {path}"))
