"""The twin in torch of `kinds/network.py`, and its training.

It learns three things at once: the teacher's point, which windows are of one kind, and which are speech.
"""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from harken.arrays import Floats
from harken.features.sound_frames import DIMENSIONS
from harken.recognisers.sounds.kinds.network import FRAMES_PER_ROW, FULL_WEIGHT, REACHES
from harken.recognisers.sounds.kinds.tuning import WINDOW_FRAMES
from harken.recognisers.sounds.kinds.views import LEARNT_WIDTH
from recipe.muon import Muon
from recipe.precision import fastest
from sound_recipe.lessons import WINDOWS_PER_COPY, Lessons

CHANNELS, POOLED, MATCHED = 144, 256, 64
KINDS_PER_BATCH, COPIES_PER_KIND, SPEECH_PER_BATCH = 64, 3, 32
LOSS_SHARES = 1.0, 0.1, 0.1  # in the order above; without the second, unseen kinds were missed 2% more often
DAMPING = 5  # of the shrinking, in mean variances; 2 and 20 did alike
STEPS_PER_DEVIATION = 20  # of a stored matrix
TEMPERATURE, LEARNING_RATE, DROPOUT = 0.08, 6e-3, 0.1  # temperatures of 0.06 and 0.12 did alike, and 0.25 far worse


class Network(nn.Module):
    def __init__(self, centre: Floats, scale: Floats) -> None:
        super().__init__()
        self.centre, self.scale = nn.Buffer(torch.tensor(centre)), nn.Buffer(torch.tensor(scale))
        self.entry = nn.Linear(FRAMES_PER_ROW * (DIMENSIONS + 1), CHANNELS)
        self.blocks = nn.ModuleList(nn.Linear(2 * CHANNELS, CHANNELS) for _ in REACHES)
        self.widen, self.head = nn.Linear(CHANNELS, POOLED), nn.Linear(2 * POOLED, LEARNT_WIDTH + 1)

    def pooled(self, windows: Tensor) -> Tensor:
        """From (windows, frames, DIMENSIONS + 1), whose last column is the weight."""
        weights = windows[..., -1:]
        scale = self.scale
        if self.training:  # so that it leans on no one feature
            scale = scale * (torch.rand(len(windows), 1, len(scale)) > DROPOUT) / (1 - DROPOUT)
        x = (windows - self.centre).mul_(scale).mul_((weights / FULL_WEIGHT).clamp(max=1))
        x = self.entry(x.reshape(len(x), -1, self.entry.in_features)).relu()
        for block, reach in zip(self.blocks, REACHES, strict=True):
            x = x + block(torch.cat([x, functional.pad(x, (0, 0, reach, -reach))], 2)).relu()
        x, shares = self.widen(x).relu(), weights.reshape(*x.shape[:2], -1).sum(2)[:, None]
        shares = shares / shares.sum(2, keepdim=True)
        return torch.cat([shares @ x, (shares @ (x * x) + 1e-3).sqrt()], 2)[:, 0]

    def read(self, pooled: Tensor) -> tuple[Tensor, Tensor]:
        """The points and their speechiness."""
        out = self.head(pooled).float()
        return functional.normalize(out[:, :-1]), out[:, -1]


