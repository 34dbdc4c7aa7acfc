"""`harken evaluate`: a model on labelled streams, or the methods on folders of clips."""

import json
from pathlib import Path
from typing import Annotated

import typer

from harken.cli import options
from harken.cli.display import check_drawing, printable, progress, table, tell
from harken.cli.evaluate_clips import AsJson, Features, Other, evaluate_clips
from harken.errors import HarkenError


def evaluate(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE... | DIR", help="Streams with Audacity labels beside them, or folders of clips."),
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
    background: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Streams: a file or folder of audio with no command in it."),
    ] = None,
    sensitivity: options.Sensitivity = 0.5,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Streams: plot other sensitivities too.")
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Clips: only this method. Repeat it, or use commas.")
    ] = None,
    features: Features = None,
    other: Other = None,
    folds: Annotated[int | None, typer.Option(min=2, max=100, help="Clips: 5 by default, or 10 with --other.")] = None,
    group: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Clips in whose names this finds the same text share a fold.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Clips: write confusion matrices and plots.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a model on labelled streams, or compare the methods on one folder of clips for each class.

    Example: harken evaluate kitchen.wav --background television.mp3 --plot curve.png

    Example: harken evaluate clips/ --report report.html
    """
    paths = paths or []
    for path in paths:
        if not path.exists():
            raise HarkenError(f"{path}: No such file or folder: check the path")
    if len(paths) == 1 and paths[0].is_dir() and not (background or plot):
        evaluate_clips(
            paths[0],
            method=method,
            features=features,
            other=other,
            folds=folds,
            group=group,
            report=report,
            as_json=as_json,
        )
    elif any((method, features, other, folds, group, report, *map(Path.is_dir, paths))) or not (paths or background):
        raise HarkenError(
            "give either audio files, with --background and --plot, or one folder, with the options for clips"
        )
    else:
        _evaluate_streams(paths, background or [], model, sensitivity, plot, as_json)


def _evaluate_streams(
    streams: list[Path], background: list[Path], model: Path, sensitivity: float, plot: Path | None, as_json: bool
) -> None:
    from harken.audio.names import audio_files_below
    from harken.evaluation import tradeoff
    from harken.evaluation.streams import score

    if plot:
        check_drawing(plot, ".svg", ".png", ".pdf")
    files = {path: audio_files_below(path) if path.is_dir() else [path] for path in background}
    for path in files:
        if not files[path]:
            raise HarkenError(f"{path} holds no audio files: give --background a recording, or a folder of them")
    background = [file for found in files.values() for file in found]
    settings = sorted({sensitivity, *(tradeoff.SENSITIVITIES if plot else ())})
    with progress() as report:
        scores = score(options.listening_with(model), streams, background, settings, report)
    now = scores[sensitivity]
    if now.other_labels:
        tell(f"Not in the model, so counted as other speech: {', '.join(map(repr, sorted(now.other_labels)))}")
    if as_json:
        print(json.dumps(now.figures() | {"curve": [{"sensitivity": s} | scores[s].rates() for s in settings]}))
    else:
        rows = []
        for label, row in now.figures()["labels"].items():
            confusions = ", ".join(f"{other} ({count})" for other, count in row["taken_for"].items())
            rows.append((label, row["spoken"], row["missed"], confusions, row["wrong"], row["false_alarms"]))
        table(["Command", "Spoken", "Missed", "Taken for", "Fired wrongly", "False alarms"], rows)
        rates = now.rates()
        if rates["miss"] is not None:
            print(f"Missed {rates['miss']:.1%} of commands; {rates['wrong']:.1%} wrong events for each spoken item")
        if rates["alarms_per_hour"] is not None:
            print(f"False alarms: {rates['alarms_per_hour']:.2f} an hour, over {now.hours:.2f} hours of background")
    if plot:
        tradeoff.draw(scores, sensitivity, plot)
        tell(printable(f"Wrote {plot}"))
