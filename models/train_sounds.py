"""Rebuild the shipped data of sounds: sound_network.npz, sound_negatives.npz and signal_negatives.opus.

    uv run --group training python models/train_sounds.py --speech DIR... --music DIR... --sounds DIR... \\
        --fonts FILE... --rooms DIR --excerpts DIR... --noises KIND... [--unseen KIND...]

The first two hold only numbers. In --sounds, files whose names agree up to the first digit are one kind of sound, and
so are those of a folder whose names start with a digit. The third is audio, so the licences of --excerpts must allow
passing it on. docs/sounds.md has the command that made what ships.
"""

import argparse
import itertools
from pathlib import Path

import numpy as np
import torch

from harken.audio.names import audio_files_below
from harken.recognisers.sounds.kinds import shipped
from harken.recognisers.sounds.kinds.network import Network
from recipe.reel import read
from sound_recipe import lessons, negatives, sources, training
from sound_recipe.throat import cough

STEPS = 5_500  # about ten passes over the windows
COUGHS = 80
ROOM_SECONDS = 2
STREAM_SECONDS, PIECE_SECONDS = 400, 5  # of each folder of speech or music that the teacher hears, and of each file
SPEECH_SECONDS = 3_000  # more of each folder, for speechiness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in "speech", "music", "sounds", "excerpts":
        parser.add_argument(f"--{name}", type=Path, nargs="+", required=True, metavar="DIR")
    parser.add_argument("--fonts", type=Path, nargs="+", required=True, metavar="FILE", help="SoundFont 2")
    parser.add_argument("--rooms", type=Path, required=True, metavar="DIR", help="impulse responses")
    parser.add_argument("--noises", nargs="+", required=True, metavar="KIND", help="also play under other sounds")
    parser.add_argument("--unseen", nargs="+", default=[], metavar="KIND", help="are left out, to measure on them")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    torch.set_num_threads(1)
    kinds, instruments = sources.recorded_kinds(arguments.sounds), sources.instruments(arguments.fonts)
    if unknown := ({*arguments.noises} | ({*arguments.unseen} - instruments.keys())) - kinds.keys():
        parser.error(f"there is no kind called {min(unknown)!r}")
    for name, found in itertools.product(arguments.unseen, (kinds, instruments)):
        found.pop(name, None)
    kinds["made-up cough"] = [cough(rng) for _ in range(COUGHS)]
    negatives.write_excerpts(np.random.default_rng(0), arguments.excerpts)

    rooms = [read(path, ROOM_SECONDS) for path in audio_files_below(arguments.rooms)]
    spoken, played = (
        [piece for folder in folders for _, piece in sources.pieces(rng, folder, STREAM_SECONDS, PIECE_SECONDS)]
        for folders in (arguments.speech, arguments.music)
    )
    stage = lessons.Stage(rng, rooms, [clip for name in arguments.noises for clip in kinds[name]], spoken + played)
    taught = lessons.prepare(rng, stage, [*kinds.values(), *instruments.values()], spoken, played)
    more_speech = lessons.table(itertools.chain(*negatives.streams(rng, arguments.speech, SPEECH_SECONDS).trained))
    network = training.untrained(taught.windows)
    training.train(rng, network, taught, more_speech, STEPS)
    training.save(network, shipped.NETWORK)
    del taught, more_speech

    speech, music = (negatives.streams(rng, folders) for folders in (arguments.speech, arguments.music))
    negatives.write_kinds(rng, Network(np.load(shipped.NETWORK)), speech, music, negatives.sounds(rng, kinds.values()))


if __name__ == "__main__":
    main()
