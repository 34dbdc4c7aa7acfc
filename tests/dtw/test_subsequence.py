import numpy as np
import pytest

import naive
from harken.dtw import FAR
from harken.dtw.subsequence import Search, Templates, remaining_cost_bound
from support.frames import cut, template_from, unit_frames

TOLERANCE = 1e-5


def search(templates, blocks):
    running = Search(templates)
    results = [(running.push(block), len(block)) for block in blocks]
    rows = [np.full((count, templates.count), FAR) if found is None else found for found, count in results]
    return np.concatenate(rows), running.rows_done


@pytest.mark.parametrize("seed", range(12))
def test_equals_the_naive_twin_however_the_stream_is_cut(seed):
    rng = np.random.default_rng(seed)
    frames = unit_frames(rng, 64)
    templates = [template_from(rng, frames) for _ in range(rng.integers(1, 36))]
    found, _ = search(Templates(templates, [3.0] * len(templates), abandon=False), cut(rng, frames, 4))
    expected = np.array([naive.subsequence_distances(template, frames) for template in templates]).T
    np.testing.assert_allclose(found, np.minimum(expected, FAR), atol=TOLERANCE)


@pytest.mark.parametrize("bound", [False, True])
def test_pruning_skips_work_and_changes_no_match(bound):
    matches = rows_pruned = rows_in_all = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        frames = unit_frames(rng, 400)
        templates = [template_from(rng, frames) for _ in range(rng.integers(1, 40))]
        thresholds = rng.uniform(0.05, rng.uniform(0.2, 0.6), len(templates))
        plain, all_rows = search(Templates(templates, thresholds, abandon=False), [frames])
        pruned, rows = search(Templates(templates, thresholds, parts=[(16, 1.0)] if bound else []), cut(rng, frames, 4))
        np.testing.assert_array_equal(pruned, plain)
        matches, rows_pruned, rows_in_all = matches + (plain < FAR).sum(), rows_pruned + rows, rows_in_all + all_rows
    assert matches > 500
    assert rows_pruned < 0.9 * rows_in_all


@pytest.mark.parametrize("seed", range(20))
def test_the_bound_is_below_what_the_rest_of_any_path_costs(seed):
    rng = np.random.default_rng(seed)
    frames = unit_frames(rng, 60)
    template = template_from(rng, frames)
    ideal = template / np.linalg.norm(template, axis=1, keepdims=True)
    for j, bound in enumerate(remaining_cost_bound(template, [(16, 1.0)])[:-1]):
        rest = template[j + 1 :]
        assert bound <= naive.subsequence_distances(rest, frames).min() * len(rest) + TOLERANCE
        assert bound == pytest.approx(naive.subsequence_distances(rest, ideal).min() * len(rest), abs=1e-4)


def test_the_bound_takes_each_part_of_a_frame_by_itself():
    template = np.array([[1, 0, 0, 0], [0.3, 0.4, 0, 1], [0, 0, 0.5, 0]], np.float32)
    least = [1 - 0.8 * 0.5 - 0.6 * 1, 1 - 0.6 * 0.5]
    assert remaining_cost_bound(template, [(2, 0.8), (2, 0.6)]) == pytest.approx([sum(least), least[1], 0], abs=1e-6)


def test_a_reset_forgets_a_half_finished_match():
    frames = np.eye(16, dtype=np.float32)
    running = Search(Templates([frames], [0.1]))
    assert running.push(frames[:8]) is None
    assert running.push(frames[8:])[-1, 0] == 0
    running.push(frames[:8])
    running.reset()
    assert running.push(frames[8:]) is None


def test_frames_of_another_shape_are_refused():
    running = Search(Templates([np.eye(16, dtype=np.float32)], [0.1]))
    for shape in ((4, 8), (3, 16)):
        with pytest.raises(ValueError, match="expected a multiple"):
            running.push(np.zeros(shape, np.float32))
