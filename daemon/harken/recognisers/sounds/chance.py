"""How often chance passes a score: an exponential tail, fitted to the best scores of the shipped negatives."""

import heapq
import math
from collections.abc import Iterable

from harken.detection.evidence import Tail, bar
from harken.recognisers.sounds import tuning

_LEAST_SPREAD = 1e-3


def tail_of(scores: Iterable[float], hours: float) -> Tail | None:
    """There is none if so few things scored at all that chance does not matter."""
    best = heapq.nlargest(tuning.CHANCE_MATCHES + 1, scores)
    if len(best) <= tuning.CHANCE_MATCHES:
        return None
    # From the median, since one recording that happens to hold such a sound would set the mean.
    spread = max((best[tuning.CHANCE_MATCHES // 2] - best[-1]) / math.log(2), _LEAST_SPREAD)
    return tail_from(best[-1], spread, tuning.CHANCE_MATCHES / hours)


def tail_from(score: float, spread: float, passes_per_hour: float) -> Tail:
    """Of a score that the shipped negatives pass so often."""
    return Tail(score, spread, tuning.HOME_SHARE * passes_per_hour)


def threshold_by_chance(tail: tuple[float, float, float] | None, alarms_per_hour: float) -> float:
    return bar([Tail(*tail)], alarms_per_hour).threshold if tail else -math.inf
