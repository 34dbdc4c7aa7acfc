"""What enrolled sounds are trained and calibrated against: sound_negatives.npz and signal_negatives.opus."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.random import Generator
from sklearn.mixture import GaussianMixture

from harken.arrays import Floats, Ints
from harken.audio import SAMPLE_RATE
from harken.audio.acoustics import clatter, steady_noise
from harken.features.sound_frames import flaw, loudest
from harken.recognisers.sounds.kinds import shipped, tuning
from harken.recognisers.sounds.kinds.copies import copy_windows, staged
from harken.recognisers.sounds.kinds.network import Network
from harken.recognisers.sounds.kinds.views import (
    FRAME_WIDTH,
    GAUSSIANS,
    SPEECHINESS,
    WIDTH,
    Packed,
    Projections,
    Views,
    fisher_score,
    unpacked,
)
from harken.recognisers.sounds.kinds.windows import Window, windows_of
from harken.recognisers.sounds.signals.references import NEGATIVES as EXCERPTS
from sound_recipe import sources

STREAM_SECONDS, PIECE_SECONDS = 1_200, 12  # from each folder of speech or music, and from one place in a file
SPEECH_ROWS, MUSIC_ROWS = 3_000, 1_300  # to train on
HELD_OUT_SHARE = 0.3  # of the files of speech and music, which calibrate
CLIP_ROWS, PIECE_ROWS = 3, 6  # of each recorded or made-up sound; and of each piece, to fit the projections
MADE_UP = 60  # of each maker
EXCERPT_SECONDS, EACH_EXCERPT_SECONDS = 72, 2.4  # from each folder, and from each file
OPUS_COMPRESSION = 0.97  # about 13 kbit/s

Pieces = list[list[Window]]


class Streams(NamedTuple):
    trained: Pieces
    held_out: Pieces  # from other files, to calibrate on


def streams(rng: Generator, folders: list[Path], seconds: float = STREAM_SECONDS) -> Streams:
    found = Streams([], [])
    is_held_out: dict[Path, bool] = {}
    for path, piece in (each for f in folders for each in sources.pieces(rng, f, seconds, PIECE_SECONDS)):
        windows = list(windows_of([staged(rng, piece, altered=rng.random() < 0.6)]))
        if is_held_out.setdefault(path, rng.random() < HELD_OUT_SHARE):
            found.held_out.append(windows[rng.integers(shipped.HELD_OUT_EVERY) :: shipped.HELD_OUT_EVERY])
        else:
            found.trained.append(windows[::2])
    return found


def tune(rng: Generator, size: int) -> Floats:
    """Beeps or struck notes, at one pitch or several."""
    out, beat = np.zeros(size, np.float32), round(SAMPLE_RATE * np.exp(rng.uniform(-2.3, 0)))
    time, hertz = np.arange(beat) / SAMPLE_RATE, np.exp(rng.uniform(np.log(250), np.log(3500)))
    envelope = np.exp(-time * rng.choice([0, 5, 20])) * (time < rng.uniform(0.3, 1.2) * time[-1])
    overtone, semitones = rng.choice([2, 2.76, 3]), rng.choice([0, 7])
    for start in range(0, min(size - beat, beat * int(rng.integers(1, 10))), beat):
        phase = 2 * np.pi * hertz * 2 ** (rng.integers(-semitones, semitones + 1) / 12) * time
        out[start : start + beat] = envelope * (np.sin(phase) + np.sin(overtone * phase) * (hertz < 1700) / 3)
    return out


def sounds(rng: Generator, kinds: Iterable[list[Floats]]) -> list[Pieces]:
    """By kind, some windows of each clip and of a copy. The first is steady noise, and the last are made up."""
    noises = [steady_noise(rng, 2 * SAMPLE_RATE) for _ in range(MADE_UP)]
    made_up = [[make(rng, 2 * SAMPLE_RATE)] for make in (clatter, tune) for _ in range(MADE_UP)]

    def windows(clip: Floats) -> list[Window]:
        return some(rng, copy_windows(rng, clip, altered=False) + copy_windows(rng, clip, altered=True), PIECE_ROWS)

    return [[windows(clip) for clip in clips if not flaw(clip)] for clips in (noises, *kinds, *made_up)]


def some(rng: Generator, windows: list[Window], count: int) -> list[Window]:
    return [windows[n] for n in rng.permutation(len(windows))[:count]]


def projection(pieces: list[Floats], deviation: Floats | float, damping: float) -> tuple[Floats, Floats]:
    """A centre and a matrix. They shrink what differs within a piece, keep the WIDTH directions in which most then
    differs between pieces, and scale those so that the kernel's gamma is 1."""
    rows = np.vstack(pieces)
    within = np.mean([np.cov((piece / deviation).T, bias=True) for piece in pieces if len(piece) > 3], axis=0)
    variances, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(variances + damping) / np.reshape(deviation, (-1, 1))
    variances, axes = np.linalg.eigh(np.cov((rows @ whitening).T))
    matrix = whitening @ axes[:, -WIDTH:] * np.sqrt(tuning.KERNEL_GAMMA / variances[-WIDTH:].sum())
    return rows.mean(axis=0), matrix.astype(np.float16).astype(np.float32)  # so that it packs better


