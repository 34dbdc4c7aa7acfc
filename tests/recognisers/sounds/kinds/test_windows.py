import numpy as np

from harken.features.sound_frames import DIMENSIONS
from harken.recognisers.sounds.kinds.tuning import AGE_FRAMES
from harken.recognisers.sounds.kinds.windows import STATISTICS, summarise, windows_of
from naive_sequences import in_room, knocks, window_statistics


def test_summarise_equals_the_naive_twin_and_wants_the_sound_in_the_middle():
    rng, out, counted = np.random.default_rng(0), np.empty(STATISTICS, np.float32), set()
    for _ in range(40):
        frames = np.float32(rng.normal(size=(rng.integers(30, 81), DIMENSIONS)))
        frames[rng.integers(len(frames)) :][:10, 0] += rng.uniform(0, 60)
        expected, age = window_statistics(frames.astype(float))
        counts = summarise(frames, out, np.empty(len(frames), np.float32))[1] > 0
        counted.add(counts)
        assert counts == (AGE_FRAMES[0] <= age <= AGE_FRAMES[1])
        if counts:
            np.testing.assert_allclose(out, expected, atol=1e-3)
    assert counted == {False, True}


def test_a_quiet_room_costs_no_windows_once_its_floor_is_known():
    rng = np.random.default_rng(0)
    room = in_room(rng, 30)
    assert len(list(windows_of([room]))) == len(list(windows_of([room[: len(room) // 5]])))


def test_a_faint_sound_counts_unless_it_follows_a_loud_one():
    def count(*parts):
        return len(list(windows_of([in_room(np.random.default_rng(0), 5, *parts, 2)])))

    loud = knocks(np.random.default_rng(0))
    assert count(loud / 20) > count()
    assert count(loud, 2, loud / 20) == count(loud)


def test_a_windows_frames_and_weights_are_those_of_its_statistics():
    rng = np.random.default_rng(0)
    windows = list(windows_of([in_room(rng, 2, knocks(rng), 2)]))
    assert len(windows) > 3
    for window in windows:
        np.testing.assert_allclose(
            window.weights @ window.frames / window.weights.sum(), window.statistics[:DIMENSIONS], atol=1e-3
        )
