import numpy as np

from harken.features import STEP_FRAMES
from harken.features.gate import levels_of
from harken.features.sound_frames import DIMENSIONS
from harken.features.timeline import Timeline
from harken.recognisers.sounds.clips import whole_steps
from harken.recognisers.sounds.kinds.tuning import AGE_FRAMES
from harken.recognisers.sounds.kinds.windows import STATISTICS, SoundWindows, summarise, windows_of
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


def test_windows_are_the_same_with_the_cepstra_that_the_timeline_has_of_some_steps():
    rng, timeline, stream = np.random.default_rng(0), Timeline("mfcc", 100), SoundWindows()
    samples, shared, known = in_room(rng, 1, knocks(rng), 1, knocks(rng), 2), [], 0
    for number, step in enumerate(whole_steps(samples)):
        if number % 7 < 4:
            timeline.push(number * STEP_FRAMES, step, levels_of(step))
        cepstra = timeline.step_cepstra(number * STEP_FRAMES)
        known += cepstra is not None
        shared += filter(None, [stream.step(step, cepstra)])
    assert known > 20
    assert len(shared) > 3
    np.testing.assert_array_equal([w.frames for w in shared], [w.frames for w in windows_of([samples])])
