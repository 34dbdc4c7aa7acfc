"""Train the encoder and the speller. Run it again after an interruption, and it goes on from there."""

import argparse
from pathlib import Path

import numpy as np
import torch

import harken_data
from harken.features import Features
from recipe import alignment, distil, export, negatives, pitch, reader, reel, targets, teacher
from recipe.lessons import Lessons
from recipe.losses import SECOND_WEIGHTS, WEIGHTS
from recipe.mixer import Mixer
from recipe.surroundings import Surroundings
from recipe.work import once, parser_of_folders

NEGATIVE_MINUTES: dict[Features, float] = {"encoder": 44, "mfcc": 10}


def train(args: argparse.Namespace) -> tuple[Path, Lessons]:
    """Returns the last checkpoint, and what it was taught."""
    work: Path = args.work
    speech = reel.Reel.load(once(work / "reel", lambda out: reel.build(args.speech, out)))

    def listen(out: Path) -> None:
        teacher.listen(speech, work / "teacher")
        np.save(out, targets.main_directions(speech, work / "teacher"))

    heard = np.load(once(work / "heard.npy", listen), mmap_mode="c")
    aligned = once(work / "labels.npz", lambda out: np.savez(out, **alignment.align(speech, heard)._asdict()))
    labels = alignment.Labels(**np.load(aligned))
    octaves = np.load(once(work / "pitch.npy", lambda out: np.save(out, pitch.octaves(speech))))

    wanted = np.load(once(work / "targets.npy", lambda out: np.save(out, targets.reduce(speech, heard, labels))))
    surroundings = Surroundings(speech, args.rooms, args.noise, args.music)
    lessons = Lessons(Mixer(speech, labels, surroundings, is_tricky=False), wanted, labels, octaves)
    distil.train(lessons, distil.Course(args.steps[0], 2.5e-3, WEIGHTS), first := work / "student.pt")

    _, speller = distil.trained(first)
    wanted = np.load(once(work / "read.npy", lambda out: np.save(out, reader.read(heard, lessons.states, speller))))
    surroundings = Surroundings(speech, args.rooms, args.noise + args.more_noise, args.music + args.more_music)
    lessons = Lessons(Mixer(speech, labels, surroundings, is_tricky=True), wanted, labels, octaves)
    distil.train(lessons, distil.Course(args.steps[1], 2e-3, SECOND_WEIGHTS, first), second := work / "graduate.pt")
    return second, lessons


def arguments() -> argparse.Namespace:
    parser = parser_of_folders(__doc__)
    parser.add_argument("--more-noise", type=Path, nargs="+", default=[], help="for the second course alone")
    parser.add_argument("--more-music", type=Path, nargs="+", default=[], help="for the second course alone")
    parser.add_argument("--steps", type=int, nargs=2, default=(20_000, 20_000), help="of the two courses")
    return parser.parse_args()


def ship(checkpoint: Path, lessons: Lessons) -> None:
    student, speller = distil.trained(checkpoint)
    lessons.mixer.rng = np.random.default_rng(1)
    export.write_encoder(student, lessons.mixer, harken_data.FOLDER / "encoder.npz")
    export.write_speller(speller, lessons.states, harken_data.FOLDER / "speller.npz")
    for features, minutes in NEGATIVE_MINUTES.items():
        frames = negatives.collect(lessons.mixer, features, minutes)
        np.savez_compressed(harken_data.FOLDER / f"negatives-{features}.npz", **frames)
    print(f"Wrote the weights and the negatives to {harken_data.FOLDER}")


def main() -> None:
    args = arguments()
    args.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # the student is too small to share out
    ship(*train(args))


if __name__ == "__main__":
    main()
