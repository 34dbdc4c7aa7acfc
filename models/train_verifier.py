"""Train the verifier on the shipped encoder and speller. Run it again after an interruption, and it goes on."""

import functools
import pickle
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

import harken_data
from harken.features import FRAME_SAMPLES
from harken.features.frontend import hear
from harken.features.outputs import SAID_DIMENSIONS
from recipe import alignment, matches, reel, verifier
from recipe.mixer import Mixer, Shares
from recipe.surroundings import Surroundings
from recipe.work import once, parser_of_folders

SEEDS, MIXES_OF_A_SEED, EPOCHS = range(12), 12_000, 5
SHARES = Shares(talk=0.18, music=0.12, noise=0.42, squelched=0.1)


def encoded(speech: reel.Reel) -> NDArray[np.float16]:
    """What is said in each frame of the clips that have text. It stands in for the teacher in the alignment."""
    frames = np.zeros((len(speech.spoken), SAID_DIMENSIONS), np.float16)
    for first, stop in np.column_stack([speech.bounds[:-1], speech.bounds[1:]])[speech.text != ""]:
        samples = (speech.samples[first * FRAME_SAMPLES : stop * FRAME_SAMPLES] / 32768).astype(np.float32)
        frames[first:stop] = hear(samples, "encoder").frames[:, :SAID_DIMENSIONS]
    return frames


def write_matches(mixer: Mixer, labels: alignment.Labels, seed: int, out: Path) -> None:
    mixer.rng = np.random.default_rng(seed)
    source = matches.Matches(mixer, labels)
    with out.open("wb") as file:
        pickle.dump([example for _ in range(MIXES_OF_A_SEED) for example in source.of_a_mix()], file)
    print(f"matches: seed {seed}", flush=True)


def main() -> None:
    args = parser_of_folders(__doc__).parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # the verifier is too small to share out
    speech = reel.Reel.load(once(args.work / "reel", lambda out: reel.build(args.speech, out)))

    def align(out: Path) -> None:
        np.savez(out, **alignment.align(speech, encoded(speech))._asdict())

    labels = alignment.Labels(**np.load(once(args.work / "verifier-labels.npz", align)))
    surroundings = Surroundings(speech, args.rooms, args.noise, args.music)
    surroundings.invent_noises()
    mixer, examples = Mixer(speech, labels, surroundings, is_tricky=True, shares=SHARES), list[matches.Example]()
    for seed in SEEDS:
        path = once(args.work / f"matches-{seed}.pickle", functools.partial(write_matches, mixer, labels, seed))
        with path.open("rb") as file:
            examples += pickle.load(file)
    verifier.write(verifier.train(examples, EPOCHS), examples, harken_data.FOLDER / "verifier.npz")


if __name__ == "__main__":
    main()
