"""The whole `harken listen` process, on the tests' virtual microphone."""

import importlib
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

import rig
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.convert import to_pcm
from harken_client import Control, Subscriber
from speed.inputs import Inputs, Rows, beginning, run

_SETTLING, _QUIET = 8, 20  # seconds
_BARE_LOOP = """
import sounddevice, time
with sounddevice.RawInputStream(16000, 1280, "pulse", 1, "float32", callback=lambda *_: None):
    time.sleep(3600)
"""


def live(inputs: Inputs) -> Rows:
    model = inputs.model(10)
    with (
        tempfile.TemporaryDirectory() as folder,
        importlib.import_module("support.virtual_microphone").VirtualMicrophone() as microphone,
    ):
        endpoint, env = f"ipc://{folder}/events", microphone.env | {"NUMBA_CACHE_DIR": folder}
        for which in ("the first time", "after that"):
            began = time.perf_counter()
            with (
                Subscriber(endpoint) as subscriber,
                rig.daemon(model, endpoint, "--device", "pulse", env=env, stderr=subprocess.DEVNULL) as (process, _),
            ):
                while getattr(subscriber.receive(), "state", "") != "listening":
                    pass
                yield f"Start to ready, {which}", f"{time.perf_counter() - began:.1f} s"
                if which == "after that":
                    yield "`harken status`", f"{min(run('status', '--publish', endpoint).wall for _ in range(5)):.2f} s"
                    yield from _quiet_room(microphone, process.pid)
    for name, what in (("10", "10 commands"), ("everything", "with 4 sounds and the house too")):
        figures = "{:.0f} MiB, and {:.0f} after five corrections".format(*_memory(inputs, name))
        yield f"Memory while listening, {what}", figures, "190 MiB" * (name == "everything")


def _quiet_room(microphone: Any, pid: int) -> Rows:
    room = np.random.default_rng(0).normal(0, 1e-3, (_SETTLING + _QUIET + 1) * SAMPLE_RATE).astype(np.float32)
    with subprocess.Popen([sys.executable, "-c", _BARE_LOOP], env=microphone.env) as bare:
        (player := threading.Thread(target=microphone.play, args=(room,))).start()
        time.sleep(_SETTLING)
        before = np.array([rig.cpu_seconds(pid), rig.cpu_seconds(bare.pid)])
        time.sleep(_QUIET)
        ours, theirs = 100 * (np.array([rig.cpu_seconds(pid), rig.cpu_seconds(bare.pid)]) - before) / _QUIET
        bare.kill()
        player.join()
    yield (
        "A quiet room, with a subscriber",
        f"{ours:.2f}% of a core against a bare loop's {theirs:.2f}%: {ours / theirs:.2f} times",
    )


def _memory(inputs: Inputs, name: str) -> tuple[float, float]:
    """After it has heard speech, commands and sounds, and after it has kept some clips."""
    scenes = (inputs.corpus / f"scenes/{scene}/quiet.opus" for scene in ("commands-2", "kinds-1"))
    audio = np.concatenate([inputs.speech[: 120 * SAMPLE_RATE], inputs.orders, *(beginning(s, 60) for s in scenes)])
    with tempfile.TemporaryDirectory() as folder, piped(Path(shutil.copy(inputs.model(name), folder))) as daemon:
        daemon.hear(audio)
        before = rig.resident_mib(daemon.pid)
        for takes in sorted(inputs.ten.iterdir())[:5]:
            daemon.control.request("keep", timeout=60, clips=[daemon.clip_of(min(takes.iterdir()))])
        daemon.hear(audio)
        return before, rig.resident_mib(daemon.pid)


class Piped(NamedTuple):
    """A daemon that hears what it is handed."""

    pid: int
    endpoint: str
    control: Control
    pipe: IO[bytes]
    log: IO[bytes]

    def hear(self, audio: Floats) -> None:
        end = self.control.request("status")["seconds"] + len(audio) / SAMPLE_RATE
        self.pipe.write(to_pcm(audio))
        self.pipe.flush()
        while self.control.request("status")["seconds"] < end - 1e-3:
            time.sleep(0.05)

    def clip_of(self, take: Path) -> str:
        """Play it, and return the id of the clip that the daemon cuts."""
        said = np.pad(beginning(take, 60), 2 * SAMPLE_RATE)
        self.hear((said + np.random.default_rng(0).normal(0, 3e-4, len(said))).astype(np.float32))
        return str(min(self.control.request("clips")["clips"], key=lambda clip: clip["age"])["id"])


@contextmanager
def piped(model: Path) -> Iterator[Piped]:
    with tempfile.TemporaryDirectory() as folder:
        endpoint, streams = f"ipc://{folder}/events", {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with rig.daemon(model, endpoint, "--input", "-", "--fast", **streams) as (process, control):
            assert process.stdin and process.stderr
            yield Piped(process.pid, endpoint, control, process.stdin, process.stderr)
