"""What the parts are run on, and how they are timed."""

import functools
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soxr

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.files import stream_file, write_wav
from harken.features import STEP_SAMPLES
from speed.house import write_house

Rows = Iterator[tuple[str, ...]]


class Inputs:
    def __init__(self, corpus: Path, folder: Path) -> None:
        self.corpus, self.folder = corpus, folder
        self.ten = corpus / "scenes/commands-2/enroll"
        folder.mkdir(parents=True, exist_ok=True)

    def _joined(self, pattern: str, seconds: float = 3600) -> Floats:
        audio = np.concatenate([beginning(path, seconds) for path in sorted(self.corpus.glob(pattern))])
        return audio[: len(audio) // STEP_SAMPLES * STEP_SAMPLES]

    @functools.cached_property
    def speech(self) -> Floats:
        """Read books, with no pause long enough to shut the gate."""
        return self._joined("background/reading-[123].opus")

    @functools.cached_property
    def orders(self) -> Floats:
        """Two minutes of them."""
        return self._joined("scenes/orders-1/quiet.opus", 120)

    def wav(self, minutes: int) -> Path:
        return save(self.folder / f"{minutes}.wav", np.resize(self.speech, minutes * 60 * SAMPLE_RATE))

    def takes(self, count: int) -> Path:
        """Ten commands are a real user's. No corpus has a hundred, so more are pieces of other read books, of 0.5 to
        1 s, each at three speeds."""
        folder = self.folder / f"takes-{count}"
        if count != 10 and not folder.exists():
            rng, book = np.random.default_rng(0), self._joined("background/reading-[456].opus")
            pieces = (
                book[at : at + rng.integers(SAMPLE_RATE // 2, SAMPLE_RATE)]
                for at in range(0, len(book), SAMPLE_RATE * 2 // 5)
            )
            spoken = (
                piece for piece in pieces if min(part.std() for part in np.array_split(piece, 3)) > book.std() / 5
            )
            for number in range(count):
                piece = next(spoken)
                for speed in (0.95, 1, 1.05):
                    take = np.pad(soxr.resample(piece, SAMPLE_RATE * speed, SAMPLE_RATE), SAMPLE_RATE // 3)
                    save(folder / f"command {number}/{speed}.wav", take + rng.normal(0, 2e-4, len(take)))
        return self.ten if count == 10 else folder

    def sounds(self) -> Path:
        """Four kinds, from five clips each."""
        return self.corpus / "scenes/kinds-1/sounds"

    def build(self, name: str) -> "Run":
        """Make a model with the command line. It is a number of commands, a scene, or one of those below."""
        base, *arguments = self._recipe(name)
        (path := self.folder / f"model-{name}").unlink(missing_ok=True)
        if base:
            shutil.copy(self.model(base), path)
        return run(*arguments, "-m", path)

    def _recipe(self, name: str) -> tuple[Any, ...]:
        """The model to start from, and the arguments that change it."""
        match name:
            case "100-room":
                return "100", "background", self.wav(59)
            case "sounds":
                return "10", "enroll", "--sounds", self.sounds()
            case "everything":
                return "sounds", "enroll", write_house(self.folder / "house.yaml")
            case "house" | "mansion":
                return None, "enroll", write_house(self.folder / f"{name}.yaml", 1 if name == "house" else 10)
            case _ if name.isdigit():
                return None, "enroll", self.takes(int(name))
            case _:
                scene = self.corpus / "scenes" / name.removeprefix("typed-")
                return None, "enroll", scene / ("sentences.yaml" if name.startswith("typed-") else "enroll")

    def model(self, name: str | int) -> Path:
        if not (path := self.folder / f"model-{name}").exists():
            self.build(str(name))
        harken.load(path)  # rebuilds one that an earlier run kept
        return path


def beginning(path: Path, seconds: float) -> Floats:
    blocks, left = [], round(seconds * SAMPLE_RATE)
    for block in stream_file(path):
        blocks.append(block[:left])
        if (left := left - len(block)) <= 0:
            break
    return np.concatenate(blocks)


def spread(seconds: list[float]) -> str:
    median, worst = 1000 * np.percentile(seconds, [50, 99])
    return f"median {median:.{int(median < 20)}f} ms, 99th percentile {worst:.0f}"


def save(path: Path, samples: Floats) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_wav(file, samples)
    return path


def cpu(work: Callable[[], Any], repeats: int = 3) -> float:
    """The median, in seconds of process time."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return float(np.median(times))


class Run(NamedTuple):
    wall: float
    cpu: float
    mebibytes: float


def run(*arguments: object) -> Run:
    """One `harken` command."""
    # A child starts with its parent's peak memory, so the figure has to come from the child's own table.
    report = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read().split('VmHWM:')[1]))"
    command = [sys.executable, "-c", f"{report}; from harken.cli.main import main; main()", *map(str, arguments)]
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = int(output[: output.rindex(" kB\nVmRSS")].split()[-1]) / 1024
    return Run(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak)
