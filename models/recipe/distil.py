"""Stage 4: teach the student to say, of noisy audio, what the teacher says of the clean."""

import time
from pathlib import Path

import numpy as np
import scipy.ndimage
import torch
from torch import Tensor
from torch.nn import functional

from harken.features.encoder import LOOKAHEAD, SPEECH_LOOKAHEAD, VOICE
from recipe.mixer import SILENCE, Mixer
from recipe.muon import Muon
from recipe.student import Student
from recipe.targets import Targets

BATCH = 16
LEARNING_RATE = 4e-3
RIVALS = 1024  # frames that the contrastive term tells apart in each step
CHECKPOINT_EVERY = 250


def _losses(outputs: Tensor, targets: Tensor, shapes: Tensor, voiced: Tensor, near_speech: Tensor) -> Tensor:
    heard = functional.normalize(outputs[:, LOOKAHEAD:, : targets.shape[-1]], dim=-1).flatten(0, 1)
    wanted = targets[:, :-LOOKAHEAD].flatten(0, 1)
    near = near_speech[:, :-LOOKAHEAD].flatten()
    weights = torch.where(near, 1.0, 0.2)
    cosine = ((1 - (heard * wanted).sum(-1)) * weights).sum() / weights.sum()
    chosen = near.nonzero()[:, 0]
    chosen = chosen[torch.randperm(len(chosen))[:RIVALS]]
    contrastive = functional.cross_entropy(heard[chosen] @ wanted[chosen].T * 14, torch.arange(len(chosen)))
    speech = functional.binary_cross_entropy_with_logits(
        outputs[:, SPEECH_LOOKAHEAD:, -1], voiced[:, :-SPEECH_LOOKAHEAD].float()
    )
    # The teacher ignores what sets one voice's vowels apart, which is much of what tells its short words apart.
    shapes = functional.normalize(shapes - shapes[voiced].mean(0), dim=-1) * voiced[..., None]
    shape = (outputs[:, LOOKAHEAD:, -1 - VOICE : -1] - shapes[:, :-LOOKAHEAD]).square().sum(-1).mean()
    return torch.stack([cosine, contrastive, speech, shape])


def train(mixer: Mixer, targets: Targets, steps: int, checkpoint: Path) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    student = Student(targets.shape[1] + VOICE + 1)
    matrices = [student.merge.weight, *(m.weight for block in student.blocks for m in (block.up, block.down))]
    others = [p for p in student.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [Muon(matrices, LEARNING_RATE, 0.03), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01)]
    parts, done = [student, *optimisers], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
        mixer.rng = np.random.default_rng(done)
    voiced = np.append(mixer.reel.voiced, False)
    near_speech = scipy.ndimage.maximum_filter1d(voiced, 5)
    near_speech[SILENCE] = False
    began, sums = time.monotonic(), torch.zeros(4)
    for step in range(done + 1, steps + 1):
        inputs, shapes, sources = map(np.stack, zip(*(mixer.example() for _ in range(BATCH)), strict=True))
        losses = _losses(
            student(torch.from_numpy(inputs)),
            torch.from_numpy(targets[sources]).float(),
            torch.from_numpy(shapes),
            torch.from_numpy(voiced[sources]),
            torch.from_numpy(near_speech[sources]),
        )
        student.zero_grad()
        (losses @ torch.tensor([1.0, 0.15, 0.15, 0.8])).backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / 50, 1, 0.01 + (1 - step / steps) / 0.7)
            optimiser.step()
        sums += losses.detach()
        if step % CHECKPOINT_EVERY == 0 or step == steps:
            torch.save((step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            means = ", ".join(f"{loss:.4f}" for loss in sums / (step - done))
            print(
                f"step {step}, {time.monotonic() - began:.0f} s; cosine, contrastive, speech, shape: {means}",
                flush=True,
            )
            done, sums = step, torch.zeros(4)


def trained(checkpoint: Path) -> Student:
    state = torch.load(checkpoint)[1][0]
    student = Student(len(state["head.bias"]))
    student.load_state_dict(state)
    return student