def projections(rng: Generator, pieces: Pieces) -> Projections:
    pieces = [some(rng, piece, PIECE_ROWS) for piece in pieces if piece]
    frames = np.array([rng.choice(w.frames, p=w.weights / w.weights.sum()) for piece in pieces for w in piece])
    variances, axes = np.linalg.eigh(np.corrcoef(frames.T))
    to_frame = (axes[:, -FRAME_WIDTH:] / variances[-FRAME_WIDTH:] ** 0.25 / frames.std(axis=0)[:, None]).astype("f4")
    mixture = GaussianMixture(GAUSSIANS, covariance_type="diag", random_state=0).fit(frames @ to_frame)
    means, deviations = mixture.means_.astype("f4"), np.sqrt(mixture.covariances_).astype("f4")
    model = to_frame, means, deviations, mixture.weights_.astype("f4")
    statistics = [np.array([window.statistics for window in piece]) for piece in pieces]
    scores = [np.array([fisher_score(window, *model) for window in piece]) for piece in pieces]
    first = projection(statistics, np.vstack(statistics).std(axis=0), 0.2)
    return Projections(*first, *model, *projection(scores, float(np.vstack(scores).std(axis=0).mean()), 0.5))


def condensed(rng: Generator, points: Floats, count: int) -> Ints:
    """A few typical rows. Each further one is the farthest from those before it, so they outline the cloud."""
    squares, gaps = (points**2).sum(axis=1), np.full(len(points), np.inf, np.float32)
    rows = rng.permutation(len(points))[: count // 4].tolist()
    for done in range(count - 1):
        gaps = np.minimum(gaps, squares + squares[rows[done]] - 2 * (points @ points[rows[done]]))
        rows += [int(gaps.argmax())] if done + 1 == len(rows) else []
    return np.array(rows)


def write_kinds(rng: Generator, network: Network, speech: Streams, music: Streams, kinds: list[Pieces]) -> None:
    views = Views(projections(rng, [*speech.trained[::3], *music.trained, *itertools.chain(*kinds)]), network)
    parts: list[tuple[Packed, int, bool]] = []  # points, their source, and whether they are held out
    for (trained, held_out), source, count in (speech, shipped.SPEECH, SPEECH_ROWS), (music, shipped.OTHER, MUSIC_ROWS):
        points = views.points(itertools.chain(*trained))
        parts.append((points[condensed(rng, unpacked(points[:, :SPEECHINESS]), count)], source, False))
        parts.append((views.points(itertools.chain(*held_out)), source, True))
    for source, clips in enumerate(kinds, shipped.OTHER):
        parts.append((views.points(window for clip in clips for window in clip[:CLIP_ROWS]), source, False))
    each, owners, held = zip(*parts, strict=True)
    sizes = list(map(len, each))
    shipped.save(shipped.Shipped(np.vstack(each), np.repeat(owners, sizes), np.repeat(held, sizes)), views.projections)
    print(f"{sum(sizes)} windows, {np.dot(sizes, held)} of them held out, in {shipped.PATH.stat().st_size} bytes")


def write_excerpts(rng: Generator, folders: list[Path]) -> None:
    pieces = [piece for f in folders for _, piece in sources.pieces(rng, f, EXCERPT_SECONDS, EACH_EXCERPT_SECONDS)]
    faded = [piece * np.minimum(np.arange(len(piece))[::-1] / 400, 1) * 0.1 / loudest(piece) for piece in pieces]
    samples = np.concatenate([np.pad(piece, (0, SAMPLE_RATE // 20)) for piece in faded])
    soundfile.write(EXCERPTS, samples, SAMPLE_RATE, "OPUS", format="OGG", compression_level=OPUS_COMPRESSION)
    print(f"{len(samples) / SAMPLE_RATE:.0f} s of excerpts, in {EXCERPTS.stat().st_size} bytes")
