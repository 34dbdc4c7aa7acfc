"""Stage 3: reduce the teacher's states to the unit vectors that the student learns."""

from pathlib import Path

import numpy as np
import scipy.ndimage
from numpy.typing import NDArray

from recipe.reel import Reel

Targets = NDArray[np.float16]

DIMENSIONS = 96
WHITENING = 0.375  # 0.5 would whiten fully


def reduce(reel: Reel, folder: Path, out: Path) -> None:
    """Write (frames + 1, DIMENSIONS). The extra last row, at index SILENCE, is the target of every pause."""
    shards = [np.load(path, mmap_mode="r") for path in sorted(folder.glob("0*.npy"))]
    sample = np.concatenate(shards[:6]).astype(np.float32)
    by_position = sample.mean(axis=0)  # Whisper writes the position in its window into every state
    sample = (sample - by_position).reshape(-1, sample.shape[-1])[: len(reel.voiced)]
    speech = sample[reel.voiced[: len(sample)]][::3]
    mean, spread = speech.mean(axis=0), speech.std(axis=0)
    variances, axes = np.linalg.eigh(np.corrcoef(speech.T))
    projection = (axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** WHITENING / spread[:, None]).astype(np.float32)
    targets = np.concatenate([(shard - by_position - mean) @ projection for shard in shards])
    targets = targets.reshape(-1, DIMENSIONS)[: len(reel.voiced)]
    pauses = ~scipy.ndimage.maximum_filter1d(reel.voiced, 9)
    targets = np.concatenate([targets, [targets[pauses].mean(axis=0)]])
    targets[:-1][pauses] = targets[-1]
    with out.open("wb") as file:
        np.save(file, (targets / np.linalg.norm(targets, axis=1, keepdims=True)).astype(np.float16))
