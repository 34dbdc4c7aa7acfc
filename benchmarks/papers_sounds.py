"""Do the findings of Temko, Monte and Nadeu hold on ESC-10, with their features?

python benchmarks/papers_sounds.py CORPUS
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.model_selection import cross_val_score

from harken.classifiers.folds import splits
from harken.classifiers.methods import EMBEDDINGS, METHODS
from harken.cli.display import progress, table
from harken.evaluation.clips import classes_in, read_clips
from harken.evaluation.crossvalidation import Problem, Study, cross_validate
from harken.evaluation.splitting import split
from harken.features.presets import PRESETS

STRUCTURED = ["baby-cry", "clock-tick", "dog-bark", "person-sneeze", "rooster"]  # the rest are textures
GAUSSIANS = (1, 4, 16)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    with progress() as report:
        clips = read_clips(classes_in(parser.parse_args().corpus / "sounds"), PRESETS["temko"], report)
        plan = split(clips.paths, clips.labels, count=None, pattern=None, usual=5)
        study = Study({"ESC-10": Problem(clips, plan)}, binary=False, raw=False)
        outcomes = cross_validate(study, [name for name in METHODS if name not in EMBEDDINGS], report)
    rows = []
    for name, outcome in outcomes.items():
        right, structured = outcome.truth == outcome.guesses, np.isin(outcome.truth, STRUCTURED)
        rows.append([name, *(f"{100 * part.mean():.1f}" for part in (right, right[structured], right[~structured]))])
    table(["Method", "All", "Structured in time", "Textures"], rows)

    def accuracy(name: str, gaussians: int) -> str:
        model = METHODS[name]().set_params(gaussians=gaussians)
        scores = cross_val_score(
            model, clips.sequences, clips.labels, cv=splits(plan.folds), params={"groups": plan.groups}
        )
        return f"{100 * scores.mean():.1f}"

    names = ("fisher", "likelihood-ratio", "gmm")
    table(["Gaussians", *map(str, GAUSSIANS)], ([name, *(accuracy(name, n) for n in GAUSSIANS)] for name in names))


if __name__ == "__main__":
    main()
