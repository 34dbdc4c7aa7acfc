"""Stage 8: write the weights of the encoder and of the speller."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from harken.arrays import Floats
from harken.audio import acoustics
from harken.features import STEP_SAMPLES
from harken.features.contrast import contrast, new_trackers
from harken.features.mfcc import BANDS, Mfcc, cosine_basis
from harken.native.lanes import padded
from recipe.alignment import UNKNOWN
from recipe.mixer import Mixer
from recipe.speller import LANGUAGES, Speller
from recipe.student import RIPPLE_CHANNELS, Student

_PROOF_SAMPLES = 24 * STEP_SAMPLES  # more than the encoder's context
_TYPICAL_STATES = 2_000


@torch.no_grad()
def write_encoder(student: Student, mixer: Mixer, path: Path) -> None:
    """The file also holds two seconds of audio and what torch makes of it, which the tests hold the kernel to."""
    student = student.half().float()  # the file stores half precision
    stored = {name: array.astype(np.float16) for name, array in _weights(student).items()}
    samples = acoustics.unit(mixer.mix(harshness=2).samples[:_PROOF_SAMPLES]) * np.float32(0.1)
    samples += acoustics.gaussian(mixer.rng, _PROOF_SAMPLES) * np.float32(0.01)
    cepstra, ripples = Mfcc().push_with_ripple(samples := samples.astype(np.float16).astype(np.float32))
    contrast(cepstra @ cosine_basis().T, new_trackers(), contrasts := np.empty((len(cepstra), BANDS, 2), np.float32))
    outputs = student(torch.from_numpy(contrasts)[None], torch.from_numpy(ripples)[None])[0].numpy()
    proof = {"proof_samples": samples.astype(np.float16), "proof_outputs": outputs}
    np.savez_compressed(path, **stored, **proof, dilations=np.array([block.dilation for block in student.blocks]))


def _weights(student: Student) -> dict[str, Any]:
    """The arrays that `harken.features.encoder.tables` reads. Matrices are (inputs, outputs)."""
    state = {name: value.numpy() for name, value in student.state_dict().items()}

    def of_blocks(name: str) -> Floats:
        return np.stack([state[f"blocks.{n}.{name}"] for n in range(len(student.blocks))])

    return {
        **{name: state[f"{name}.weight"].T for name in ("patch", "ripple", "head")},
        **{f"{name}_bias": state[f"{name}.bias"] for name in ("patch", "ripple", "merge")},
        "merge": np.roll(state["merge.weight"].T, RIPPLE_CHANNELS, axis=0),  # the kernel has the ripple first
        "head_bias": np.pad(bias := state["head.bias"], (0, padded(len(bias)) - len(bias))),
        "taps": of_blocks("taps"),
        **{name: of_blocks(f"{name}.weight").transpose(0, 2, 1) for name in ("up", "down")},
        **{f"{name}_bias": of_blocks(f"{name}.bias") for name in ("up", "down")},
    }


def _typical(states: NDArray[np.int8]) -> dict[str, Any]:
    """The commonest states, of no particular language. So that every phoneme has some, rare ones count for more."""
    sample = states[states[:, 0] != UNKNOWN][::5]
    sample[:, -1] = 0
    rows, counts = np.unique(sample, axis=0, return_counts=True)
    chosen = np.argsort(-counts / np.bincount(rows[:, 0], counts)[rows[:, 0]] ** 0.5)[:_TYPICAL_STATES]
    chosen = chosen[np.argsort(-counts[chosen], kind="stable")]
    return {"typical": rows[chosen], "typical_counts": counts[chosen]}


def write_speller(speller: Speller, states: NDArray[np.int8], path: Path) -> None:
    """A state's frame is means[phoneme, place] + relu(the sum of its four embeddings) @ out[place], at unit length."""
    arrays: dict[str, Any] = {name: value.numpy() for name, value in speller.state_dict().items()}
    out = arrays.pop("out.weight").reshape(*arrays["means"].shape[1:], -1)
    arrays["out"] = out.transpose(0, 2, 1) * speller.OUT_GAIN
    halved: dict[str, Any] = {name: array.astype(np.float16) for name, array in arrays.items()}
    np.savez_compressed(path, **halved, **_typical(states), languages=np.array(["", *LANGUAGES]))
