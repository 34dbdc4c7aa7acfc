"""How strongly chance matches each label in the shipped negatives, and the bars that follow from that.

Finding out is stage 4 of compiling. The bars are set on loading, since they depend on the rest of the model.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from harken.detection import evidence
from harken.detection.evidence import Bar
from harken.features import FRAME_RATE
from harken.features.outputs import SAID_DIMENSIONS, Cue
from harken.recognisers.commands import negatives
from harken.recognisers.commands.tuning import HOME_SHARE
from harken.recognisers.sentences import tuning
from harken.recognisers.sentences.baseline import baselines
from harken.recognisers.sentences.compiled import Chance, Listing, Tail
from harken.recognisers.sentences.graph import graph_of
from harken.recognisers.sentences.parsing import parse
from harken.recognisers.sentences.search import Search
from harken.recognisers.sentences.verifier import Stretch, around, describe, judge


class Bars(NamedTuple):
    anywhere: Bar
    apart: Bar


def lowest_bars(is_short: bool) -> Bars:
    apart = tuning.LEAST_SHORT_STRENGTH if is_short else tuning.LEAST_STRENGTH
    return Bars(Bar(tuning.LEAST_STRENGTH_ANYWHERE, tuning.USUAL_SPREAD), Bar(apart, tuning.USUAL_SPREAD))


def chances(listing: Listing) -> list[Chance]:
    """Only for the sentences that chance finds at all."""
    frames, graph = negatives.restored(negatives.shipped("encoder")[:, :SAID_DIMENSIONS]), graph_of(listing)
    everything = Stretch(frames, baselines(frames), np.zeros((0, len(Cue)), np.float32), np.zeros(0, np.float32))
    strengths: dict[tuple[str, bool], list[tuple[float, float]]] = defaultdict(list)
    for found in Search(graph).push(0, frames, everything.baselines):
        span = around(found)
        if span.start >= 0 and span.stop <= len(frames) and not (parsed := parse(found, graph, listing)).has_decoy:
            verdict = judge(describe(graph, found.states, Stretch(*(array[span] for array in everything))))
            strengths[parsed.label, parsed.is_short].append((verdict.anywhere, verdict.apart))
    hours = len(frames) / FRAME_RATE / 3600
    return [
        Chance(*key, *(_tail(one, hours) for one in zip(*both, strict=True))) for key, both in sorted(strengths.items())
    ]


def _tail(strengths: tuple[float, ...], hours: float) -> Tail:
    """The strongest few may be the sentence itself, said by chance, so neither figure rests on them."""
    top = np.sort(strengths)[::-1][: tuning.TAIL_RANKS]
    excess = np.minimum(top, top[min(tuning.GENUINE_RANKS, len(top) - 1)]) - top[-1]
    spread = float(np.clip(excess.mean(), *tuning.SPREADS)) if len(top) == tuning.TAIL_RANKS else tuning.USUAL_SPREAD
    return Tail(float(np.median(top + spread * np.log(np.arange(1, len(top) + 1) / hours))), spread)


def bars(
    found: list[Chance], needs_pauses: Callable[[str, bool], bool], alarms_per_hour: float
) -> dict[tuple[str, bool], Bars]:
    """Each label has its own, with an equal share of the budget, since chance finds "two" more often than "seven"."""

    def bar(tail: Tail, share: float, lowest: Bar) -> Bar:
        own = evidence.bar([evidence.Tail(tail.chance, tail.spread, share)], alarms_per_hour / len(found))
        return own._replace(threshold=max(own.threshold, lowest.threshold))

    made = {}
    for c in found:
        ways = 1 if needs_pauses(c.label, c.is_short) else 2  # in which it can fire
        lowest = lowest_bars(c.is_short)
        anywhere = bar(c.anywhere, 2 * HOME_SHARE, lowest.anywhere)
        made[c.label, c.is_short] = Bars(anywhere, bar(c.apart, ways * tuning.APART_SHARE, lowest.apart))
    return made
