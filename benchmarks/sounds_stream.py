"""Enrol the corpus's scenes of signals or kinds, and push their streams and the background through the detector.

    python benchmarks/sounds_stream.py CORPUS signals|kinds [OPTION...]

It scores as the corpus's own script does, and adds delays, CPU, and false alarms by the kind of background.
"""

import argparse
import bisect
import functools
import itertools
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from harken import Detection, Detector, Vocabulary
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.files import read_file
from harken.audio.names import audio_files
from harken.cli.display import table
from harken.features.sound_frames import loudest
from harken.model.catalogue import Entry
from harken.model.store import Model
from harken.recognisers.registry import compile_model
from harken.recognisers.sounds.clips import whole_steps
from harken.recognisers.sounds.kinds import tuning

LATEST_END_SECONDS = 1.2  # after an item, within which an event still belongs to it
OTHER = "-"
UNDER_DB = 15


@functools.cache
def read(path: Path) -> Floats:
    return read_file(path, longest=3600)


def enrol(scene: Path, clips: int | None, sensitivity: float) -> Vocabulary:
    model = Model()
    for folder in sorted((scene / "sounds").iterdir()):
        takes = [model.hold(read(path), path.name) for path in audio_files(folder)[:clips]]
        model.catalogue.entries[folder.name] = Entry("sound", takes, sensitivity=sensitivity)
    began = time.process_time()
    compile_model(model)
    assert model.compiled is not None
    signals = sum(bool(sound.references) for sound in model.compiled.sounds.by_label.values())
    print(f"{scene.name}: {signals} signals among the sounds, in {time.process_time() - began:.1f} s of CPU")
    return Vocabulary(model)


def listen(vocabulary: Vocabulary, samples: Floats) -> tuple[list[tuple[float, Detection]], float]:
    """Each detection with the time at which it came, and the CPU seconds, in blocks of the live size."""
    detector = Detector(vocabulary)
    detector.warm_up()
    began = time.process_time()
    events = [(detector.seconds, event) for step in whole_steps(samples) for event in detector.push(step)]
    events += [(detector.seconds, event) for event in detector.flush()]
    return [(when, event) for when, event in events if isinstance(event, Detection)], time.process_time() - began


def moved(samples: Floats, starts: list[float], rooms: list[Path]) -> Floats:
    """Each item through the next of the rooms, as loud as it was."""
    items = np.split(samples, [round(start * SAMPLE_RATE) for start in starts[1:]])
    heard = [fftconvolve(item, read(room))[: len(item)] for item, room in zip(items, itertools.cycle(rooms))]
    return np.concatenate([new * (loudest(old) / loudest(new)) for old, new in zip(items, heard, strict=True)])


def mixed(samples: Floats, starts: list[float], under: list[Path]) -> Floats:
    """With those recordings throughout, whose loud frames are UNDER_DB below the loudest frame of the usual item."""
    other = np.resize(np.concatenate(list(map(read, under))), len(samples))
    usual = np.median([loudest(item) for item in np.split(samples, [round(s * SAMPLE_RATE) for s in starts[1:]])])
    loud = np.quantile(whole_steps(other).std(axis=1), 0.9)
    return np.asarray(samples + other * (usual / loud * 10 ** (-UNDER_DB / 20)), np.float32)


def score(
    vocabulary: Vocabulary,
    stream: Path,
    count: Counter[str],
    delays: list[float],
    rooms: list[Path],
    under: list[Path],
    gain_db: float,
) -> None:
    """Each item earns at most one hit, and every other event is wrong."""
    rows = [line.split("\t") for line in stream.with_suffix(".tsv").read_text().splitlines()]
    starts, hit = [float(row[0]) for row in rows], set()
    samples = moved(read(stream), starts, rooms) if rooms else read(stream)
    samples = mixed(samples, starts, under) if under else samples
    for when, event in listen(vocabulary, samples * 10 ** (gain_db / 20))[0]:
        item = bisect.bisect(starts, event.end) - 1
        if item not in hit and event.label == rows[item][2] and event.end <= float(rows[item][1]) + LATEST_END_SECONDS:
            hit.add(item)
            delays.append(when - event.start)
        else:
            count["wrong"] += 1
    count.update(items=len(rows), enrolled=sum(row[2] != OTHER for row in rows), found=len(hit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("suite", choices=["signals", "kinds"])
    parser.add_argument("--scenes", nargs="+", default=["1", "2", "3"])
    parser.add_argument("--background", default="*", help="a pattern of its files; '' for none")
    parser.add_argument("--clips", type=int, help="to enrol of each sound")
    parser.add_argument("--sensitivity", type=float, default=0.5)
    parser.add_argument("--shares", type=float, nargs=3, help="of kinds' statistics, Fisher score and network")
    parser.add_argument("--moved", action="store_true", help="play the streams in rooms that enrolment did not hear")
    parser.add_argument("--under", default="", help="a pattern of background files, to play under the streams")
    parser.add_argument("--gain", type=float, default=0, help="of the streams, in dB")
    parser.add_argument("--joined", action="store_true", help="play each kind of background as one stream")
    arguments = parser.parse_args()
    rooms = audio_files(arguments.corpus / "train" / "rooms") if arguments.moved else []
    under = sorted(arguments.corpus.glob(f"background/{arguments.under}.opus"))
    tuning.VIEW_SHARES = arguments.shares or tuning.VIEW_SHARES
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    delays: dict[str, list[float]] = defaultdict(list)
    alarms: dict[str, Floats] = defaultdict(lambda: np.zeros(3, np.float32))  # events, seconds and CPU seconds
    for scene in (arguments.corpus / "scenes" / f"{arguments.suite}-{number}" for number in arguments.scenes):
        vocabulary = enrol(scene, arguments.clips, arguments.sensitivity)
        for stream in sorted(scene.glob("*.opus")):
            score(vocabulary, stream, counts[stream.stem], delays[stream.stem], rooms, under, arguments.gain)
        background = sorted(arguments.corpus.glob(f"background/{arguments.background}.opus"))
        for name, paths in itertools.groupby(background, lambda path: path.stem.split("-")[0]):
            files = list(map(read, paths))
            for samples in [np.concatenate(files)] if arguments.joined else files:
                found, cpu = listen(vocabulary, samples)
                alarms[name] += [len(found), len(samples) / SAMPLE_RATE, cpu]
    rows = [
        [
            name,
            f"{1 - n['found'] / n['enrolled']:.1%}",
            f"{n['wrong'] / n['items']:.1%}",
            f"{np.median(delays[name]):.2f}",
        ]
        for name, n in counts.items()
    ]
    table(["Condition", "Missed", "Wrong", "Median delay from the start, s"], rows)
    rows = [[name, f"{s / 3600:.2f}", f"{n:.0f}", f"{1000 * cpu / s:.2f}"] for name, (n, s, cpu) in alarms.items()]
    table(["Background", "Hours", "Events", "CPU ms a second"], rows)


if __name__ == "__main__":
    main()
