import numpy as np
import pytest

from harken.native.dense import COLUMNS, ROWS, multiply, pack


@pytest.mark.parametrize("seed", range(10))
def test_equals_numpy(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(ROWS * rng.integers(1, 5), rng.integers(1, 70))).astype(np.float32)
    weights = rng.normal(size=(x.shape[1], rng.integers(1, 70))).astype(np.float32)
    panels = pack(weights)
    out = np.empty((len(x), len(panels) * COLUMNS), np.float32)
    multiply(x, panels, out)
    np.testing.assert_allclose(out[:, : weights.shape[1]], x @ weights, atol=1e-4)
