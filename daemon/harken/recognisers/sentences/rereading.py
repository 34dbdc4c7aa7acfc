"""A second look at a match that another meaning follows closely.

The search keeps only its best path, and can only add up fits. The verifier is the better judge between two readings.
So the search runs again without each word in turn, and the verifier has a say in which of all those readings wins.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.recognisers.sentences import tuning
from harken.recognisers.sentences.baseline import baselines
from harken.recognisers.sentences.compiled import Listing
from harken.recognisers.sentences.graph import Graph
from harken.recognisers.sentences.network import NONE
from harken.recognisers.sentences.parsing import Parse, parse
from harken.recognisers.sentences.search import Found, Rules, Search
from harken.recognisers.sentences.verifier import Verdict


class Reading(NamedTuple):
    found: Found
    parsed: Parse
    verdict: Verdict

    @property
    def merit(self) -> float:
        return self.found.score + tuning.SCORE_PER_STRENGTH * self.verdict.anywhere

    def means_the_same(self, other: "Reading") -> bool:
        mine, theirs = ((r.parsed.label, r.parsed.slots, r.parsed.has_decoy) for r in (self, other))
        return mine == theirs

    def lead_over(self, other: "Reading") -> float:
        """In merit. Doing the opposite is so much worse than a miss that there the search must agree by itself."""
        mine, theirs = ({word.text for word in r.parsed.all_words if word.has_opposite} for r in (self, other))
        is_opposite = other.parsed.has_decoy or bool(mine - theirs and theirs - mine)
        return min(self.merit - other.merit, self.found.score - other.found.score if is_opposite else np.inf)

    def sounds_the_same(self, other: "Reading") -> bool:
        return [word.sound for word in self.parsed.all_words] == [word.sound for word in other.parsed.all_words]


def is_close(reading: Reading) -> bool:
    return reading.found.margin < tuning.CLOSE_MARGIN and reading.verdict.anywhere > tuning.LEAST_REREAD_STRENGTH


def span_of(found: Found) -> slice:
    """The frames to search again. Those that the verifier wants beside them are known once the match is due."""
    spare = min(max(found.found - tuning.BESIDE_FRAMES - found.stop, 0), tuning.REREAD_BESIDE_FRAMES)
    return slice(found.stop - len(found.states) - tuning.REREAD_BESIDE_FRAMES, found.stop + spare)


def reread(
    first: Reading, frames: Floats, graph: Graph, listing: Listing, rules: Rules, judged: Callable[[Found], Verdict]
) -> Reading:
    """The best reading of the frames of `span_of`, with its margin in merit."""
    span, search, zeros, readings = span_of(first.found), Search(graph, rules), baselines(frames), [first]
    for word in _suspects(first, graph):
        search.reset()
        others = search.push(span.start, frames, zeros, word) + search.settle(span.stop)
        other = max(others, key=lambda found: found.score, default=None)
        if other and other.score > first.found.score - tuning.CLOSE_MARGIN:
            readings.append(Reading(other, parse(other, graph, listing), judged(other)))
    best = max(readings, key=lambda reading: reading.merit)
    margins = [best.lead_over(rival) for rival in _rivals(best, readings)]
    # No ban may have brought out the rival that the search met. It then counts as being as strong as the first reading.
    met = first.found.score - first.found.margin - tuning.SAME_SCORE
    if all(rival.found.score < met for rival in _rivals(first, readings)):
        margins.append(best.merit - first.merit + first.found.margin)
    margin, overrun = min(margins, default=tuning.CLOSE_MARGIN), first.found.overrun
    held_back = first.found.stop - first.found.start - len(first.found.states)  # by the gate, in a hesitation
    return best._replace(found=best.found._replace(start=best.found.start - held_back, margin=margin, overrun=overrun))


def _rivals(reading: Reading, readings: list[Reading]) -> list[Reading]:
    return [other for other in readings if not (other.means_the_same(reading) or other.sounds_the_same(reading))]


def _suspects(reading: Reading, graph: Graph) -> list[int]:
    """The numbers of its words: those that name a value, and then the least sound."""
    path = reading.found.states
    words = graph.states["word"][path[np.append(path[1:] != path[:-1], True)]]
    is_plain = np.array([not word.slots for word in reading.parsed.all_words])
    ranked = words[words != NONE][np.lexsort([reading.verdict.soundness, is_plain])]
    return list(dict.fromkeys(ranked.tolist()))[: tuning.MOST_REREADINGS]
