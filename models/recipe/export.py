"""Stage 5: narrow the student's output to the directions that noise disturbs least, and write the weights file."""

from typing import Any

import numpy as np
import scipy.linalg
import torch

from harken.arrays import Floats
from harken.features.encoder import LOOKAHEAD
from harken.native.lanes import WIDTH
from recipe.mixer import SILENCE, Mixer
from recipe.student import Student

DIMENSIONS = 48
_SHRINKAGE = 1.0


@torch.inference_mode()
def projection(student: Student, mixer: Mixer, targets: np.ndarray) -> Floats:
    """(student outputs, DIMENSIONS): the most of the student's variance for the least of its error."""
    outputs, errors = [], []
    for _ in range(40):
        inputs, sources = map(np.stack, zip(*(mixer.example() for _ in range(8)), strict=True))
        sources = sources[:, :-LOOKAHEAD]
        spoken = mixer.reel.voiced[sources] & (sources != SILENCE)
        heard = torch.nn.functional.normalize(student(torch.from_numpy(inputs))[:, LOOKAHEAD:, :-1], dim=-1)
        outputs.append(heard.numpy()[spoken])
        errors.append(outputs[-1] - targets[sources[spoken]])
    signal, noise = np.cov(np.concatenate(outputs).T), np.cov(np.concatenate(errors).T)
    noise += _SHRINKAGE * noise.diagonal().mean() * np.eye(len(noise))
    axes = scipy.linalg.eigh(signal, noise)[1][:, ::-1][:, :DIMENSIONS]
    return np.asarray(axes / np.linalg.norm(axes, axis=0).mean(), np.float32)


def weights(student: Student, narrowing: Floats) -> dict[str, Any]:
    """The arrays that `harken.features.encoder.tables` reads. Matrices are (inputs, outputs)."""
    state = {name: value.numpy() for name, value in student.state_dict().items()}
    to_outputs = scipy.linalg.block_diag(narrowing, np.eye(1, WIDTH)).astype(np.float32)

    def of_blocks(name: str) -> Floats:
        return np.stack([state[f"blocks.{n}.{name}"] for n in range(len(student.blocks))])

    return {
        "patch": state["patch.weight"].T,
        "patch_bias": state["patch.bias"],
        "merge": state["merge.weight"].T,
        "merge_bias": state["merge.bias"],
        "taps": of_blocks("taps"),
        "dilations": np.array([block.dilation for block in student.blocks]),
        "up": of_blocks("up.weight").transpose(0, 2, 1),
        "up_bias": of_blocks("up.bias"),
        "down": of_blocks("down.weight").transpose(0, 2, 1),
        "down_bias": of_blocks("down.bias"),
        "head": state["head.weight"].T @ to_outputs,
        "head_bias": state["head.bias"] @ to_outputs,
    }
