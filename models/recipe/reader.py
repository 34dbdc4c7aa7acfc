"""Stage 6: better targets for the second course, from a network that reads the speller's states off the teacher.

The first targets are a linear map of the teacher's states, and keep much that is particular to one speaker. These hold
what the text would, also for the half of the reel that has none.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from harken.features.outputs import SAID_DIMENSIONS
from recipe.alignment import PAUSE, UNKNOWN
from recipe.losses import spelling
from recipe.precision import FASTEST, fastest
from recipe.speller import Speller
from recipe.targets import Targets

_AROUND_FRAMES = (-2, 0, 2)
_STEPS, _BATCH, _LEARNING_RATE = 2_500, 1_536, 3e-3  # the loss on held-out speech had then stopped falling
_PAUSE_COSINE = 0.5  # with the pause's state: 99% of the aligned phonemes lie below it, and as many of the pauses above


def read(teacher: NDArray[np.float16], states: NDArray[np.int8], speller: Speller) -> Targets:
    """(frames + 1, SAID_DIMENSIONS). The last row of `states` is a pause, and every pause gets that row's target."""
    torch.manual_seed(0)
    heard, labels, around = torch.from_numpy(teacher), torch.from_numpy(states), torch.tensor(_AROUND_FRAMES)
    layers = nn.Linear(len(around) * teacher.shape[1], 512), nn.GELU(), nn.Linear(512, 256), nn.GELU()
    reader = nn.Sequential(*layers, nn.Linear(256, SAID_DIMENSIONS))

    def said(frames: Tensor) -> Tensor:
        with fastest():
            outputs = reader(heard[(frames[:, None] + around).clamp(0, len(heard) - 1)].flatten(1).to(FASTEST))
        return functional.normalize(outputs.float(), dim=-1)

    known = (labels[:-1, 0] != UNKNOWN).nonzero()[:, 0]
    known = known[(labels[known, 0] != PAUSE) | (known % 4 == 0)]  # pauses are plentiful, and all alike
    optimiser = torch.optim.AdamW(reader.parameters(), weight_decay=0.1, fused=True)
    speller.requires_grad_(False)
    for step in range(1, _STEPS + 1):
        frames = known[torch.randint(len(known), (_BATCH,))]
        spelling(speller, said(frames), labels[frames]).backward()
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(step / 50, 1 - step / _STEPS)
        optimiser.step()
        optimiser.zero_grad()

    with torch.no_grad():
        pause = speller(labels[-1:].long())
        parts = (said(frames) for frames in torch.arange(len(heard)).split(4_096))
        targets = [torch.where(part @ pause.T > _PAUSE_COSINE, pause, part).half() for part in parts]
    return np.asarray(torch.cat([*targets, pause.half()]).numpy())