def untrained(windows: NDArray[np.float16]) -> Network:
    torch.manual_seed(0)
    frames = windows[:: len(windows) // 2_000 + 1].reshape(-1, DIMENSIONS + 1).astype(np.float32)
    frames = frames[frames[:, -1] > 0]
    return Network(np.append(frames.mean(axis=0)[:-1], np.float32(0)), 1 / frames.std(axis=0))


def _aims(lessons: Lessons) -> Tensor:
    """The teacher's points as unit vectors, in the directions that differ most once those within a kind are shrunk."""
    points = lessons.targets.astype(np.float32)
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    firsts, counts = np.unique(lessons.kinds, return_index=True, return_counts=True)[1:]
    within = points - (np.add.reduceat(points, firsts) / counts[:, None].astype(np.float32))[lessons.kinds]
    variances, axes = np.linalg.eigh(within.T @ within)
    points = points @ (axes / np.sqrt(variances / variances.mean() + DAMPING))
    return functional.normalize(torch.from_numpy(points @ np.linalg.eigh(points.T @ points)[1][:, -LEARNT_WIDTH:]))


def train(rng: Generator, network: Network, lessons: Lessons, speech: NDArray[np.float16], steps: int) -> None:
    """`speech` is a table of further windows, from which it only learns speechiness."""
    firsts, counts = np.unique(lessons.kinds[::WINDOWS_PER_COPY], return_index=True, return_counts=True)[1:]
    aims, is_speech = _aims(lessons), torch.from_numpy(lessons.is_speech[lessons.kinds]).float()
    matcher = nn.Linear(2 * POOLED, MATCHED)  # is thrown away: as the point itself, it did worse on unseen kinds
    groups = [network.entry.weight], [block.weight for block in network.blocks], [network.widen.weight]
    rest = [p for name, p in network.named_parameters() if "bias" in name or "head" in name] + [*matcher.parameters()]
    optimisers = Muon(map(list, groups), LEARNING_RATE, 0.1), torch.optim.AdamW(rest, LEARNING_RATE, fused=True)
    is_self = torch.eye(size := KINDS_PER_BATCH * COPIES_PER_KIND)
    is_twin = torch.block_diag(*torch.ones(KINDS_PER_BATCH, COPIES_PER_KIND, COPIES_PER_KIND)) - is_self
    network.train()
    for step in range(steps):
        drawn = rng.choice(len(counts), KINDS_PER_BATCH, replace=False, p=lessons.odds / lessons.odds.sum())
        copies = np.concatenate([firsts[k] + rng.permutation(counts[k])[:COPIES_PER_KIND] for k in drawn])
        rows = copies * WINDOWS_PER_COPY + rng.integers(WINDOWS_PER_COPY, size=size)
        batch = torch.from_numpy(np.concatenate([lessons.windows[rows], rng.choice(speech, SPEECH_PER_BATCH)]))
        with fastest():
            pooled = network.pooled(batch.float())
            (points, speechiness), matched = network.read(pooled), functional.normalize(matcher(pooled[:size]).float())
        losses = (
            1 - (points[:size] * aims[rows]).sum(1).mean(),
            functional.cross_entropy(matched @ matched.T / TEMPERATURE - 1e4 * is_self, is_twin / is_twin.sum(1)),
            functional.binary_cross_entropy_with_logits(
                speechiness, torch.cat([is_speech[rows], torch.ones(SPEECH_PER_BATCH)])
            ),
        )
        torch.autograd.backward(torch.stack(losses) @ torch.tensor(LOSS_SHARES))
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = LEARNING_RATE * min((step + 1) / 30, 1, 1.5 * (1 - step / steps))
            optimiser.step()
            optimiser.zero_grad()
        if step % 500 == 0:
            print(f"step {step}: losses", *(f"{loss.item():.3f}" for loss in losses), flush=True)
    network.eval()


def _rounded(name: str, value: Tensor) -> NDArray[np.float16]:
    """Matrices keep few distinct values, so that they pack to about a byte for each weight."""
    if name.endswith("weight"):
        step = 2 ** (value.std() / STEPS_PER_DEVIATION).log2().round()
        value = (value / step).round() * step + 0.0  # which turns -0 into 0
    return np.asarray(value.numpy().T, np.float16)


def save(network: Network, path: Path) -> None:
    """In half precision, with one window and its outputs, to which the tests hold the listener's twin."""
    arrays = {name: _rounded(name, value) for name, value in network.state_dict().items()}
    network.load_state_dict({name: torch.tensor(array.T).float() for name, array in arrays.items()})
    rng, centre, scale = np.random.default_rng(0), arrays["centre"], arrays["scale"]
    window = (centre + rng.integers(-1, 2, (WINDOW_FRAMES, len(centre))) / scale).astype(np.float16)
    window[:, -1] = np.linspace(-0.3, 1, WINDOW_FRAMES).clip(0)
    with torch.no_grad():
        point, speechiness = network.eval().read(network.pooled(torch.tensor(window).float()[None]))
    np.savez_compressed(
        path, allow_pickle=False, **arrays, check_window=window, check_outputs=np.append(point, speechiness)
    )
