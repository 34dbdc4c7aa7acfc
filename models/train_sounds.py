"""Rebuild the shipped data of sounds: sound_network.npz, sound_negatives.npz and signal_negatives.opus.

    uv run --group training python models/train_sounds.py --speech DIR... --music DIR... --sounds DIR... \\
        --rooms DIR --excerpts DIR... --noises KIND... [--unseen KIND...]

The first two hold only numbers. In --sounds, files whose names agree up to the first digit are one kind of sound, and
so are those of a folder whose names start with a digit. The third is audio, so the licences of --excerpts must allow
passing it on. docs/sounds.md has the command that made what ships.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from harken.audio.files import audio_files_below
from harken.recognisers.sounds.kinds import shipped
from harken.recognisers.sounds.kinds.network import Network
from sound_recipe import lessons, negatives, sources, training

STEPS = 4_500  # about 20 passes over the copies; more did no better on unseen kinds
ROOM_SECONDS = 2
STREAM_SECONDS, PIECE_SECONDS = 800, 5  # of each folder of speech or music that the network hears, and of each file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "speech", "music", "sounds", "excerpts":
        parser.add_argument(f"--{name}", type=Path, nargs="+", required=True, metavar="DIR")
    parser.add_argument("--rooms", type=Path, required=True, metavar="DIR", help="impulse responses")
    parser.add_argument("--noises", nargs="+", required=True, metavar="KIND", help="also play under other sounds")
    parser.add_argument("--unseen", nargs="+", default=[], metavar="KIND", help="are left out, to measure on them")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    torch.set_num_threads(1)
    kinds = sources.recorded_kinds(arguments.sounds)
    if unknown := {*arguments.noises, *arguments.unseen} - kinds.keys():
        parser.error(f"--sounds has no kind called {min(unknown)!r}")
    kinds = {name: clips for name, clips in kinds.items() if name not in arguments.unseen}
    negatives.write_excerpts(np.random.default_rng(0), arguments.excerpts)

    rooms = [sources.read(path, ROOM_SECONDS) for path in audio_files_below(arguments.rooms)]
    stage = lessons.Stage(rng, rooms, [clip for name in arguments.noises for clip in kinds[name]])
    folders = *arguments.speech, *arguments.music
    pieces = [piece for folder in folders for _, piece in sources.pieces(rng, folder, STREAM_SECONDS, PIECE_SECONDS)]
    windows, numbers, odds = lessons.prepare(rng, stage, list(kinds.values()), pieces)
    network = training.untrained(windows)
    training.train(rng, network, windows, numbers, odds, STEPS)
    training.save(network, shipped.NETWORK)
    del windows

    speech, music = (negatives.streams(rng, folders) for folders in (arguments.speech, arguments.music))
    negatives.write_kinds(rng, Network(np.load(shipped.NETWORK)), speech, music, negatives.sounds(rng, kinds.values()))


if __name__ == "__main__":
    main()
