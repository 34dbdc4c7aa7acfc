"""What real-time streams of speech cost `harken wyoming`, in Home Assistant's chunks, and whether it keeps up."""

import io
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
from wyoming.audio import AudioChunk
from wyoming.event import Eventable, read_event, write_event
from wyoming.info import Describe, Info

import rig
from harken.audio import SAMPLE_RATE
from harken.audio.convert import to_pcm
from speed.inputs import Inputs, Rows

_SECONDS, _CHUNKS_A_SECOND = 12, 100
_CONNECTIONS = 250


def _encoded(message: Eventable) -> bytes:
    write_event(message.event(), out := io.BytesIO())
    return out.getvalue()


def on_one_core(inputs: Inputs) -> Rows:
    pieces = inputs.speech[: 120 * SAMPLE_RATE].reshape(-1, SAMPLE_RATE // _CHUNKS_A_SECOND)
    chunks = [_encoded(AudioChunk(SAMPLE_RATE, 2, 1, to_pcm(piece), 10 * n)) for n, piece in enumerate(pieces)]
    flags = ["--model", str(inputs.model(10)), "--port", "0", "--connections", str(2 * _CONNECTIONS)]
    with subprocess.Popen([sys.executable, "-m", "harken", "wyoming", *flags], stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr
            port = int(server.stderr.readline().split()[-1])
            for count in (32, _CONNECTIONS):
                before = rig.cpu_seconds(server.pid)
                behind = _stream(port, chunks, count)
                share = (rig.cpu_seconds(server.pid) - before) / _SECONDS
                cost = f"{share:.0%} of a core, so **{count / share:.0f}** would fill one"
                yield f"{count} streams", f"{cost}; {behind:.2f} s behind at the end", "250" * (count == _CONNECTIONS)
            yield "Its memory after those", f"{rig.resident_mib(server.pid):.0f} MiB"
        finally:
            server.terminate()


def _stream(port: int, chunks: list[bytes], count: int) -> float:
    """Each starts at its own place in the audio, and in its own tick. Returns how late the server ends."""
    with ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(count)]
        for client in clients:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        places = np.linspace(0, len(chunks) - _SECONDS * _CHUNKS_A_SECOND, count).astype(int).tolist()
        began = time.monotonic()
        for tick in range(_SECONDS * _CHUNKS_A_SECOND):
            time.sleep(max(0, began + tick / _CHUNKS_A_SECOND - time.monotonic()))
            for number, (client, place) in enumerate(zip(clients, places, strict=True)):
                if tick >= number % 8:
                    client.sendall(chunks[place + tick])
        for client in clients:
            client.sendall(_encoded(Describe()))
        for client in clients:
            with client.makefile("rb") as answers:
                while (event := read_event(answers)) and not Info.is_type(event.type):
                    pass
                assert event
        return max(0, time.monotonic() - began - _SECONDS)
