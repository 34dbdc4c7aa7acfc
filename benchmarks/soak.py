"""Many hours of mixed audio through the real daemon at full speed, while subscribers come and go and models change.

    python benchmarks/soak.py --hours 100 --background FOLDER_OF_RECORDINGS

Each ten minutes hold the demo's commands at the same place, then background, loud noise, hum, zeros and a quiet room.
"""

import argparse
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import zmq

import rig
from harken.audio import SAMPLE_RATE
from harken.audio.convert import to_pcm
from harken.audio.files import read_file
from harken.audio.names import audio_files
from harken.editing import edits
from harken.editing.applying import apply
from harken_client import wire
from harken_client.control import Control

CYCLE = 600  # seconds


def cycles(background: list[Path]) -> Iterator[bytes]:
    random = np.random.default_rng(0)
    quiet, loud = (random.normal(0, level, CYCLE * SAMPLE_RATE).astype(np.float32) for level in (3e-4, 0.05))
    commands, hum = (
        read_file(rig.STREAM, longest=60),
        0.1 * np.sin(np.arange(20 * SAMPLE_RATE) * 2 * np.pi * 50 / SAMPLE_RATE),
    )
    audio = quiet.copy()
    audio[10 * SAMPLE_RATE :][: len(commands)] += commands
    audio[200 * SAMPLE_RATE : 220 * SAMPLE_RATE] = loud[: 20 * SAMPLE_RATE]
    audio[240 * SAMPLE_RATE : 260 * SAMPLE_RATE] += hum
    audio[300 * SAMPLE_RATE : 400 * SAMPLE_RATE] = 0
    fixed, size = to_pcm(audio), 2 * 60 * SAMPLE_RATE
    talk = b"".join(to_pcm(read_file(path, longest=3600)) for path in background) or to_pcm(np.tile(commands[::-1], 5))
    for first in itertools.cycle(range(0, len(talk) - size, size)):
        yield fixed[:size] + talk[first : first + size] + fixed[2 * size :]


def subscribe(endpoint: str) -> zmq.Socket[bytes]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
    socket.linger = 0
    socket.subscribe(b"")
    socket.connect(endpoint)
    return socket


def catch_up(control: Control, seconds: float) -> None:
    while control.request("status")["seconds"] < seconds:
        time.sleep(0.03)


def soak(hours: int, background: list[Path], folder: Path) -> bool:
    models = [rig.demo_model(folder / "a"), shutil.copy(folder / "a", folder / "b")]
    apply(folder / "b", edits.Configure("lights on", 0.55))
    model, endpoint = shutil.copy(folder / "a", folder / "model"), f"ipc://{folder}/events"
    times: dict[tuple[str, int], list[float]] = defaultdict(list)
    memory, open_files, began = [], [], time.monotonic()
    with rig.daemon(Path(model), endpoint, "--input", "-", "--fast", stdin=subprocess.PIPE) as (process, control):
        assert process.stdin
        steady, stalled = subscribe(endpoint), subscribe(endpoint)
        steady.recv_multipart()
        for number, pcm in enumerate(itertools.islice(cycles(background), hours * 3600 // CYCLE), 1):
            with subscribe(endpoint) as visitor:
                visitor.subscribe(wire.topic("level"))
                process.stdin.write(pcm)
                process.stdin.flush()
            if number % 2 == 0:
                shutil.copy(models[number // 2 % 2], folder / "next")
                (folder / "next").replace(model)
                control.request("reload")
            if number % 120 == 3:  # through the worker process
                control.request("sensitivity", label="lights on", value=0.5)
            while steady.poll(0):
                found = wire.decode(steady.recv_multipart())
                if isinstance(found, wire.Detection) and found.end % CYCLE < 60:
                    times[found.label, round(found.end % CYCLE / 4)].append(found.end % CYCLE)
            if number * CYCLE % 3600 == 0:
                catch_up(control, number * CYCLE)
                time.sleep(0.1)  # for the last connection to close
                memory.append(rig.resident_mib(process.pid))
                open_files.append(rig.descriptors(process.pid))
                print(f"{len(memory):4} h  {memory[-1]:6.1f} MiB  {open_files[-1]} descriptors", flush=True)
        status = control.request("status")
        stalled.close()
    # The encoder remembers the last sound that it heard, and only the first cycle follows none.
    growth, drift = max(memory) - memory[0], max(np.ptp(ends[1:]) for ends in times.values())
    print(f"{hours} hours in {time.monotonic() - began:.0f} s, with {status['revision'] - 1} reloads")
    print(f"Memory: {memory[0]:.1f} MiB after the first hour, and at most {growth:.1f} MiB more")
    print(f"Descriptors: {min(open_files)} to {max(open_files)}")
    print(f"Samples: {hours * 3600 * SAMPLE_RATE} sent, {round(status['seconds'] * SAMPLE_RATE)} counted")
    print(f"Each command was heard {sorted(map(len, times.values()))} times in {number} cycles")
    print(f"From the second cycle on, its time in the cycle varied by at most {drift:.4f} s")
    return growth < 5 and len(set(open_files)) == 1 and status["seconds"] == hours * 3600 and drift < 1 / SAMPLE_RATE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=100)
    parser.add_argument("--background", type=Path, help="The default is the demo's stream, backwards.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        passed = soak(arguments.hours, audio_files(arguments.background) if arguments.background else [], Path(folder))
    sys.exit(0 if passed else "The soak failed.")


if __name__ == "__main__":
    main()
