"""`harken classify`: judge whole clips against folders of examples."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from harken.cli.display import progress, table, tell
from harken.cli.evaluate_clips import AsJson, Features, Other
from harken.errors import HarkenError


def classify(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="One folder of clips for each class, or reference takes of one word.")
    ],
    files: Annotated[list[Path], typer.Argument(metavar="CLIP...", help="The clips to judge.")],
    method: Annotated[
        str | None, typer.Option(metavar="NAME", help="The default is fusion for classes, min-dtw for references.")
    ] = None,
    features: Features = None,
    other: Other = None,
    as_json: AsJson = False,
) -> None:
    """Say which class each clip belongs to, or how typical it is of reference takes. This is no diagnosis."""
    from harken.classifiers.embedding import Embedding
    from harken.classifiers.methods import check_method, make
    from harken.evaluation import clips
    from harken.evaluation.typicality import typicality
    from harken.features.presets import preset

    classes: clips.Classes = clips.classes_in(folder)
    one_word = len(classes) == 1
    if other and not one_word:
        raise HarkenError(f"{folder} holds several classes: with --other, give the folder of one word's references")
    if other:
        (classes,) = clips.words_in(folder, other).values()
    method = check_method(method or ("min-dtw" if one_word else "fusion"))
    extractor = preset(features or ("mfcc12" if one_word else "sound"))
    verdicts: list[dict[str, Any]]
    with progress() as step:
        takes, known = clips.features_of(files, extractor, step), clips.read_clips(classes, extractor, step)
        step(f"Training {method}", 0, 1)
        if len(classes) == 1:
            verdicts = [found._asdict() for found in typicality(method, known.sequences, takes, raw=extractor.one_unit)]
        else:
            model = make(method, reference=clips.REFERENCE if other else None, raw=extractor.one_unit)
            verdicts = [{"label": label} for label in model.fit(known.sequences, known.labels).predict(takes).tolist()]
            if other and isinstance(model, Embedding) and model.radii_:
                for verdict, distance in zip(verdicts, model.transform(takes)[:, 0].tolist(), strict=True):
                    verdict.update(distance=distance, threshold=model.radii_.threshold)
    rows = [{"file": str(path), **verdict} for path, verdict in zip(files, verdicts, strict=True)]
    if as_json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        table([name.capitalize() for name in rows[0]], ([_cell(*item) for item in row.items()] for row in rows))
    if one_word:
        tell("This compares recordings. It is not a diagnosis.")


def _cell(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return format(value, ".0%" if name == "typicality" else ".5g" if isinstance(value, float) else "")
