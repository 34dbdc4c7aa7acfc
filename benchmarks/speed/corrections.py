"""From asking the running daemon to keep a clip, until it answers, which it does once it listens with the new model."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from harken.audio import SAMPLE_RATE
from speed.daemon import Piped, piped
from speed.inputs import Inputs, Rows, beginning

_THINKING_SECONDS = 2.5  # from looking at what was heard to correcting it


def until_in_use(inputs: Inputs) -> Rows:
    for name, count, what in (
        ("10", 10, "10 commands"),
        ("100-room", 100, "100 commands and 59 minutes of background"),
    ):
        takes = [min(folder.iterdir()) for folder in sorted(inputs.takes(count).iterdir())[:7]]
        with tempfile.TemporaryDirectory() as folder, piped(Path(shutil.copy(inputs.model(name), folder))) as daemon:
            yield f"Wrong, with no look first, {what}", f"{_correct(daemon, takes[0], wrong=True, thinking=0):.2f} s"
            for verdict, some in (("Wrong", takes[1:4]), ("Right", takes[4:])):
                seconds = [
                    _correct(daemon, take, wrong=verdict == "Wrong", thinking=_THINKING_SECONDS) for take in some
                ]
                yield f"{verdict}, {what}", f"median {np.median(seconds):.2f} s, at most {max(seconds):.2f}", "1 s"


def _correct(daemon: Piped, take: Path, *, wrong: bool, thinking: float) -> float:
    said = np.pad(beginning(take, 60), 2 * SAMPLE_RATE)
    daemon.hear((said + np.random.default_rng(0).normal(0, 3e-4, len(said))).astype(np.float32))
    clip = min(daemon.control.request("clips")["clips"], key=lambda clip: clip["age"])
    time.sleep(thinking)
    began = time.perf_counter()
    reply = daemon.control.request("keep", clips=[clip["id"]], wrong=wrong)
    assert reply["added"] == 1, reply
    return time.perf_counter() - began
