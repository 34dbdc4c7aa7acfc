"""The Muon optimiser in float32. torch's own works in bfloat16, which most processors emulate slowly."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made nearly orthogonal, so that weak directions learn as fast as strong ones."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
                tall = matrix.shape[0] > matrix.shape[1]
                x = (update.T if tall else update) / (update.norm() + 1e-12)
                for _ in range(5):  # Newton-Schulz
                    gram = x @ x.T
                    x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(x.T if tall else x, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)
