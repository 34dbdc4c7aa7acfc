"""A small network from a window to a point that depends much on the kind of sound and little on the room, and to
its speechiness: the log odds that it is speech.

It keeps no state, and runs only on the windows that the first stage proposes. `models/sound_recipe/training.py` is its
twin in torch.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from harken.arrays import Floats
from harken.native.dense import multiply, pack
from harken.recognisers.sounds.kinds.windows import Window

FRAMES_PER_ROW = 4
REACHES = 1, 2, 4  # rows by which each block looks back; together they span 0.64 s
FULL_WEIGHT = 0.15  # a frame with less is faded out, since it is mostly the room's


class Network:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        floats = {name: np.array(array, np.float32) for name, array in arrays.items()}
        self._centre, self._scale, self._head = floats["centre"], floats["scale"], floats["head.weight"]
        self._head_bias = floats["head.bias"]
        names = "entry", *(f"blocks.{n}" for n in range(len(REACHES))), "widen"
        self._entry, *self._blocks, self._widen = ((pack(floats[f"{n}.weight"]), floats[f"{n}.bias"]) for n in names)

    def __call__(self, window: Window) -> tuple[Floats, float]:
        """A unit vector, and the speechiness."""
        x = (np.column_stack([window.frames, window.weights]) - self._centre) * self._scale
        x *= np.minimum(window.weights / np.float32(FULL_WEIGHT), 1)[:, None]
        x = _layer(x.reshape(len(x) // FRAMES_PER_ROW, -1), *self._entry)
        for block, reach in zip(self._blocks, REACHES, strict=True):
            pairs = np.zeros((len(x), 2, x.shape[1]), np.float32)
            pairs[:, 0], pairs[reach:, 1] = x, x[:-reach]
            x += _layer(pairs.reshape(len(x), -1), *block)
        x, shares = _layer(x, *self._widen), window.weights.reshape(len(x), -1).sum(axis=1) / window.weights.sum()
        out = np.concatenate([shares @ x, np.sqrt(shares @ (x * x) + np.float32(1e-3))]) @ self._head + self._head_bias
        return out[:-1] / np.sqrt(out[:-1] @ out[:-1]), float(out[-1])


def _layer(x: Floats, panels: Floats, bias: Floats) -> Floats:
    out = np.empty((len(x), len(bias)), np.float32)
    multiply(x, panels, out)
    np.maximum(out + bias, 0, out=out)
    return out
