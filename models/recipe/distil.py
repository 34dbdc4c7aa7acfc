"""Stages 5 and 7: teach the student to say, of noisy audio, what the teacher and the text say of the clean."""

import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from recipe.lessons import Lesson, Lessons
from recipe.losses import losses
from recipe.muon import Muon
from recipe.precision import fastest
from recipe.speller import Speller
from recipe.student import Student

_BATCH = 16
_FRESH, _REMEMBERED = 8, 3_000  # mixing costs as much as learning, so each mix is used about twice
_CHECKPOINT_STEPS = 500


class Course(NamedTuple):
    steps: int
    learning_rate: float
    weights: dict[str, float]  # of the losses
    follows: Path | None = None  # the checkpoint of an earlier course


def train(lessons: Lessons, course: Course, checkpoint: Path) -> None:
    steps = course.steps
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    student, speller = Student(), Speller()
    torch.nn.init.normal_(speller.means, std=0.05)
    if course.follows:
        student, speller = trained(course.follows)
    groups = [[student.merge.weight], *([getattr(b, name).weight for b in student.blocks] for name in ("up", "down"))]
    matrices = {matrix for group in groups for matrix in group}
    others = [p for p in (*student.parameters(), *speller.parameters()) if p not in matrices]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    optimisers = [Muon(groups, course.learning_rate, 0.03), adam]
    parts, done = [student, speller, *optimisers], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    rng = lessons.mixer.rng = np.random.default_rng(done)
    recent = deque((lessons.next() for _ in range(_BATCH)), maxlen=_REMEMBERED)
    weights = torch.tensor(list(course.weights.values()))
    began, sums = time.monotonic(), torch.zeros(len(weights))
    for step in range(done + 1, steps + 1):
        again = [recent[n] for n in rng.choice(len(recent), _BATCH - _FRESH, replace=False)]
        recent.extend(fresh := [lessons.next() for _ in range(_FRESH)])
        batch = Lesson(*(torch.from_numpy(np.stack(arrays)) for arrays in zip(*again, *fresh, strict=True)))
        with fastest():
            outputs = student(batch.contrasts, batch.ripples)
        found = losses(outputs, speller, batch)
        (found @ weights).backward()
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = course.learning_rate * min(step / 100, 1, 0.01 + (1 - step / steps) / 0.85)
            optimiser.step()
            optimiser.zero_grad()
        sums += found.detach()
        if step % _CHECKPOINT_STEPS == 0 or step == steps:
            torch.save((step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
            means = ", ".join(
                f"{name} {loss:.4f}" for name, loss in zip(course.weights, sums / (step - done), strict=True)
            )
            print(f"step {step}, {time.monotonic() - began:.0f} s; {means}", flush=True)
            done, sums = step, torch.zeros(len(weights))


def trained(checkpoint: Path) -> tuple[Student, Speller]:
    student, speller = Student(), Speller()
    _, states = torch.load(checkpoint)
    student.load_state_dict(states[0])
    speller.load_state_dict(states[1])
    return student, speller
