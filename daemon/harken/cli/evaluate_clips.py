"""`harken evaluate DIR`: cross-validate the methods on folders of clips."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harken.cli.display import check_drawing, printable, progress, table, tell
from harken.errors import HarkenError

if TYPE_CHECKING:
    from harken.evaluation.crossvalidation import Outcome, Study

Features = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="sound, temko or mfcc12. The default is sound for classes, mfcc12 for references."
    ),
]
Other = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Takes unlike the references, which the first folder then holds.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def evaluate_clips(
    folder: Path,
    *,
    method: list[str] | None,
    features: str | None,
    other: Path | None,
    folds: int | None,
    group: str | None,
    report: Path | None,
    as_json: bool,
) -> None:
    from harken.classifiers.methods import EMBEDDINGS, METHODS, check_method
    from harken.evaluation import clips, splitting
    from harken.evaluation.crossvalidation import Problem, Study, cross_validate
    from harken.features.presets import preset

    chosen = dict.fromkeys(check_method(name.strip()) for names in method or () for name in names.split(","))
    features = features or ("mfcc12" if other else "sound")
    extractor = preset(features)
    if report:
        check_drawing(report, ".html", ".htm")
    tasks = clips.words_in(folder, other) if other else {folder.resolve().name: clips.classes_in(folder)}
    if any(len(classes) < 2 for classes in tasks.values()):
        raise HarkenError(
            f"{folder} holds one class: give it a folder of clips for each of two or more, or add --other"
        )
    plans = {
        name: splitting.split(*clips.flatten(classes), count=folds, pattern=group, usual=10 if other else 5)
        for name, classes in tasks.items()
    }
    with progress() as step:
        problems = {name: Problem(clips.read_clips(tasks[name], extractor, step), plan) for name, plan in plans.items()}
        study = Study(problems, binary=other is not None, raw=extractor.one_unit)
        outcomes = cross_validate(study, list(chosen or (EMBEDDINGS if other else METHODS)), step)
    count = sum(len(problem.clips.paths) for problem in problems.values())
    how = " or ".join(sorted({plan.description for plan in plans.values()}))
    summary = f"{count} clips; {features} features; {how}"
    if as_json:
        print(json.dumps({"clips": count, "features": features, "folds": how, **_figures(study, outcomes)}))
    else:
        print(printable(summary))
        _show(study, outcomes)
    if report:
        _write_report(report, study, outcomes, summary)


def _figures(study: "Study", outcomes: Mapping[str, "Outcome"]) -> dict[str, Any]:
    return {
        "classes": next(iter(outcomes.values())).classes,
        "accuracy": {name: outcome.accuracy for name, outcome in outcomes.items()},
        **({"f_measure": {name: outcome.f_measure for name, outcome in outcomes.items()}} if study.binary else {}),
        "confusion": {name: outcome.confusion.tolist() for name, outcome in outcomes.items()},
        "cpu_seconds": {name: round(outcome.seconds, 2) for name, outcome in outcomes.items()},
    }


def _show(study: "Study", outcomes: Mapping[str, "Outcome"]) -> None:
    def row(name: str, outcome: "Outcome") -> list[str]:
        shares = outcome.confusion.diagonal() / outcome.confusion.sum(axis=1)
        hardest = f"{outcome.classes[shares.argmin()]} ({shares.min():.0%})" if shares.min() < 1 else ""
        detail = f"{outcome.f_measure:.1%}" if study.binary else hardest
        return [name, f"{outcome.accuracy:.1%}", detail, f"{outcome.seconds:.1f} s"]

    ranked = sorted(outcomes.items(), key=lambda item: -(item[1].f_measure if study.binary else item[1].accuracy))
    table(
        ["Method", "Accuracy", "F-measure" if study.binary else "Hardest class", "CPU"], (row(*item) for item in ranked)
    )


def _write_report(path: Path, study: "Study", outcomes: Mapping[str, "Outcome"], summary: str) -> None:
    from harken.evaluation.clip_report import page

    try:
        path.write_text(page(study, outcomes, summary), "utf-8", errors="replace")
    except OSError as error:
        raise HarkenError(f"{path}: {error.strerror}: write the report somewhere else") from None
    tell(f"Wrote {path}")
