"""Stage 1: join the speech clips into one long reel of samples, with what is known of each frame."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from harken.audio import SAMPLE_RATE
from harken.features import FRAME_RATE, FRAME_SAMPLES
from recipe.corpora import clips

SPEECH_RMS = np.float32(0.05 * 32768)  # to which each clip is levelled
_MARGIN_FRAMES = 6  # of the clip's own silence, which stay at each end
_LEAST_RANGE_DB = 22  # a noisier clip does not show where its speech is


@dataclass(frozen=True)
class Reel:
    samples: NDArray[np.int16]
    level: NDArray[np.float32]  # per frame, in dB below the loud part of its clip
    spoken: NDArray[np.bool_]  # per frame
    bounds: NDArray[np.int64]  # clip i is frames bounds[i]:bounds[i + 1]
    folder: NDArray[np.int64]  # per clip, the number of the folder that it came from
    text: NDArray[np.str_]  # per clip
    language: NDArray[np.str_]

    @classmethod
    def load(cls, folder: Path) -> "Reel":
        return cls(**{path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")})


def read(path: Path, seconds: float | None = None, anywhere: np.random.Generator | None = None) -> NDArray[np.float32]:
    """All of a file, or `seconds` of it: the first, or from `anywhere`."""
    with soundfile.SoundFile(path) as file:
        count = round(seconds * file.samplerate) if seconds else -1
        if anywhere:
            file.seek(int(anywhere.integers(max(file.frames - count, 1))))
        samples = file.read(count, "float32", always_2d=True)
        return np.asarray(soxr.resample(samples.mean(axis=1), file.samplerate, SAMPLE_RATE), dtype=np.float32)


def _trimmed(path: Path) -> tuple[NDArray[np.int16], NDArray[np.float32], NDArray[np.bool_]] | None:
    audio = read(path)
    framed = audio[: len(audio) // FRAME_SAMPLES * FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES)
    if len(framed) < 20:
        return None
    emphasised = framed[:, 1:] - 0.9 * framed[:, :-1]  # so that a fricative counts as speech
    level = 10 * np.log10(emphasised.var(axis=1) + 1e-12)
    floor, loud = np.percentile(level, [5, 95])
    if loud - floor < _LEAST_RANGE_DB:
        return None
    spoken = level > max(loud - 32, floor + 9)
    where = np.flatnonzero(spoken)
    kept = slice(max(0, where[0] - _MARGIN_FRAMES), where[-1] + 1 + _MARGIN_FRAMES)
    gain = SPEECH_RMS / np.sqrt(framed[spoken].var())
    samples = np.clip(framed[kept].ravel() * gain, -32768, 32767).astype(np.int16)
    return samples, (level[kept] - loud).astype(np.float32), spoken[kept]


def build(folders: list[Path], out: Path) -> None:
    found = [(number, clip) for number, folder in enumerate(folders) for clip in clips(folder)]
    found = [found[n] for n in np.random.default_rng(0).permutation(len(found))]
    with ThreadPoolExecutor(2) as pool:
        audio = pool.map(_trimmed, [clip.path for _, clip in found])
        rows = [(*parts, number, *clip[1:]) for (number, clip), parts in zip(found, audio, strict=True) if parts]
    samples, level, spoken, folder, text, language = zip(*rows, strict=True)
    out.mkdir(exist_ok=True)
    for name, parts in {"samples": samples, "level": level, "spoken": spoken}.items():
        np.save(out / name, np.concatenate(parts))
    bounds = np.cumsum([0, *map(len, level)])
    for name, values in {"bounds": bounds, "folder": folder, "text": text, "language": language}.items():
        np.save(out / name, np.array(values))
    for path, frames in zip(folders, np.bincount(folder, np.diff(bounds)), strict=True):
        print(f"{path}: {frames / FRAME_RATE / 3600:.2f} h", flush=True)
