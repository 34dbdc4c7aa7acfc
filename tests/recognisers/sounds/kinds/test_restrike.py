import numpy as np
import pytest

from harken.audio import SAMPLE_RATE
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.restrike import doubts, restrike_db
from harken.recognisers.sounds.kinds.windows import windows_of
from naive_sequences import in_room
from support.sounds import sound_model, sound_vocabulary
from support.speech import heard


def puffs(rng, *gains, decay=25):
    """Bursts of air, a quarter of a second apart."""
    time = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
    envelope = np.concatenate([gain * np.exp(-decay * time * rng.uniform(0.8, 1.2)) for gain in gains])
    colour = np.hanning(rng.integers(4, 9))
    return np.float32(0.2 * envelope * np.convolve(rng.normal(size=len(envelope)), colour / colour.sum(), "same"))


def window(sound):
    return list(windows_of([in_room(np.random.default_rng(0), 1, sound, 2)]))[-2]


@pytest.mark.parametrize(("gains", "counts"), [([1], False), ([1, 0.6], True), ([1, 0.05], False), ([0.3, 1], False)])
def test_only_a_loud_strike_after_the_loudest_counts(gains, counts):
    found = restrike_db(window(puffs(np.random.default_rng(0), *gains)))
    assert found == tuning.RESTRIKE_WITHIN_DB if counts else found < 3


def test_a_kind_that_strikes_again_a_long_call_and_a_busy_room_are_spared():
    twice = window(puffs(np.random.default_rng(0), 1, 0.6))
    single, repeated = doubts(twice, [3, tuning.RESTRIKE_WITHIN_DB])
    assert single > 2
    assert repeated == 0
    assert doubts(twice._replace(usual_level=twice.level - 15), [3]) == [0]
    assert doubts(twice._replace(weights=np.ones_like(twice.weights)), [3]) == [0]


def test_a_kind_is_heard_twice_over_only_if_its_clips_come_so():
    rng = np.random.default_rng(0)
    once, twice = ([in_room(rng, 0.5, puffs(rng, *gains), 1) for _ in range(5)] for gains in ([1], [1, 0.6]))
    stream = in_room(rng, 2, puffs(rng, 1), 5, puffs(rng, 1, 0.6), 2)
    assert heard(sound_vocabulary(sound_model({"puff": once})), stream) == ["puff"]
    assert heard(sound_vocabulary(sound_model({"puff": once[:3] + twice[:2]})), stream) == ["puff"] * 2
