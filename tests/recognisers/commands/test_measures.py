"""Each kernel of likeness against its naive twin."""

import numpy as np
import pytest

import naive_likeness as naive
from harken.recognisers.commands import measures

pytestmark = pytest.mark.parametrize("length", [1, 2, 5, 12, 41])


def random(seed, *shape):
    return np.random.default_rng([seed, *shape]).uniform(-0.3, 1, shape).astype(np.float32)


@pytest.mark.parametrize("part", [5, 6, 10])
def test_dip(length, part):
    arguments = random(0, length), abs(random(1, length)), random(2, length), part
    assert measures.dip(*arguments) == pytest.approx(naive.dip(*arguments), abs=1e-5)


@pytest.mark.parametrize("apart", [0, 4])
@pytest.mark.parametrize("width", [0, 16])
def test_cosine(length, width, apart):
    arguments = random(0, length, width), random(1, length, width), random(2, length), apart
    assert measures.cosine(*arguments) == pytest.approx(naive.cosine(*arguments), abs=1e-5)


@pytest.mark.parametrize("width", [0, 16])
def test_fits_of_heard(length, width):
    places = np.sort(np.random.default_rng(0).integers(length, size=length + 3))
    profile = random(1, length, 48), random(2, length), random(3, 3, length, width), abs(random(4, length))
    arguments = random(0, len(places), 48 + width), places, *profile
    np.testing.assert_allclose(measures.fits_of_heard(*arguments), naive.fits_of_heard(*arguments), atol=1e-4)


def test_octaves_apart(length):
    pitches = np.where(random(0, 4, length) > 0, random(1, 4, length), np.float32(np.nan))
    arguments = pitches[0], pitches[1:], abs(random(2, length))
    assert measures.octaves_apart(*arguments) == pytest.approx(naive.octaves_apart(*arguments), abs=1e-3)
