"""The Muon optimiser, for matrices of one shape at a time. torch's own takes them singly, which is slow on a CPU."""

from collections.abc import Iterable

import torch
from torch import Tensor

from recipe.precision import FASTEST


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made nearly orthogonal, so that weak directions learn as fast as strong ones."""

    def __init__(self, groups: Iterable[list[Tensor]], lr: float, weight_decay: float) -> None:
        super().__init__([{"params": group} for group in groups], {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            momentum = self.state[matrices[0]].setdefault("momentum", torch.zeros_like(gradients))
            x = gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95)
            tall = x.shape[1] > x.shape[2]
            x = (x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(FASTEST)
            x = x.mT.contiguous() if tall else x
            for _ in range(5):  # Newton-Schulz
                gram = x @ x.mT
                x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
            for matrix, update in zip(matrices, (x.mT if tall else x).float(), strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(update, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
