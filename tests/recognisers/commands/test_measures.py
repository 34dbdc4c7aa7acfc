"""Each kernel of likeness against its naive twin."""

import numpy as np
import pytest

import naive_likeness as naive
from harken.features.outputs import Cue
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
    frames, others = random(0, length, 8 + width), (random(1, length, width), random(2, length), apart)
    assert measures.cosine(frames, 8, *others) == pytest.approx(naive.cosine(frames[:, 8:], *others), abs=1e-5)


@pytest.mark.parametrize("width", [0, 16])
def test_intrusions(length, width):
    path = np.cumsum([0, *np.random.default_rng(0).integers(3, size=length - 1)])
    heard = random(0, path[-1] + 1, 48 + width), 4 * random(5, path[-1] + 1, len(Cue)) - 2, path
    words, voices, spoken = (
        (random(1, length, 48), random(2, length)),
        random(3, 3, length, width),
        abs(random(4, length)),
    )
    found = measures.intrusions(*heard, *words, voices.mean(axis=0), voices.var(axis=0).sum(axis=1), spoken)
    assert found == pytest.approx(naive.intrusions(*heard, *words, voices, spoken), abs=1e-4)


def test_of_words(length):
    heard = random(0, length, 64), random(1, length, len(Cue))
    arguments = *heard, random(2, length, 48), random(3, length), *abs(random(4, 2, length))
    assert measures.of_words(*arguments) == pytest.approx(naive.of_words(*arguments), abs=1e-4)


@pytest.mark.parametrize("width", [0, 16])
def test_of_voice(length, width):
    arguments = random(0, length, 48 + width), random(1, length, 48) / 12, abs(random(2, length))
    voices = random(3, 3, length, width)
    found = measures.of_voice(*arguments, voices.mean(axis=0), voices)
    assert found == pytest.approx(naive.of_voice(*arguments, voices), abs=1e-4)


def test_octaves_apart(length):
    pitches = np.where(random(0, 4, length) > 0, random(1, 4, length), np.float32(np.nan))
    arguments = pitches[0], pitches[1:], abs(random(2, length))
    assert measures.octaves_apart(*arguments) == pytest.approx(naive.octaves_apart(*arguments), abs=1e-3)
