"""Train the verifier of typed sentences. `harken.recognisers.sentences.verifier` is its twin."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from harken.features.outputs import SAID_DIMENSIONS
from harken.recognisers.sentences.verifier import CUES, FRAME_WIDTH, PART_WIDTH, WORD_GAIN, word_starts
from recipe.matches import Example
from recipe.precision import fastest

_FRAME_UNITS, _PART_UNITS = 128, 128
_BATCH = 128
_LEARNING_RATE = 4e-3
_WITHOUT_CUES = 0.2  # of the examples, because the shipped negatives have none
_MISLABELLED = 0.01  # texts have errors, and a word that was not said may sound like one that was


class Verifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.frame = nn.Linear(FRAME_WIDTH + SAID_DIMENSIONS, _FRAME_UNITS)
        self.part = nn.Linear(2 * _FRAME_UNITS + PART_WIDTH, _PART_UNITS)
        self.context = nn.Linear(3 * _PART_UNITS, _PART_UNITS)
        self.out = nn.Linear(_PART_UNITS, 2)
        self.offset = nn.Parameter(torch.tensor([-2.0]))
        self.word = nn.Linear(3 * _PART_UNITS, _PART_UNITS)
        self.sound = nn.Linear(_PART_UNITS, 1)

    def forward(self, frames: Tensor, parts: Tensor, lengths: Tensor, sizes: Tensor, words: Tensor) -> list[Tensor]:
        """Descriptions end to end, each of so many `words`, of so many parts each (`sizes`).

        Returns log odds: for each match that it was said, and between pauses; and for each word that it is sound.
        """
        counts = _sums(sizes[:, None].float(), words)[:, 0].long()
        products = frames[:, :SAID_DIMENSIONS] * frames[:, SAID_DIMENSIONS : 2 * SAID_DIMENSIONS]
        means = _sums(self.frame(torch.cat([frames, products], 1)).relu().float(), lengths) / lengths[:, None]
        overall = (_sums(means, counts) / counts[:, None]).repeat_interleave(counts, 0)
        parts = self.part(torch.cat([means, parts, overall], 1)).relu()
        inside = torch.ones(len(parts), 1, dtype=parts.dtype).index_fill(0, counts.cumsum(0) - 1, 0)
        parts = self.context(torch.cat([(parts * inside).roll(1, 0), parts, parts.roll(-1, 0) * inside], 1)).relu()
        scores, parts = self.out(parts).float(), parts.float()
        sides = scores[counts.cumsum(0) - counts, 1] + scores[counts.cumsum(0) - 1, 1]
        overall = (_sums(parts, counts) / counts[:, None]).repeat_interleave(words, 0)
        pooled = [_sums(parts, sizes) * WORD_GAIN, torch.segment_reduce(parts, "max", lengths=sizes), overall]
        soundness = self.sound(self.word(torch.cat(pooled, 1)).relu()).float()
        return [_sums(scores, counts)[:, 0] + self.offset, sides, soundness[:, 0]]


def _sums(rows: Tensor, counts: Tensor) -> Tensor:
    return torch.zeros(len(counts), rows.shape[1]).index_add(0, torch.repeat_interleave(counts), rows)


def batch(examples: list[Example], without_cues: float = 0.0) -> list[Tensor]:
    frames, parts, lengths = (
        torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*(one.match for one in examples), strict=True)
    )
    sizes = torch.tensor([len(one.match.frames) for one in examples])
    frames = frames.float()
    frames[:, -CUES:] *= (torch.rand(len(examples), 1) >= without_cues).repeat_interleave(sizes, 0)
    words = [np.diff(word_starts(one.match), append=len(one.match.parts)) for one in examples]
    return [frames, parts, lengths, torch.from_numpy(np.concatenate(words)), torch.tensor(list(map(len, words)))]


def _loss(odds: Tensor, wanted: Tensor) -> Tensor:
    likelihoods = _MISLABELLED + (1 - 2 * _MISLABELLED) * (odds * (2 * wanted.nan_to_num() - 1)).sigmoid()
    return -(likelihoods.log() * wanted.isfinite()).sum() / _BATCH


def _losses(examples: list[Example], said: Tensor, between_pauses: Tensor, soundness: Tensor) -> Tensor:
    answers = torch.tensor([(one.said, one.is_apart) for one in examples], dtype=torch.float32)
    words = torch.tensor([answer for one in examples for answer in one.sound], dtype=torch.float32)
    # One wrong word is enough: the doubts of a match's right words are pooled, and so are those of its suspects.
    doubts = (-soundness).clamp(-30, 30).exp()[:, None] * (words[:, None] == torch.tensor([1, 0]))
    pooled = _sums(doubts, torch.tensor([len(one.sound) for one in examples]))
    sound = _loss(-(pooled + 1e-20).log(), torch.where(pooled > 0, torch.tensor([1.0, 0.0]), torch.nan))
    return torch.stack([_loss(said, answers[:, 0]), _loss(between_pauses, answers[:, 1]), sound])


def train(examples: list[Example], epochs: int) -> Verifier:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    verifier, steps = Verifier(), len(examples) // _BATCH
    adam = torch.optim.AdamW(verifier.parameters(), weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, _LEARNING_RATE, epochs * steps, pct_start=0.1)
    for epoch in range(epochs):
        sums = torch.zeros(3)
        for numbers in torch.randperm(len(examples))[: steps * _BATCH].view(steps, -1).tolist():
            chosen = [examples[n] for n in numbers]
            with fastest():
                odds = verifier(*batch(chosen, _WITHOUT_CUES))
            losses = _losses(chosen, *odds)
            losses.sum().backward()
            adam.step()
            adam.zero_grad()
            schedule.step()
            sums += losses.detach()
        print(f"verifier: epoch {epoch + 1}, losses {(sums / steps).numpy().round(3)}", flush=True)
    return verifier


@torch.no_grad()
def write(verifier: Verifier, examples: list[Example], path: Path) -> None:
    """The file also holds one match and what torch makes of it, which the tests hold the twin to."""
    proof = next(example for example in examples if len(example.sound) == 3)
    arrays: dict[str, Any] = {name: value.half().numpy() for name, value in verifier.state_dict().items()}
    arrays |= {f"proof_{name}": array for name, array in proof.match._asdict().items()}
    said, between_pauses, sound = verifier.half().float()(*batch([proof]))
    verdict = torch.cat([said, said + between_pauses.sigmoid().log(), sound])
    np.savez_compressed(path, **arrays, proof_verdict=verdict.numpy())
