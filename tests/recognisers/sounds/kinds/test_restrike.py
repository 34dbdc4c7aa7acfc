import numpy as np
import pytest

from harken import Detection, Detector, NearMiss
from harken.audio import SAMPLE_RATE
from harken.recognisers.sounds.kinds import tuning
from harken.recognisers.sounds.kinds.restrike import doubted, usual_restrike_db
from harken.recognisers.sounds.kinds.windows import windows_of
from naive_sequences import in_room
from support.sounds import sound_model, sound_vocabulary
from support.speech import detections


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
    found = usual_restrike_db([window(puffs(np.random.default_rng(0), *gains))])
    assert found == tuning.RESTRIKE_WITHIN_DB if counts else found < 3


def test_a_kind_that_strikes_again_a_plain_match_a_long_call_and_a_busy_room_are_spared():
    twice = window(puffs(np.random.default_rng(0), 1, 0.6))
    single, repeated, plain, hopeless = doubted([0, 0, 1, -1.1], twice, [3, tuning.RESTRIKE_WITHIN_DB, 3, 3])
    assert tuning.LEAST_SCORE < single < tuning.LOWEST_THRESHOLD < plain < 1
    assert (repeated, hopeless) == (0, -1.1)
    assert doubted([0], twice._replace(usual_level=twice.level - 15), [3]) == [0]
    assert doubted([0], twice._replace(weights=np.ones_like(twice.weights)), [3]) == [0]


def test_a_kind_that_comes_twice_over_is_a_near_miss_until_one_clip_shows_that():
    rng = np.random.default_rng(0)
    once = [in_room(rng, 0.5, puffs(rng, 1), 1) for _ in range(5)]
    single, double, another = (puffs(rng, *gains, decay=70) for gains in ([1], [1, 0.6], [1, 0.6]))  # not quite alike
    stream, model = in_room(rng, 2, single, 5, double, 3), sound_model({"puff": once})
    events = Detector(sound_vocabulary(model)).push(stream)
    assert [type(event) for event in events if isinstance(event, Detection | NearMiss)] == [Detection, NearMiss]
    assert len(detections(sound_vocabulary(model, puff=0.7), stream)) == 2
    assert len(detections(sound_vocabulary(sound_model({"puff": [*once, in_room(rng, 1, another, 1)]})), stream)) == 2
