"""A model's audio. It stays on disk, and is read a piece at a time, since one recording can last an hour."""

import hashlib
import io
import os
import tempfile
import wave
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.errors import HarkenError
from harken.model.catalogue import Take

WAV_HEADER_BYTES = 44
CHUNK_BYTES = 1 << 20
_FAINT_PEAK = 0.1  # 16 bits would blur a recording whose peak is lower


def damaged(path: Path) -> HarkenError:
    return HarkenError(
        f"{path} is damaged, or not a Harken model: `harken rebuild` saves what can be saved", "damaged_model"
    )


class OpenFile:
    """Open for as long as a span refers to it, so that a reader keeps its version when a writer replaces the path."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.file, self.path = file, path
        weakref.finalize(self, file.close)

    def read(self, offset: int, size: int) -> bytes:
        with suppress(OSError, OverflowError):
            if len(data := os.pread(self.file.fileno(), size, offset)) == size:
                return data
        raise damaged(self.path)


class Span(NamedTuple):
    """Bytes in a file, and the CRC-32 that they should have."""

    source: OpenFile
    offset: int
    size: int
    crc: int

    def unchecked(self, chunk_bytes: int = CHUNK_BYTES) -> Iterator[bytes]:
        for start in range(0, self.size, chunk_bytes):
            yield self.source.read(self.offset + start, min(chunk_bytes, self.size - start))

    def chunks(self, chunk_bytes: int = CHUNK_BYTES, skip: int = 0) -> Iterator[bytes]:
        """Raises HarkenError after the last, if they were not what was written."""
        crc = zlib.crc32(self.source.read(self.offset, skip))
        for chunk in self._replace(offset=self.offset + skip, size=self.size - skip).unchecked(chunk_bytes):
            crc = zlib.crc32(chunk, crc)
            yield chunk
        if crc != self.crc:
            raise damaged(self.source.path)

    def whole(self) -> bytes:
        return b"".join(self.chunks(max(self.size, 1)))  # one chunk is not copied again


class Wavs:
    """WAV files by id: those in the model file, and new ones, which wait in a nameless file beside it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.spans: dict[str, Span] = {}
        self._folder = str(folder or tempfile.gettempdir())  # not /tmp if it can be helped, which may be in memory
        self._spool: OpenFile | None = None

    def add(self, blocks: Iterable[Floats], name: str) -> Take:
        """Samples at any level, which is only known after the last of them."""
        import numpy as np

        from harken.audio.convert import to_pcm

        with tempfile.SpooledTemporaryFile(4 * CHUNK_BYTES, dir=self._folder) as floats:
            peak = 0.0
            for block in blocks:
                peak = max(peak, float(abs(block).max(initial=0)))
                floats.write(block.astype(np.float32).tobytes())
            gain, count = 0.5 / peak if peak > 1 or 0 < peak < _FAINT_PEAK else 1.0, floats.tell() // 4
            floats.seek(0)
            chunks = iter(lambda: floats.read(CHUNK_BYTES), b"")
            return self.add_pcm((to_pcm(np.frombuffer(chunk, np.float32) * gain) for chunk in chunks), count, name)

    def add_pcm(self, chunks: Iterable[bytes], count: int, name: str) -> Take:
        """`count` 16-bit samples, as they are."""
        span = self.spool(chunk for part in ([_wav_header(count)], chunks) for chunk in part)
        take = Take(id_of(span), name.encode(errors="replace").decode(), count / SAMPLE_RATE)
        self.spans[take.id] = span
        return take

    def spool(self, chunks: Iterable[bytes]) -> Span:
        if self._spool is None:
            file = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
            self._spool = OpenFile(file, Path(self._folder))
        offset, crc = self._spool.file.tell(), 0
        for chunk in chunks:
            self._spool.file.write(chunk)
            crc = zlib.crc32(chunk, crc)
        self._spool.file.flush()
        return Span(self._spool, offset, self._spool.file.tell() - offset, crc)


def id_of(wav: Span) -> str:
    digest = hashlib.sha256()
    for chunk in wav.unchecked():
        digest.update(chunk)
    return digest.hexdigest()[:16]


def _wav_header(count: int) -> bytes:
    with wave.open(header := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, count, "NONE", ""))
        wav.writeframesraw(b"")
        return header.getvalue()  # closing would set the count to what was written
