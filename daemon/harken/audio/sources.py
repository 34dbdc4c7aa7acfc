"""Live audio on its way to the detector: a bounded queue, and the threads that fill it from a file or a pipe."""

import os
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from harken.arrays import Floats
from harken.audio import RATE
from harken.audio.convert import Converter, from_pcm
from harken.errors import HarkenError

BLOCK_SECONDS = 0.08
BACKLOG = 16  # blocks


@dataclass(frozen=True)
class Block:
    samples: Floats  # mono, at RATE
    lost: float = 0.0  # seconds of audio that were lost just before it


class Source(Protocol):
    name: str

    def read(self, timeout: float) -> Block | None:
        """The next block, or None if none came in time. Raises EOFError at the end, and HarkenError on a fault."""

    def close(self) -> None: ...


class ThreadedSource:
    """Reads blocks on a thread of its own. It waits when the queue is full, so it loses nothing."""

    def __init__(self, name: str, blocks: Iterator[Floats]) -> None:
        self.name = name
        self._queue: queue.Queue[Block | Exception] = queue.Queue(BACKLOG)
        self._closed = False
        threading.Thread(target=self._fill, args=(blocks,), name="capture", daemon=True).start()

    def _fill(self, blocks: Iterator[Floats]) -> None:
        try:
            for samples in blocks:
                if self._closed:
                    return
                self._queue.put(Block(samples))
            self._queue.put(EOFError())
        except Exception as error:  # it belongs to the thread that reads, which would otherwise sit there deaf
            self._queue.put(error)

    def read(self, timeout: float) -> Block | None:
        try:
            item = self._queue.get(timeout=timeout)
        except queue.Empty:
            return None
        if isinstance(item, Exception):
            raise item
        return item

    def close(self) -> None:
        self._closed = True


def raw_pcm(descriptor: int, rate: int, channels: int) -> Iterator[Floats]:
    """Interleaved 16-bit little-endian samples, as soon as they come."""
    converter, held = Converter(rate, channels), b""
    try:
        while data := os.read(descriptor, 1 << 16):
            held += data
            whole = len(held) - len(held) % (2 * channels)
            yield converter.push(from_pcm(held[:whole]).reshape(-1, channels))
            held = held[whole:]
    except OSError as error:
        raise HarkenError(f"cannot read standard input: {error.strerror}: pipe raw PCM into it") from None
    yield converter.push(np.zeros((0, channels), np.float32), last=True)


def paced(blocks: Iterator[Floats]) -> Iterator[Floats]:
    """The same audio, in the blocks and at the pace of a microphone."""
    due, size = time.monotonic(), round(BLOCK_SECONDS * RATE)
    for block in blocks:
        for first in range(0, len(block), size):
            due += len(piece := block[first : first + size]) / RATE
            time.sleep(max(0.0, due - time.monotonic()))
            yield piece
