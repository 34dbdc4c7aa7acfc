"""The twin in torch of `kinds/network.py`, and its training: windows of one kind attract each other."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from harken.arrays import Floats, Ints
from harken.features.sound_frames import DIMENSIONS
from harken.recognisers.sounds.kinds.network import FRAMES_PER_ROW, FULL_WEIGHT, REACHES
from harken.recognisers.sounds.kinds.tuning import WINDOW_FRAMES
from recipe.muon import Muon
from sound_recipe.lessons import WINDOWS_PER_COPY

CHANNELS, POOLED, OUTPUTS = 96, 128, 64
KINDS_PER_BATCH, COPIES_PER_KIND = 64, 3
TEMPERATURE, LEARNING_RATE, DROPOUT = 0.08, 6e-3, 0.1  # temperatures of 0.06 and 0.12 did alike, and 0.25 far worse


class Network(nn.Module):
    def __init__(self, centre: Floats, scale: Floats) -> None:
        super().__init__()
        self.centre, self.scale = nn.Buffer(torch.tensor(centre)), nn.Buffer(torch.tensor(scale))
        self.entry = nn.Linear(FRAMES_PER_ROW * (DIMENSIONS + 1), CHANNELS)
        self.blocks = nn.ModuleList(nn.Linear(2 * CHANNELS, CHANNELS) for _ in REACHES)
        self.widen, self.head = nn.Linear(CHANNELS, POOLED), nn.Linear(2 * POOLED, OUTPUTS)

    def forward(self, windows: Tensor) -> Tensor:
        """From (windows, frames, DIMENSIONS + 1), whose last column is the weight."""
        weights = windows[..., -1:]
        x = (windows - self.centre) * self.scale * (weights / FULL_WEIGHT).clamp(max=1)
        if self.training:  # so that it leans on no one feature
            x = x * (torch.rand(len(x), 1, x.shape[2]) > DROPOUT) / (1 - DROPOUT)
        x = self.entry(x.reshape(len(x), -1, self.entry.in_features)).relu()
        for block, reach in zip(self.blocks, REACHES, strict=True):
            x = x + block(torch.cat([x, functional.pad(x, (0, 0, reach, -reach))], 2)).relu()
        x, shares = self.widen(x).relu(), weights.reshape(*x.shape[:2], -1).sum(2)[:, None]
        shares = shares / shares.sum(2, keepdim=True)
        pooled = torch.cat([shares @ x, (shares @ (x * x) + 1e-3).sqrt()], 2)[:, 0]
        return functional.normalize(self.head(pooled).float())


def untrained(windows: NDArray[np.float16]) -> Network:
    torch.manual_seed(0)
    frames = windows[:: len(windows) // 2_000 + 1].reshape(-1, DIMENSIONS + 1).astype(np.float32)
    frames = frames[frames[:, -1] > 0]
    return Network(np.append(frames.mean(axis=0)[:-1], np.float32(0)), 1 / frames.std(axis=0))


def train(
    rng: Generator, network: Network, windows: NDArray[np.float16], kinds: Ints, odds: Floats, steps: int
) -> None:
    """`kinds` has one number for each window, in rising order. `odds` says how often each kind is to be drawn."""
    firsts, counts = np.unique(kinds[::WINDOWS_PER_COPY], return_index=True, return_counts=True)[1:]
    groups = [network.entry.weight], [block.weight for block in network.blocks], [network.widen.weight]
    rest = [p for name, p in network.named_parameters() if "bias" in name or "head" in name]
    optimisers = Muon(map(list, groups), LEARNING_RATE, 0.1), torch.optim.AdamW(rest, LEARNING_RATE)
    is_self = torch.eye(KINDS_PER_BATCH * COPIES_PER_KIND)
    is_twin = torch.block_diag(*torch.ones(KINDS_PER_BATCH, COPIES_PER_KIND, COPIES_PER_KIND)) - is_self
    network.train()
    for step in range(steps):
        drawn = rng.choice(len(odds), KINDS_PER_BATCH, replace=False, p=odds / odds.sum())
        copies = np.concatenate([firsts[k] + rng.permutation(counts[k])[:COPIES_PER_KIND] for k in drawn])
        batch = windows[copies * WINDOWS_PER_COPY + rng.integers(WINDOWS_PER_COPY, size=len(copies))]
        with torch.autocast("cpu"):
            points = network(torch.from_numpy(batch).float())
        loss = functional.cross_entropy(points @ points.T / TEMPERATURE - 1e4 * is_self, is_twin / is_twin.sum(1))
        network.zero_grad()
        torch.autograd.backward(loss)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = LEARNING_RATE * min((step + 1) / 30, 1, 1.5 * (1 - step / steps))
            optimiser.step()
        if step % 200 == 0:
            print(f"step {step}: loss {loss.item():.2f}", flush=True)
    network.eval()


def save(network: Network, path: Path) -> None:
    """In half precision, with one window and its point, to which the tests hold the listener's twin."""
    arrays = {name: value.numpy().T.astype(np.float16) for name, value in network.state_dict().items()}
    network.load_state_dict({name: torch.tensor(array.T).float() for name, array in arrays.items()})
    rng, centre, scale = np.random.default_rng(0), arrays["centre"], arrays["scale"]
    window = (centre + rng.integers(-1, 2, (WINDOW_FRAMES, len(centre))) / scale).astype(np.float16)
    window[:, -1] = np.linspace(-0.3, 1, WINDOW_FRAMES).clip(0)
    with torch.no_grad():
        point = network.eval()(torch.tensor(window).float()[None])[0].numpy()
    np.savez_compressed(path, allow_pickle=False, **arrays, check_window=window, check_point=point)
