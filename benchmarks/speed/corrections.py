"""From asking the running daemon to keep a clip, until it logs that it listens with that, and until it answers."""

import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from speed.daemon import Piped, piped
from speed.inputs import Inputs, Rows


def until_in_use(inputs: Inputs) -> Rows:
    for name, count, what in (
        ("10", 10, "10 commands"),
        ("100-room", 100, "100 commands and 59 minutes of background"),
    ):
        takes = [min(folder.iterdir()) for folder in sorted(inputs.takes(count).iterdir())[:6]]
        with tempfile.TemporaryDirectory() as folder, piped(Path(shutil.copy(inputs.model(name), folder))) as daemon:
            for verdict, some in (("Wrong", takes[:3]), ("Right", takes[3:])):
                times = [_correct(daemon, take, wrong=verdict == "Wrong") for take in some]
                yield f"{verdict}, {what}", _medians(times), "1 s"


def _medians(times: list[tuple[float, float]]) -> str:
    return "in use after **{:.2f} s**, saved after {:.2f}".format(*np.median(times, axis=0))


def _correct(daemon: Piped, take: Path, *, wrong: bool) -> tuple[float, float]:
    clip = daemon.clip_of(take)
    with ThreadPoolExecutor(1) as aside:
        began = time.perf_counter()
        reply = aside.submit(daemon.control.request, "keep", clips=[clip], wrong=wrong)
        line = next(line for line in daemon.log if b"listening with the correction" in line or b"loaded " in line)
        in_use = time.perf_counter() - began
        assert reply.result()["added"] == 1
        saved = time.perf_counter() - began
        while b"loaded " not in line:
            line = daemon.log.readline()
    return in_use, saved
