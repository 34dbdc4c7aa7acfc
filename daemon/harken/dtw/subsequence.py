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
from harken.native.dense import COLUMNS, ROWS, aligned_zeros, load_columns, products, splat_columns
from harken.native.jit import inlined, kernel
from harken.native.lanes import any_below, in_lane, minimum, store

_ROUNDING = 1e-3  # more than float32 can lose along a path, so that a bound never removes a match on its edge
_LIMIT, _GOAL = 0, 1  # of a row's bounds: the costs below which a path lives on, and below which it is a match
_OWNERS = 2  # a group is its first row, the row after its last, and from here the template of each lane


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
        bounds = aligned_zeros(self.rows, 2, COLUMNS)
        bounds[:] = -FAR
        members = np.zeros((len(groups), _OWNERS + COLUMNS), np.int64)
        for number, group in enumerate(groups):
            members[number, : _OWNERS + len(group)] = *firsts[number : number + 2], *group
            for lane, owner in enumerate(group):
                template, first = templates[owner], firsts[number]
                last, budget = first + len(template) - 1, thresholds[owner] * len(template)
                panels[first : last + 1, :, lane] = template[:, :heeded]
                limit = budget + _ROUNDING - (remaining_cost_bound(template, parts) if parts else 0)
                bounds[first : last + 1, _LIMIT, lane] = limit if abandon else np.inf
                bounds[last, _GOAL, lane] = budget
        self.tables = panels, bounds, members


@inlined
def _cell(slow: Any, even: Any, fast: Any, skipped: Any, own: Any) -> Any:
    """The best of the three steps into a cell. The fast one also pays for the template's frame that it skips."""
    return minimum(minimum(slow, even), fast + skipped) + own


@inlined
def _report(cells: Any, goals: Floats, owners: Ints, length: int, distances: Floats) -> None:
    for lane in range(COLUMNS):
        if in_lane(cells, lane) < goals[lane]:
            distances[owners[lane]] = in_lane(cells, lane) / np.float32(length)


@kernel
def _search(
    frames: Floats, panels: Floats, bounds: Floats, groups: Ints, carried: Floats, depths: Ints, distances: Floats
) -> tuple[int, int]:
    found = rows_done = 0
    zero, one, far = splat_columns(0.0), splat_columns(1.0), splat_columns(FAR)
    for group in range(len(groups)):
        first, stop = groups[group, 0], groups[group, 1]
        for now in range(0, len(frames), ROWS):
            # The two rows above, each for the last two frames and then these ROWS. A match starts anywhere, at no cost.
            above, second = (zero, zero, zero, zero, zero, zero), (far, far, far, far, far, far)
            skipped = far, far, far, far
            depth, depths[group] = depths[group], 0
            last_alive = first - 1
            for row in range(first, stop):
                if row > last_alive + 2 and row >= depth:
                    break  # no live path can reach this row, or waits below it
                rows_done += 1
                a, b, c, d = products(frames, now, panels, row)
                costs = one - a, one - b, one - c, one - d
                a = _cell(above[0], above[1], second[1], skipped[0], costs[0])
                b = _cell(above[1], above[2], second[2], skipped[1], costs[1])
                c = _cell(above[2], above[3], second[3], skipped[2], costs[2])
                d = _cell(above[3], above[4], second[4], skipped[3], costs[3])
                older, old = load_columns(carried, (row, 0, 0)), load_columns(carried, (row, 1, 0))
                above, second, skipped = (older, old, a, b, c, d), above, costs
                store(carried, (row, 0, 0), c)
                store(carried, (row, 1, 0), d)
                least, limit = minimum(minimum(a, b), minimum(c, d)), load_columns(bounds, (row, _LIMIT, 0))
                if any_below(minimum(minimum(older, old), least), limit):
                    last_alive = row
                if any_below(minimum(c, d), limit):
                    depths[group] = row + 1
                if any_below(least, load_columns(bounds, (row, _GOAL, 0))):
                    if not found:
                        distances[:] = FAR
                    found += 1
                    for t, cells in enumerate((a, b, c, d)):
                        _report(cells, bounds[row, _GOAL], groups[group, _OWNERS:], row + 1 - first, distances[now + t])
    return found, rows_done


class Search:
    """One stream's paths through a set of templates."""

    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._carried = aligned_zeros(templates.rows, 2, COLUMNS)  # each row's cells at the last two frames
        self._depths = np.zeros(len(templates.tables[-1]), np.int64)  # the row below each group's last live path
        self._arrays = *templates.tables, self._carried, self._depths
        self.rows_done = 0  # of ROWS * COLUMNS cells each; it shows what pruning saves
        self.reset()

    def reset(self) -> None:
        """Forget every path."""
        self._carried[:] = FAR
        self._depths[:] = 0

    def push(self, frames: Floats) -> Floats | None:
        """Take a multiple of ROWS frames.

        Returns (frames, templates): the distance of the best match that ends at each frame, or FAR where that is not
        below the threshold. Returns None instead if nothing matches.
        """
        if len(frames) % ROWS or (self._templates.count and frames.shape[1] != self._templates.dimensions):
            raise ValueError(f"expected a multiple of {ROWS} frames of the templates' width, got {frames.shape}")
        distances = np.empty((len(frames), self._templates.count), np.float32)
        found, rows_done = _search(frames, *self._arrays, distances)
        self.rows_done += rows_done
        return distances if found else None
