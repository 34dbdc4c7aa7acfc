"""The encoder as torch trains it. `harken.features.encoder` is the same network in numba."""

import torch
from torch import Tensor, nn
from torch.nn import functional

PATCH_WINDOWS, PATCH_BANDS, PATCH_STRIDE = 4, 8, 4
PATCH_CHANNELS = 32
PATCHES = 9
CHANNELS, HIDDEN, TAPS = 128, 256, 5
DILATIONS = (1, 2, 1, 2, 1, 2)


def _normalised(x: Tensor) -> Tensor:
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-5)


class Block(nn.Module):
    """A causal filter over time for each channel, then a two-layer perceptron across the channels."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.taps = nn.Parameter(torch.randn(TAPS, CHANNELS) * 0.4)
        self.up = nn.Linear(CHANNELS, HIDDEN)
        self.down = nn.Linear(HIDDEN, CHANNELS)

    def forward(self, x: Tensor) -> Tensor:
        past = functional.pad(x, (0, 0, (TAPS - 1) * self.dilation, 0))
        mixed = sum(past[:, tap * self.dilation :][:, : x.shape[1]] * self.taps[tap] for tap in range(TAPS))
        return x + self.down(self.up(_normalised(mixed)).relu())


class Student(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.patch = nn.Linear(PATCH_WINDOWS * PATCH_BANDS * 2, PATCH_CHANNELS)
        self.merge = nn.Linear(PATCHES * PATCH_CHANNELS, CHANNELS)
        self.blocks = nn.Sequential(*map(Block, DILATIONS))
        self.head = nn.Linear(CHANNELS, outputs)

    def forward(self, contrasts: Tensor) -> Tensor:
        """(batch, windows, bands, 2) to (batch, windows / 2, outputs). The last output is the logit of speech."""
        rows = functional.pad(contrasts.flatten(2), (0, 0, PATCH_WINDOWS - 2, 0))
        patches = rows.unfold(1, PATCH_WINDOWS, 2).unfold(2, 2 * PATCH_BANDS, 2 * PATCH_STRIDE).flatten(3)
        return self.head(_normalised(self.blocks(self.merge(self.patch(patches).relu().flatten(2)))))
