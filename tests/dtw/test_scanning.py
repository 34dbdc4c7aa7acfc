import numpy as np
import pytest

import naive
from harken.dtw import FAR
from harken.dtw.scanning import scan
from harken.dtw.subsequence import Search, Templates
from support.frames import template_from, unit_frames


@pytest.mark.parametrize("seed", range(12))
def test_equals_the_naive_twin_and_the_live_search(seed):
    rng = np.random.default_rng(seed)
    stored = np.rint(unit_frames(rng, 64) * 64).astype(np.int8)
    frames = stored / np.float32(64)
    template = template_from(rng, frames)
    template[:, 16 - seed :] = 0
    expected = np.minimum(naive.subsequence_distances(template, frames), FAR)
    np.testing.assert_allclose(scan(template, frames[: 64 - seed]), expected[: 64 - seed], atol=1e-5)
    live = Search(Templates([template], [3.0], abandon=False)).push(frames)
    np.testing.assert_array_equal(scan(template, stored, 1 / 64), live[:, 0])
