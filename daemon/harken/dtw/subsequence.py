"""Streaming subsequence DTW: how well each template matches a stretch of the stream that ends at each frame.

A path may start at any frame at no cost, so one pass finds every match in constant space and time for each frame.
That is the problem which SPRING solves (Sakurai, Faloutsos and Yamamuro, "Stream Monitoring under the Time Warping
Distance", ICDE 2007). The cells carry no starting points: `alignment.py` recovers them for the few matches that pass.

Sixteen templates of similar length form a group, with one template in each SIMD lane. A row is one frame of each.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from harken.arrays import Floats, Ints
from harken.dtw import FAR
from harken.native.dense import COLUMNS, ROWS, aligned_zeros, tile
from harken.native.jit import kernel
from harken.native.lanes import LANES, any_below, load, minimum, splat, store

_ROUNDING = 1e-3  # more than float32 can lose along a path, so that a bound never removes a match on its edge


Parts = Sequence[tuple[int, float]]  # the width and the greatest length of each part of a stream frame


def remaining_cost_bound(template: Floats, parts: Parts) -> Floats:
    """For each frame, a lower bound on what the frames after it cost: x.t is at most |x||t| in each part.

    The UCR Suite's `dtw` routine (Rakthanmanon, Campana, Mueen, Batista and Keogh, 2012) likewise gives a path up when
    its cost plus a cumulative bound on the rest is too high. Its bound, LB_Keogh, needs the whole candidate. In a live
    stream the rest has not been heard yet, so this one is Cauchy-Schwarz, on the template alone.
    """
    widths, lengths = zip(*parts, strict=True)
    least = 1 - np.sqrt(np.add.reduceat(template**2, np.cumsum([0, *widths[:-1]]), axis=1)) @ lengths
    return np.asarray(least.sum() - np.cumsum(least), np.float32)


def heeded_dimensions(templates: Sequence[Floats]) -> int:
    """Those up to the last that is not 0 in every frame. A command's template ignores the voice, which comes last."""
    return max((int(np.flatnonzero(one.any(axis=0)).max(initial=0)) + 1 for one in templates), default=0)


class Templates:
    """Templates laid out for the kernel. Any number of searches can share them.

    A match is reported when its distance is below the template's threshold. With `abandon`, a path is given up once
    its cost so far rules that out; given the frames' `parts`, once that cost plus `remaining_cost_bound` does.
    """

    def __init__(
        self, templates: Sequence[Floats], thresholds: Sequence[float], *, abandon: bool = True, parts: Parts = ()
    ) -> None:
        self.count = len(templates)
        order = sorted(range(self.count), key=lambda n: -len(templates[n]))
        groups = [order[first : first + COLUMNS] for first in range(0, self.count, COLUMNS)]
        firsts = np.cumsum([0, *(len(templates[group[0]]) for group in groups)])
        self.rows = int(firsts[-1])
        self.dimensions = templates[0].shape[1] if templates else 0
        panels = aligned_zeros(self.rows, heeded := heeded_dimensions(templates), COLUMNS)
        limits, goals = aligned_zeros(2, self.rows, COLUMNS)
        limits[:] = goals[:] = -FAR
        owners = np.zeros((len(groups), COLUMNS), np.int64)
        for number, group in enumerate(groups):
            for lane, owner in enumerate(group):
                template, first = templates[owner], firsts[number]
                last, budget = first + len(template) - 1, thresholds[owner] * len(template)
                panels[first : last + 1, :, lane] = template[:, :heeded]
                limit = budget + _ROUNDING - (remaining_cost_bound(template, parts) if parts else 0)
                limits[first : last + 1, lane] = limit if abandon else np.inf
                goals[last, lane], owners[number, lane] = budget, owner
        self.tables = (panels, limits, goals, (goals > -FAR).any(axis=1), firsts, owners)


