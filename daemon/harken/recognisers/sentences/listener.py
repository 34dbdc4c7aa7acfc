"""Finds typed sentences in a stream: the search proposes, and the least of four tests is the evidence.

A sentence must be stronger than chance makes it, be sound in every part, have no rival with another meaning close
behind, and not sound like a clip that the user called wrong. One with such a rival is read again first.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.detection import pauses
from harken.features import STEP_FRAMES
from harken.features.outputs import SAID_DIMENSIONS
from harken.features.timeline import Frames, Timeline
from harken.model.catalogue import Catalogue
from harken.recognisers.contract import Candidate
from harken.recognisers.sentences import doubts, lexicon, rereading, speller, tuning
from harken.recognisers.sentences.baseline import baselines
from harken.recognisers.sentences.calibration import bars, lowest_bars
from harken.recognisers.sentences.compiled import CompiledSentences
from harken.recognisers.sentences.graph import graph_of
from harken.recognisers.sentences.parsing import Parse, parse
from harken.recognisers.sentences.refusing import preference
from harken.recognisers.sentences.rereading import Reading
from harken.recognisers.sentences.search import Found, Rules, Search
from harken.recognisers.sentences.talk import Talk
from harken.recognisers.sentences.verifier import Stretch, Verdict, around, describe, judge


class Sentences:
    """The `Recogniser`."""

    hears: ClassVar[Literal["speech", "audio"]] = "speech"

    def __init__(
        self, compiled: CompiledSentences, catalogue: Catalogue, alarms_per_hour: float, *, prune: bool
    ) -> None:
        assert compiled.listing
        self.listing, self.graph = compiled.listing, graph_of(compiled.listing)
        self.rules = Rules() if prune else Rules(beam=math.inf, crowd_tokens=math.inf)
        self.version: Hashable = object()  # a new listener catches up from the timeline, so none needs keeping
        self.shared_endings = doubts.shared_endings(self.listing)
        self.has_company = bool(catalogue.of_kind("command"))
        self._placements = {label: catalogue.entries[label].placement for label in compiled.summaries}
        self.bars = bars(compiled.chances, self.needs_pauses, alarms_per_hour)
        self.refusals: dict[tuple[str, str], list[tuple[Floats, float]]] = defaultdict(list)
        for refusal in compiled.refusals:
            self.refusals[refusal.label, refusal.word].append((refusal.template.unpack(), refusal.limit))

    def needs_pauses(self, label: str, is_short: bool) -> bool:
        return is_short if self._placements[label] == "auto" else self._placements[label] == "alone"

    def listener(self, timeline: Timeline) -> "SentenceListener":
        return SentenceListener(self, timeline)

    def warm_up(self) -> None:
        Search(self.graph).warm_up()
        frames = np.zeros((1 + 2 * tuning.BESIDE_FRAMES, SAID_DIMENSIONS), np.float32)
        stretch = Stretch(frames, baselines(frames), frames, np.zeros(len(frames), np.float32))
        judge(describe(self.graph, np.zeros(1, np.int64), stretch))
        if self.refusals:
            frames = self.graph.vectors[[0] * STEP_FRAMES]
            preference(frames, frames, frames)


class _Waiting(NamedTuple):
    c: Candidate
    found: Found
    parsed: Parse
    verdict: Verdict | None  # only once it has had its second look


class SentenceListener:
    def __init__(self, sentences: Sentences, timeline: Timeline) -> None:
        self._sentences, self._timeline, self._search = sentences, timeline, Search(sentences.graph, sentences.rules)
        self._waiting: list[_Waiting] = []  # for the frames that follow them
        self._talk = Talk(timeline)
        # A sentence that is half spoken when the model changes is still found.
        self._next_frame = now = timeline.vectors.stop
        if (first := max(timeline.utterance_start, now - tuning.LONGEST_SENTENCE_FRAMES)) < now:
            self._search.push(first, timeline.vectors[first:now], baselines(timeline.vectors[first:now]))

    def push(self, frames: Frames, floor: float) -> list[Candidate]:
        if frames.start - self._next_frame > tuning.LONGEST_GAP_FRAMES:
            self._search.reset()
        self._talk.resume(self._next_frame, frames.start)
        candidates: list[Candidate] = []
        size = STEP_FRAMES if self._sentences.has_company else len(frames.values)
        for row in range(0, len(frames.values), size):
            values = frames.values[row : row + size]
            self._next_frame = frames.start + row + size
            for found in self._search.push(frames.start + row, values, baselines(values)):
                self._consider(found)
            candidates += self._ready(floor) if self._waiting else ()
            candidates += self._unfinished() if self._sentences.has_company else ()
        return candidates

    def end_utterance(self) -> list[Candidate]:
        """An unfinished sentence stays open, since the speaker may only be hesitating."""
        for found in self._search.settle(self._next_frame):
            self._consider(found)
        ready, self._waiting = self._ready(-math.inf, is_shut=True), []
        return ready

    def _unfinished(self) -> list[Candidate]:
        """Tell the arbiter of a sentence that is under way, since a recorded command may be a part of it."""
        waiting = (one.c.start for one in self._waiting if not one.c.is_short)
        now, start = self._next_frame, next(waiting, self._search.promising())
        return [] if start is None else [Candidate("", "command", start, now, now, 0, 0, 0, is_unfinished=True)]

    def _consider(self, found: Found) -> None:
        if found.gains.mean() < tuning.LEAST_MEAN_GAIN:
            return
        if not (parsed := parse(found, self._sentences.graph, self._sentences.listing)).has_decoy:
            self._wait(found, parsed, None)

    def _wait(self, found: Found, parsed: Parse, verdict: Verdict | None) -> None:
        """For the frames that follow it."""
        c = Candidate(
            parsed.label,
            "command",
            found.start,
            found.stop,
            found.found,
            evidence=min(doubts.unrivalled(found, parsed), self._unlike_wrong_clips(found, parsed)),
            distance=max(tuning.SEARCH_ALLOWANCE - float(found.gains.mean()), 0) / speller.SHARPNESS,
            level=self._timeline.level(found.stop - len(found.states), found.stop),
            is_short=parsed.is_short,
            slots=parsed.slots,
            text=parsed.text,
        )
        c.found = max(c.found, around(found).stop, pauses.known_at(self._timeline, c) if parsed.is_open else 0)
        if self._sentences.needs_pauses(c.label, c.is_short):
            c.found = max(c.found, self._talk.known_at(c))
        self._waiting.append(_Waiting(c, found, parsed, verdict))

    def _ready(self, floor: float, *, is_shut: bool = False) -> list[Candidate]:
        ready = []
        while due := self._take_due(is_shut):
            for c, found, parsed, verdict in (one for one in due if not self._is_just_talk(one.c)):
                reading = Reading(found, parsed, verdict or self._judged(found))
                if not verdict and rereading.is_close(reading):
                    best = self._reread(reading)
                    self._wait(best.found._replace(found=c.found), best.parsed, best.verdict)
                elif not parsed.has_decoy:
                    ready.append(self._weighed(c, *reading))
        return sorted((c for c in ready if c.evidence >= floor), key=lambda c: c.found)

    def _take_due(self, is_shut: bool) -> list[_Waiting]:
        for c, *_ in self._waiting if is_shut else ():  # the gate has shut, so the longest pause has come
            c.found = min(c.found, max(self._next_frame, pauses.known_at(self._timeline, c)))
        due = [one for one in self._waiting if one.c.found <= self._next_frame]
        self._waiting = [one for one in self._waiting if one.c.found > self._next_frame]
        return due

    def _is_just_talk(self, c: Candidate) -> bool:
        return self._sentences.needs_pauses(c.label, c.is_short) and self._talk.holds(c)

    def _judged(self, found: Found) -> Verdict:
        frames, cues = self._timeline.heard(span := around(found))
        stretch = Stretch(frames, baselines(frames), cues, self._timeline.levels[span])
        return judge(describe(self._sentences.graph, found.states, stretch))

    def _reread(self, reading: Reading) -> Reading:
        frames, of = self._timeline.vectors[rereading.span_of(reading.found)], self._sentences
        return rereading.reread(reading, frames, of.graph, of.listing, of.rules, self._judged)

    def _weighed(self, c: Candidate, found: Found, parsed: Parse, verdict: Verdict) -> Candidate:
        # "One hundred" may have gone on "and ten", and "the light" may have gone on "in the garage".
        if parsed.is_open and self._talk.runs_on(c):
            c.evidence = min(c.evidence, tuning.DOUBTFUL_EVIDENCE)
        bars = self._sentences.bars.get((c.label, c.is_short)) or lowest_bars(c.is_short)
        most = min(c.evidence, doubts.sound(verdict, parsed, self._sentences.shared_endings))
        _, cues = self._timeline.heard(slice(found.stop - len(found.states), found.stop))
        lost = doubts.unlike_speech(cues) + doubts.far_away(c.level)
        anywhere, apart = (
            min(most, (strength - lost - bar.threshold) / bar.unit)
            for strength, bar in zip(verdict[:2], bars, strict=True)
        )
        # The arbiter knows "only alone" of whole labels, and one label may have short sentences among long ones.
        if self._sentences.needs_pauses(c.label, c.is_short):
            c.evidence, c.in_speech_cost = apart, tuning.OUT_OF_PLACE_COST
        else:
            c.evidence, c.in_speech_cost = max(anywhere, apart), max(apart - anywhere, 0)
        return c

    def _unlike_wrong_clips(self, found: Found, parsed: Parse) -> float:
        graph, evidence = self._sentences.graph, math.inf
        frames = self._timeline.vectors[found.stop - len(found.states) : found.stop]
        for word, span in parsed.words:
            for template, limit in self._sentences.refusals.get((parsed.label, lexicon.key(word.text)), ()):
                vectors = graph.vectors[graph.states["vector"][found.states[span]]]
                evidence = min(evidence, (limit - preference(template, frames[span], vectors)) / tuning.REFUSAL_UNIT)
        return evidence
