"""Audio files, decoded by FFmpeg."""

import itertools
import wave
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from harken.arrays import Floats
from harken.audio import SAMPLE_RATE
from harken.audio.convert import Converter, to_pcm
from harken.errors import HarkenError

if TYPE_CHECKING:
    import av

# Only plain containers: a playlist would make FFmpeg open other files, or the network.
_OPTIONS = {"format_whitelist": "wav,w64,flac,ogg,mp3,mov,aac,aiff,caf,matroska,amr,asf,au", "max_size": "65536"}
_BLOCK = 65_536


def stream_file(path: str | Path, channel: int | None = None, *, is_microphone: bool = False) -> Iterator[Floats]:
    """The file's first audio track, in blocks. Of a file that was cut short, as much as there is.

    Its channels are all mixed, unless it stands in for a microphone.
    """
    import av  # late, because a daemon on a microphone has no use for FFmpeg

    try:
        with Path(path).open("rb") as file:
            if not file.peek(1):
                raise HarkenError("the file is empty: record or copy it again")
            yield from _decode(file, channel, is_microphone)
    except HarkenError as error:
        raise HarkenError(f"{path}: {error}") from None
    except (av.FFmpegError, ValueError):
        raise HarkenError(f"{path}: not audio, or too damaged to open: use a WAV, FLAC, Ogg, MP3 or m4a") from None
    except OSError as error:
        raise HarkenError(f"{path}: {error.strerror}: check the path") from None


def _decode(file: BinaryIO, channel: int | None, is_microphone: bool) -> Iterator[Floats]:
    import av

    with av.open(file, "r", container_options=_OPTIONS, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise HarkenError("it has no audio track: use a WAV, FLAC, Ogg, MP3 or m4a recording")
        is_empty = True
        # Files that were joined end to end can change their rate and channels on the way.
        for _, frames in itertools.groupby(_frames(container), lambda f: (f.rate, f.layout.name, f.format.name)):
            blocks, converter, is_empty = av.AudioResampler("flt", frame_size=_BLOCK), None, False
            for block in itertools.chain.from_iterable(map(blocks.resample, itertools.chain(frames, [None]))):
                converter = converter or _converter(block, channel, is_microphone)
                yield converter.push(np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1))
            if converter:
                yield converter.push(np.zeros((0, block.layout.nb_channels), np.float32), last=True)
        if is_empty:
            raise HarkenError("it holds no audio: record it again")


def _converter(block: "av.AudioFrame", channel: int | None, is_microphone: bool) -> Converter:
    """A film names the loudspeaker of each channel, and has its speech in the third. An array's recording does not."""
    mix_all = not is_microphone or any(named.name == "FC" for named in block.layout.channels)
    return Converter(block.rate, block.layout.nb_channels, channel, mix_all=mix_all)


def _frames(container: "av.container.InputContainer") -> "Iterator[av.AudioFrame]":
    """A packet that cannot be decoded becomes silence like the frame before it, so that later times stay true.

    Whole files have such packets too: a tag between two MP3s, or the comfort noise of AMR.
    """
    import av

    track, last = container.streams.audio[0], None
    with suppress(av.InvalidDataError, av.EOFError):  # where a file was cut short
        for packet in container.demux(track):
            try:
                for last in track.decode(packet):
                    yield last
            except av.FFmpegError:
                if last:
                    silence = av.AudioFrame(last.format.name, last.layout.name, last.samples)
                    silence.rate = last.rate
                    for plane in silence.planes:
                        plane.update(bytes(plane.buffer_size))
                    yield silence


def stream_up_to(path: str | Path, *, longest: float) -> Iterator[Floats]:
    """Finite samples. A file of more than `longest` seconds is refused as soon as that is clear."""
    count = 0
    for block in stream_file(path):
        if (count := count + len(block)) > longest * SAMPLE_RATE:
            raise HarkenError(f"{path}: longer than the limit of {longest:g} s: cut it shorter", "over_limit")
        yield np.nan_to_num(block, nan=0, posinf=0, neginf=0)


def read_file(path: str | Path, *, longest: float) -> Floats:
    return np.concatenate(list(stream_up_to(path, longest=longest)))


def write_wav(file: BinaryIO, samples: Floats) -> None:
    with wave.open(file, "wb") as out:
        out.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        out.writeframes(to_pcm(samples))
