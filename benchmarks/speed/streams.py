"""What a real-time stream costs `harken wyoming`, and whether it keeps up with many.

    python benchmarks/wyoming_streams.py [--streams 8 32] [--milliseconds 10] [--seconds 20]

Each stream is sent in real time, from its own place in the audio. The server has one thread.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from wyoming.audio import AudioChunk, AudioStart
from wyoming.client import AsyncTcpClient
from wyoming.info import Describe, Info
from wyoming.wake import Detect, Detection

import harken
from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.convert import from_pcm, to_pcm
from harken.audio.files import read_file
from harken.cli.display import table
from rig import STREAM, demo_model, resident_mib


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


async def stream(port: int, pcm: bytes, milliseconds: int, start: float) -> tuple[int, float]:
    """The number of detections, and how far behind real time the server was at the end."""
    size, detections = 2 * SAMPLE_RATE * milliseconds // 1000, 0
    async with AsyncTcpClient("127.0.0.1", port) as client:
        await client.write_event(Detect().event())
        await client.write_event(AudioStart(SAMPLE_RATE, 2, 1).event())
        for at in range(0, len(pcm), size):
            await asyncio.sleep(start + at / 2 / SAMPLE_RATE - time.monotonic())
            await client.write_event(AudioChunk(SAMPLE_RATE, 2, 1, pcm[at : at + size]).event())
        await client.write_event(Describe().event())
        while (event := await client.read_event()) and not Info.is_type(event.type):
            detections += Detection.is_type(event.type)
    return detections, time.monotonic() - start - at / 2 / SAMPLE_RATE


async def streams(port: int, audio: list[bytes], milliseconds: int) -> list[tuple[int, float]]:
    starts = (
        time.monotonic()
        + np.linspace(0.5, 1.5, len(audio), endpoint=False)
        + np.random.default_rng(0).random(len(audio)) / 100
    )
    return await asyncio.gather(
        *(stream(port, pcm, milliseconds, float(t)) for pcm, t in zip(audio, starts, strict=True))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, nargs="+", default=[8, 32])
    parser.add_argument("--milliseconds", type=int, default=10, help="of audio in a chunk")
    parser.add_argument("--seconds", type=int, default=20)
    options = parser.parse_args()
    speech = read_file(STREAM, longest=600)
    sources: dict[str, Floats] = {
        "quiet room": np.random.default_rng(0).normal(0, 5e-4, len(speech)).astype(np.float32),
        "demo speech": speech,
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        vocabulary = harken.load(model := demo_model(Path(folder, "model")))
        flags = ["--model", str(model), "--port", "0", "--connections", str(2 * max(options.streams))]
        with (log := Path(folder, "log")).open("w") as file:
            server = subprocess.Popen([sys.executable, "-m", "harken", "wyoming", *flags], stderr=file)
        try:
            while "Serving" not in log.read_text():
                assert server.poll() is None, log.read_text()
                time.sleep(0.1)
            port = int(log.read_text().split()[-1])
            for name, source in sources.items():
                for count in options.streams:
                    shifted = (np.roll(source, n * len(source) // count) for n in range(count))
                    audio = [to_pcm(np.resize(samples, options.seconds * SAMPLE_RATE)) for samples in shifted]
                    events = (event for pcm in audio for event in harken.Detector(vocabulary).push(from_pcm(pcm)))
                    expected = sum(isinstance(event, harken.Detection) for event in events)
                    before = cpu_seconds(server.pid)
                    found, behind = zip(*asyncio.run(streams(port, audio, options.milliseconds)), strict=True)
                    share = (cpu_seconds(server.pid) - before) / options.seconds / count
                    figures = f"{share:.2%}", round(1 / share), f"{max(behind):.2f}", round(resident_mib(server.pid))
                    rows.append((name, count, *figures, f"{sum(found)} of {expected}"))
        finally:
            server.terminate()
            server.wait()
    table(["Audio", "Streams", "Core a stream", "Streams a core", "Behind, s", "MiB", "Detections"], rows)


if __name__ == "__main__":
    main()