@kernel
def _report(cells: Floats, goals: Floats, owners: Ints, length: int, distances: Floats) -> int:
    found = 0
    for t in range(ROWS):
        for lane in range(COLUMNS):
            if cells[t + 2, lane] < goals[lane]:
                distances[t, owners[lane]] = cells[t + 2, lane] / np.float32(length)
                found += 1
    return found


@kernel
def _search(frames: Floats, tables: tuple[Any, ...], state: tuple[Any, ...], distances: Floats) -> tuple[int, int]:
    panels, limits, goals, has_goal, firsts, owners = tables
    carried, depths, cells, similarities = state
    found = rows_done = 0
    distances[:] = FAR
    one = splat(1.0)
    for group in range(len(owners)):
        first = firsts[group]
        for now in range(0, len(frames), ROWS):
            # `cells` holds this row and the two above, each for the last two frames and then these ROWS frames.
            here, above, second = 0, 1, 2
            for half in range(0, COLUMNS, LANES):
                for t in range(ROWS + 2):
                    store(cells, (above, t, half), splat(0.0))  # a match may start anywhere, at no cost
                    store(cells, (second, t, half), splat(FAR))
            depth, depths[group] = depths[group], 0
            last_alive = first - 1
            for row in range(first, firsts[group + 1]):
                if row > last_alive + 2 and row >= depth:
                    break  # no live path can reach this row, or waits below it
                rows_done += 1
                mine = ROWS * (row & 1)
                tile(frames, now, panels, row, similarities, mine, 0)
                alive = carries = matches = False
                for half in range(0, COLUMNS, LANES):
                    older, old = load(carried, (row, 0, half)), load(carried, (row, 1, half))
                    store(cells, (here, 0, half), older)
                    store(cells, (here, 1, half), old)
                    before, least = minimum(older, old), splat(FAR)
                    for t in range(ROWS):
                        skipped = one - load(similarities, (ROWS - mine + t, half))
                        best = minimum(load(cells, (above, t, half)), load(cells, (above, t + 1, half)))
                        best = minimum(best, load(cells, (second, t + 1, half)) + skipped)
                        older, old = old, best + (one - load(similarities, (mine + t, half)))
                        store(cells, (here, t + 2, half), old)
                        least = minimum(least, old)
                    store(carried, (row, 0, half), older)
                    store(carried, (row, 1, half), old)
                    limit = load(limits, (row, half))
                    alive |= any_below(minimum(before, least), limit)
                    carries |= any_below(minimum(older, old), limit)
                    matches |= has_goal[row] and any_below(least, load(goals, (row, half)))
                if alive:
                    last_alive = row
                if carries:
                    depths[group] = row + 1
                if matches:
                    found += _report(cells[here], goals[row], owners[group], row + 1 - first, distances[now:])
                here, above, second = second, here, above
    return found, rows_done


class Search:
    """One stream's paths through a set of templates."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._state = (
            aligned_zeros(templates.rows, 2, COLUMNS),
            np.zeros(len(templates.tables[-1]), np.int64),
            aligned_zeros(3, ROWS + 2, COLUMNS),
            aligned_zeros(2 * ROWS, COLUMNS),
        )
        self.rows_done = 0  # of ROWS * COLUMNS cells each; it shows what pruning saves
        self.reset()

    def reset(self) -> None:
        """Forget every path."""
        self._state[0][:] = FAR
        self._state[1][:] = 0

    def push(self, frames: Floats) -> Floats | None:
        """Take a multiple of ROWS frames.

        Returns (frames, templates): the distance of the best match that ends at each frame, or FAR where that is not
        below the threshold. Returns None instead if nothing matches.
        """
        if len(frames) % ROWS or (self._templates.count and frames.shape[1] != self._templates.dimensions):
            raise ValueError(f"expected a multiple of {ROWS} frames of the templates' width, got {frames.shape}")
        distances = np.empty((len(frames), self._templates.count), np.float32)
        found, rows_done = _search(frames, self._templates.tables, self._state, distances)
        self.rows_done += rows_done
        return distances if found else None
