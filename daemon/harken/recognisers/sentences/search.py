"""One-pass DTW through a graph of template frames, in which a sentence may start at any frame.

This is H. Ney's one-stage algorithm (1984), kept as one token for each state that is in play. A frame adds its gain
for the state, which is above 0 where the state explains it nearly as well as any speech would. A path is abandoned once
it has fallen far below its own best or the leader, so the work depends on what is said, and little on the size of the
graph. Each token also knows the score of the best path with another meaning that it has displaced.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Floats, Ints
from harken.features.outputs import SAID_DIMENSIONS
from harken.native.jit import inlined, kernel
from harken.native.lanes import LANES, fma, load, splat, total
from harken.recognisers.sentences import trail as trails
from harken.recognisers.sentences import tuning
from harken.recognisers.sentences.graph import Graph, Records
from harken.recognisers.sentences.network import AFTER_END, HESITATION, LAST_PLACE, NONE

_NEVER = np.float32(-1e30)
_NO_BAN = NONE - 1
_MOST_TOKENS = 1 << 14
_TRAIL_STEPS = 8  # for each token that there can be, at first

_TOKEN = np.dtype(
    [
        *((name, "f4") for name in ("score", "rival", "fall")),  # the last is the score less its peak
        *((name, "i4") for name in ("state", "meaning", "sound")),  # sums of the hashes of its slots, and of its words
        *((name, "i8") for name in ("start", "at")),  # its first frame, and its place in the trail
    ]
)
_PROGRESS = np.dtype(
    [
        *((name, "i8") for name in ("tokens", "trail")),  # how many there are
        ("leader", "i8"),  # the token with the best score
        *((name, "i8") for name in ("stop", "settled_stop")),  # of the held sentence, and of the one before
        *((name, "f4") for name in ("overrun", "settled_score")),
    ]
)


class Rules(NamedTuple):
    """tuning.py explains each."""

    least_score: float = tuning.LEAST_SCORE
    longest_fall: float = tuning.LONGEST_FALL
    lowest_score: float = tuning.LOWEST_SCORE
    end_margin: float = tuning.END_MARGIN
    beam: float = tuning.BEAM
    crowd_tokens: float = tuning.CROWD_TOKENS


class Found(NamedTuple):
    start: int
    stop: int
    found: int  # the frame after the one that settled it
    score: float
    margin: float  # over the best path with another meaning
    overrun: float  # by which an unfinished sentence got ahead of it
    states: Ints  # of each frame that the search saw
    gains: Floats


@inlined
def _copy(token: np.void, other: np.void, meaning: Any, sound: Any, bonus: Any) -> None:
    token["score"], token["rival"], token["fall"] = (
        other["score"] + bonus,
        other["rival"] + bonus,
        other["fall"] + bonus,
    )
    token["start"], token["at"], token["meaning"], token["sound"] = other["start"], other["at"], meaning, sound


@inlined
def _meet(token: np.void, other: np.void, meaning: Any, sound: Any, bonus: Any) -> bool:
    """Keep the better of two paths in `token`. Those that sound the same are no rivals: nothing could part them."""
    differ = token["meaning"] != meaning and token["sound"] != sound
    rival = max(
        token["rival"], other["rival"] + bonus, min(token["score"], other["score"] + bonus) if differ else _NEVER
    )
    is_better = bool(other["score"] + bonus > token["score"])
    if is_better:
        _copy(token, other, meaning, sound, bonus)
    token["rival"] = rival
    return is_better


@inlined
def _spread(graph: Graph, tokens: Records, count: int, frame: int, places: NDArray[np.int16], offers: Records) -> int:
    """Offer each token to its own state and to those that follow, and a fresh one to the starts.

    `places` has each state's place in `offers`, counted from 1. Unsigned indices save numba a test for negative ones.
    """
    states, edges, fresh = graph.states, graph.edges, tokens[count]
    fresh["score"], fresh["rival"], fresh["fall"], fresh["meaning"], fresh["sound"] = 0, _NEVER, 0, 0, 0
    fresh["state"], fresh["start"], fresh["at"] = len(states) - 1, frame, -1
    for n in range(count):
        offers[n] = tokens[n]
        places[np.uint32(tokens[n]["state"])] = n + 1
    offered = count
    for n in range(count + 1):
        token = tokens[n]
        state = states[np.uint32(token["state"])]
        for edge in range(np.uint32(state["first_edge"]), np.uint32(state["stop_edge"])):
            target = np.uint32(edges[edge])
            meaning = np.int32(token["meaning"] + states[target]["meaning"])
            sound = np.int32(token["sound"] + states[target]["sound"])
            bonus = np.float32(tuning.PHONEME_BONUS if states[target]["kind"] == LAST_PLACE else 0)
            if places[target]:
                _meet(offers[np.uint32(places[target] - 1)], token, meaning, sound, bonus)
            elif offered < len(offers):
                _copy(offers[offered], token, meaning, sound, bonus)
                offers[offered]["state"] = target
                offered += 1
                places[target] = offered
    return offered


@inlined
def _gain(vectors: Floats, state: np.void, frames: Floats, baselines: Floats, row: int) -> Any:
    if state["kind"] >= HESITATION:
        cost = tuning.AFTER_END_COST if state["kind"] == AFTER_END else tuning.HESITATION_COST
        return baselines[row, 1] - np.float32(cost)
    sums = splat(0.0)
    for c in range(0, SAID_DIMENSIONS, LANES):
        sums = fma(load(vectors, (state["vector"], c)), load(frames, (row, c)), sums)
    return total(sums) - baselines[row, 0]


@inlined
def _hold(held: np.void, now: np.void, token: np.void, meaning: Any, stop: int) -> None:
    """Take a finished sentence, unless it is a worse reading of the last or of the held one, or lies after that."""
    if token["start"] < now["settled_stop"] - tuning.TOUCH_FRAMES and token["score"] <= now["settled_score"]:
        return
    if held["at"] < 0:
        _copy(held, token, meaning, token["sound"], np.float32(0))
    elif token["start"] >= now["stop"] or not _meet(held, token, meaning, token["sound"], np.float32(0)):
        return
    now["stop"], now["overrun"] = stop, 0


@kernel
def _advance(
    graph: Graph,
    frames: Floats,
    baselines: Floats,
    first: int,
    rules: Floats,
    banned: int,
    memory: tuple[Records, Records, Records, NDArray[np.int16], Records, Records],
) -> tuple[int, bool]:
    """Returns how many frames it took, and whether the held sentence is settled. It stops there, or at a full trail."""
    tokens, offers, trail, places, holder, progress = memory
    states, held, now = graph.states, holder[0], progress[0]
    least_score, longest_fall, lowest_score, end_margin, beam = rules[0], rules[1], rules[2], rules[3], rules[4]
    for row in range(len(frames)):
        frame, count, at = first + row, 0, now["trail"]
        if at + len(offers) > len(trail):
            return row, False
        offered = _spread(graph, tokens, now["tokens"], frame, places, offers)
        gentlest = min(tuning.LEAST_SQUEEZE, tuning.THRONG_TOKENS / max(offered, 1))
        squeeze = np.float32(min(1.0, max(rules[5] / max(offered, 1), gentlest)))
        leader = tokens[now["leader"]]
        trailing, best = leader["score"] - beam, _NEVER
        leader_start = leader["start"] + tuning.TOUCH_FRAMES if now["tokens"] else -1 << 62
        for n in range(offered):
            offer = offers[n]
            state = states[np.uint32(offer["state"])]
            places[np.uint32(offer["state"])] = 0
            if (offer["score"] < trailing and offer["start"] <= leader_start) or state["word"] == banned:
                continue
            gain = _gain(graph.vectors, state, frames, baselines, row)
            score, fall = offer["score"] + gain, min(offer["fall"] + gain, np.float32(0))
            is_too_long = frame - offer["start"] >= tuning.LONGEST_SENTENCE_FRAMES
            promise = min((score - fall) * np.float32(1 / tuning.PROMISING_SCORE), np.float32(1))
            lenience = max(squeeze, promise * promise * promise)  # a crowd does not push out a path that has gone far
            if fall < -longest_fall * lenience or score < lowest_score * squeeze or is_too_long:
                continue
            step = trail[np.uint32(at)]
            step["state"], step["gain"], step["back"] = offer["state"], gain, offer["at"]
            offer["score"], offer["rival"], offer["fall"], offer["at"] = score, offer["rival"] + gain, fall, at
            tokens[count] = offer
            if score > best:
                best, now["leader"] = score, count
            count, at = count + 1, at + 1
            if state["end"] >= 0 and score > least_score:
                _hold(held, now, offer, np.int32(offer["meaning"] + graph.end_meanings[state["end"]]), frame + 1)
        now["tokens"], now["trail"] = count, at
        if held["at"] >= 0:
            ahead, latest_start = _NEVER, max(now["stop"] - tuning.TOUCH_FRAMES - 1, held["start"])
            for n in range(count):
                if tokens[n]["start"] <= latest_start:
                    ahead = max(ahead, tokens[n]["score"] - held["score"])
            now["overrun"] = max(now["overrun"], ahead)
            if ahead < -end_margin:
                return row + 1, True
    return len(frames), False


class Search:
    """One stream's state. The best sentence so far is held until no path that overlaps it is likely to catch up."""

    def __init__(self, graph: Graph, rules: Rules | None = None) -> None:
        self._graph, self._rules = graph, np.array(rules or Rules(), np.float32)
        most = min(len(graph.states), _MOST_TOKENS)
        self._tokens, self._offers = np.zeros(most + 1, _TOKEN), np.zeros(most, _TOKEN)
        self._trail, self._places = np.zeros(_TRAIL_STEPS * most, trails.STEP), np.zeros(len(graph.states), np.int16)
        self._holder, self._progress = np.zeros(1, _TOKEN), np.zeros(1, _PROGRESS)
        self.reset()

    def reset(self) -> None:
        self._holder["at"], self._progress[0] = -1, (0, 0, 0, 0, np.iinfo(np.int32).min, 0, 0)

    def warm_up(self) -> None:
        self._sweep()
        trails.trace(self._trail, -1, np.empty(1, np.int64), np.empty(1, np.float32))

    def push(self, first: int, frames: Floats, baselines: Floats, banned: int = _NO_BAN) -> list[Found]:
        """Frames from number `first` on. For each, `baselines` has the logit that gains 0, and the gain of a pause.

        No path may finish the word whose number is `banned`.
        """
        found: list[Found] = []
        while True:
            memory = self._tokens, self._offers, self._trail, self._places, self._holder, self._progress
            done, is_settled = _advance(self._graph, frames, baselines, first, self._rules, banned, memory)
            if is_settled:
                found += self.settle(first + done)
            if done == len(frames):
                return found
            if not is_settled:
                self._sweep()
            first, frames, baselines = first + done, frames[done:], baselines[done:]

    def _sweep(self) -> None:
        count, used, *_ = self._progress.item()
        ends = np.append(self._tokens["at"][:count], self._holder["at"])
        self._trail, self._progress["trail"] = trails.swept(self._trail, used, ends, len(self._offers))
        self._tokens["at"][:count], self._holder["at"] = ends[:-1], ends[-1]

    def promising(self) -> int | None:
        """The start of the best path that is still open, if it has gone far and goes well."""
        count, _, leader, *_ = self._progress.item()
        score, _, fall, *_, start, _ = self._tokens.item(leader)
        if count and score > tuning.PROMISING_SCORE and fall > -tuning.PROMISING_FALL:
            return int(start)
        return None

    def settle(self, now: int) -> list[Found]:
        """Give up the sentence that is held, if there is one."""
        score, rival, *_, start, at = self._holder.item()
        if at < 0:
            return []
        tokens, trail, leader, stop, _, overrun, _ = self._progress.item()
        self._holder["at"], self._progress[0] = -1, (tokens, trail, leader, stop, stop, 0, score)
        states, gains = np.empty(stop - start, np.int64), np.empty(stop - start, np.float32)
        first = trails.trace(self._trail, at, states, gains)
        return [Found(start, stop, now, score, score - rival, overrun, states[first:], gains[first:])]
