"""The daemon on a virtual microphone in real time, beside a process that keeps a core busy.

    PYTHONPATH=tests python benchmarks/live.py --minutes 20

It needs PulseAudio, as the tests do. The demo's stream is played over and over.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import harken
import rig
from harken.audio.files import read_file
from harken_client import Subscriber, wire


def live(minutes: float, folder: Path) -> bool:
    model, endpoint = rig.demo_model(folder / "model"), f"ipc://{folder}/events"
    expected = Counter(found.label for found in harken.detect(harken.load(model), rig.STREAM))
    stream, heard, plays, loads = read_file(rig.STREAM, longest=60), Counter[str](), 0, []
    with (
        importlib.import_module("support.virtual_microphone").VirtualMicrophone() as microphone,
        Subscriber(endpoint) as subscriber,
        rig.daemon(model, endpoint, "--device", "pulse", env=microphone.env) as (process, control),
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) as load,
    ):
        try:
            before, began = control.request("status"), time.monotonic()
            while time.monotonic() - began < 60 * minutes:
                (player := threading.Thread(target=microphone.play, args=(stream,))).start()
                plays += 1
                loads.append(os.getloadavg()[0])
                while (message := subscriber.receive(0.5)) or player.is_alive():
                    heard.update([message.label] if isinstance(message, wire.Detection) else [])
        finally:
            load.kill()
        after, memory = control.request("status"), rig.resident_mib(process.pid)
    print(f"{after['seconds'] - before['seconds']:.2f} s of audio in {after['uptime'] - before['uptime']:.2f} s")
    print(f"Load average {sum(loads) / len(loads):.1f} on {os.cpu_count()} cores; {memory:.0f} MiB at the end")
    print(f"Audio lost: {after['dropped']:.3f} s")
    print(f"Heard {heard.total()} commands, of {plays * expected.total()} played: {dict(heard)}")
    return bool(after["dropped"] == 0 and heard == {label: plays * count for label, count in expected.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if live(parser.parse_args().minutes, Path(folder)) else "The live run failed.")


if __name__ == "__main__":
    main()
