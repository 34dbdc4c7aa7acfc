import numpy as np
import pytest

import naive
from harken.recognisers.commands.matches import best_first, closest_in
from support.frames import template_from, unit_frames


@pytest.mark.parametrize("seed", range(5))
def test_the_closest_matches_are_the_best_local_minima(seed):
    rng = np.random.default_rng(seed)
    frames = unit_frames(rng, 301)
    template = template_from(rng, frames)
    ending = naive.subsequence_distances(template, frames)
    minima = sorted(d for t, d in enumerate(ending) if d == ending[max(0, t - 10) : t + 11].min())
    found = closest_in(template, frames, 5, 10)
    np.testing.assert_allclose(1 - (found * template).sum(axis=(1, 2)) / len(template), minima[:5], atol=1e-5)


@pytest.mark.parametrize("count", [1, 70, 12_000])
def test_every_match_comes_in_its_turn(count):
    ending = np.random.default_rng(count).integers(0, 250, count).astype(np.float32) / 100
    expected = [end for end in np.argsort(ending, kind="stable") if ending[end] < 2]
    assert [end for some in best_first(ending) for end in some] == expected
