"""Train the encoder and make its calibration data. Run it again after an interruption, and it goes on from there."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

import harken_data
from harken.features import Features
from harken.features.frontend import WEIGHTS
from recipe import distil, export, negatives, reel, targets, teacher
from recipe.mixer import Mixer

NEGATIVE_MINUTES: dict[Features, float] = {"encoder": 50, "mfcc": 10}


def once(path: Path, make: Callable[[Path], None]) -> Path:
    if not path.exists():
        make(path.with_suffix(".partial"))
        path.with_suffix(".partial").replace(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, nargs="+", required=True, help="folders of speech, without labels")
    parser.add_argument("--noise", type=Path, nargs="+", required=True, help="folders of noise")
    parser.add_argument("--rooms", type=Path, nargs="+", required=True, help="folders of impulse responses")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints; it needs 6 GB")
    parser.add_argument("--hours-each", type=float, default=3.5, help="the most speech to take from one folder")
    parser.add_argument("--steps", type=int, default=17_500)
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    speech = reel.Reel.load(once(args.work / "reel.npz", lambda out: reel.build(args.speech, args.hours_each, out)))

    def make_targets(out: Path) -> None:
        teacher.listen(speech, args.work / "teacher")
        targets.reduce(speech, args.work / "teacher", out)

    wanted = np.load(once(args.work / "targets.npy", make_targets))
    torch.set_num_threads(1)  # the student is too small to share out
    mixer = Mixer(speech, args.rooms, args.noise, seed=0)
    distil.train(mixer, wanted, args.steps, args.work / "student.pt")

    student, mixer.rng = distil.trained(args.work / "student.pt"), np.random.default_rng(1)
    export.write(student, export.projection(student, mixer, wanted), mixer, WEIGHTS)
    for features, minutes in NEGATIVE_MINUTES.items():
        frames = negatives.collect(mixer, features, minutes)
        np.savez_compressed(harken_data.FOLDER / f"negatives-{features}.npz", **frames)
    print(f"Wrote the weights and the negatives to {harken_data.FOLDER}")


if __name__ == "__main__":
    main()
