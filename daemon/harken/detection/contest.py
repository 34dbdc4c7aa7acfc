"""Of the overlapping candidates for one stretch of speech, from any recogniser, one wins.

A setting can silence the winner, and never hands its win to a rival: a label that is turned down, or that fires only
alone and lies in running speech, contests with the evidence that it would otherwise have.
"""

from dataclasses import dataclass

from harken.detection import pauses, tuning
from harken.detection.rules import Decision, Rules
from harken.features.timeline import Timeline
from harken.recognisers.contract import Candidate


@dataclass(eq=False, slots=True)
class _Contender:
    candidate: Candidate
    start: int
    stop: int
    evidence: float
    needed: float
    only_alone: bool
    due: int  # the frame at which it is decided
    is_alone: bool = True  # as far as is known
    leans_on_another: bool = False  # it has no pause before it, but a command, such as a wake word
    is_awaiting: bool = False  # whether it has waited for a sentence of which it may be a part
    is_rising: bool = True  # so that a match which ends a frame later will probably be better
    has_won: bool = False  # before it was due, so that no other label enters against it

    @property
    def fires(self) -> bool:
        return self.evidence >= self.needed and not self.is_out_of_place

    @property
    def is_convincing(self) -> bool:
        """Whether it fires, or would at the default settings."""
        return self.evidence > 0 or self.fires

    @property
    def is_out_of_place(self) -> bool:
        return self.only_alone and not self.is_alone

    @property
    def evidence_in_speech(self) -> float:
        return self.candidate.evidence - self.candidate.in_speech_cost

    def found_in_speech(self) -> None:
        if self.is_alone:
            self.evidence, self.is_alone = self.evidence - self.candidate.in_speech_cost, False

    def overlaps(self, other: "_Contender") -> bool:
        shortest = min(self.stop - self.start, other.stop - other.start)
        return min(self.stop, other.stop) - max(self.start, other.start) > min(tuning.TOUCH_FRAMES, shortest // 3)

    def repeats(self, other: "_Contender") -> bool:
        mine, theirs = self.candidate, other.candidate
        is_same = mine.label == theirs.label and mine.way == theirs.way
        return is_same and self.is_out_of_place == other.is_out_of_place and self.overlaps(other)

    def stands_against(self, other: "_Contender") -> bool:
        """Out of place, it spares its own label's match between pauses, and if it is short, whatever is longer."""
        if self.is_out_of_place:
            if self.candidate.label == other.candidate.label and not other.is_out_of_place:
                return False
            if self.candidate.is_short and other.is_longer_than(self):
                return False
        return self.overlaps(other)

    def follows(self, other: "_Contender") -> bool:
        return other.start < self.start and other.stop - tuning.TOUCH_FRAMES <= self.start and not self.overlaps(other)

    def is_longer_than(self, other: "_Contender") -> bool:
        return (self.stop - self.start) - (other.stop - other.start) >= tuning.LONGER_FRAMES

    def beats(self, other: "_Contender") -> bool:
        return self.explains(other) or (self.evidence > other.evidence and not other.explains(self))

    def explains(self, other: "_Contender") -> bool:
        """Whether the other is just a part of this command, as "lights" is of "lights off"."""
        inside = self.start - tuning.TOUCH_FRAMES <= other.start and other.stop <= self.stop + tuning.TOUCH_FRAMES
        may_be_part = other.candidate.linger_frames > 0 or other.is_awaiting
        return inside and self.is_longer_than(other) and may_be_part and self.is_convincing


class Contest:
    def __init__(self, timeline: Timeline, rules: Rules) -> None:
        self._timeline, self._rules = timeline, rules
        self.pending: list[_Contender] = []
        self._winners: dict[bool, _Contender] = {}  # the last that was in place, and the last that was not
        self._unfinished: Candidate | None = None

    def use(self, rules: Rules) -> None:
        self._rules = rules
        self.pending = [c for c in self.pending if c.candidate.label in rules.needed]

    def enter(self, candidate: Candidate) -> None:
        if candidate.is_unfinished:
            self._unfinished = candidate
            return
        label, rules = candidate.label, self._rules
        span, settings = (candidate.start, candidate.stop), (rules.needed[label], label in rules.only_alone)
        new = _Contender(candidate, *span, candidate.evidence, *settings, self._earliest_due(candidate))
        if not pauses.pause_before(self._timeline, candidate):
            new.leans_on_another = self._runs_on_from_a_command(new)
            if not new.leans_on_another:
                new.found_in_speech()
        if new.evidence < rules.floor:
            return
        for winner in self._winners.values():
            if winner.stands_against(new) and (winner.is_convincing or not new.beats(winner)):
                if winner.has_won and winner.repeats(new) and candidate.evidence > winner.candidate.evidence:
                    winner.candidate, winner.stop = candidate, new.stop  # the next command may follow on its true end
                return
        if any(c.has_won and c.candidate.label != label and c.overlaps(new) for c in self.pending):
            return
        same = [c for c in self.pending if c.repeats(new)]
        new.has_won = any(c.has_won for c in same)
        new.is_rising = all(c.evidence + tuning.LEVELLING_EVIDENCE < new.evidence for c in same)
        if all(c.evidence < new.evidence for c in same):
            self.pending = [c for c in self.pending if c not in same] + [new]

    def settle(self, now: int) -> list[Decision]:
        """Decide what is due by frame `now`."""
        ripe = [c for c in self.pending if c.due <= now]
        for c in self.pending:
            if c.due > now:
                self._hasten(c, now)
        for c in ripe:
            self._look_at_what_follows(c)
            if self._may_be_in_a_sentence(c, now):
                c.due, c.is_awaiting = now + 1, True
        decisions = []
        for c in sorted(self.pending, key=lambda c: c.stop):
            if c.due > now or c not in self.pending or self._awaits_its_wake_word(c):
                continue
            others = [other for other in self.pending if other is not c]
            if not any(other.stands_against(c) and other.beats(c) for other in others):
                self.pending = [other for other in others if not c.stands_against(other)]
                self._winners[c.is_out_of_place] = c
                if not c.is_out_of_place:  # no sensitivity would make it fire, so it is no near miss
                    decisions.append(Decision(c.candidate, c.evidence, c.fires))
            elif now >= c.due + tuning.BEATEN_WAIT_FRAMES:
                self.pending.remove(c)
        return decisions

    def end_utterance(self) -> list[Decision]:
        now, self._unfinished = self._timeline.vectors.stop, None
        self.pending = [c for c in self.pending if self._earliest_due(c.candidate) <= now]  # the rest are cut off
        return self.settle(max((c.due + c.candidate.linger_frames for c in self.pending), default=now))

    def _earliest_due(self, candidate: Candidate) -> int:
        return max(candidate.stop + tuning.WAIT_FRAMES, pauses.known_at(self._timeline, candidate))

    def _hasten(self, c: _Contender, now: int) -> None:
        """Cut the wait short where it could change nothing.

        Who wins must not depend on how a label is set. So a clear match wins at once, and its settings only say whether
        it must then still wait to see if a pause follows.
        """
        heard = c.candidate
        if now < c.stop + heard.linger_frames or heard.label in self._rules.may_begin_a_sentence or c.leans_on_another:
            return
        is_clear = not heard.is_short and self._leads(c, c.evidence_in_speech, now)  # even without a pause after it
        if is_clear and not self._may_be_in_a_sentence(c, now):
            c.has_won = True
            if c.evidence_in_speech >= c.needed and not c.only_alone:
                c.due = now
                if pauses.goes_on_so_far(self._timeline, heard, now):
                    c.found_in_speech()
        is_over = self._leads(c, c.evidence, now) and pauses.has_begun(self._timeline, now)
        if (is_over or pauses.is_sure_after(self._timeline, heard, now)) and not self._may_be_in_a_sentence(c, now):
            c.due = now

    def _leads(self, c: _Contender, evidence: float, now: int) -> bool:
        """Whether it is past its best, begins nothing longer, and with this evidence would beat rivals and chance."""
        if c.candidate.linger_frames or (c.is_rising and now <= c.stop):
            return False
        rivals = (o.evidence for o in self.pending if o.candidate.label != c.candidate.label and o.overlaps(c))
        return evidence >= max([0, *rivals]) + tuning.CLEAR_EVIDENCE

    def _may_be_in_a_sentence(self, c: _Contender, now: int) -> bool:
        sentence = self._unfinished
        if not sentence or sentence.found < now or c.candidate.text or c.start < sentence.start - tuning.TOUCH_FRAMES:
            return False
        if c.candidate.label in self._rules.wake_words and c.start < sentence.start + tuning.LONGER_FRAMES:
            return False  # a request that is lost during the wait cannot be brought back
        return c.start >= sentence.start + tuning.LONGER_FRAMES or pauses.may_go_on(self._timeline, c.candidate)

    def _runs_on_from_a_command(self, c: _Contender) -> bool:
        """Turning that command down does not change this. Turning one's own wake word up does."""
        word = self._wake_word_of(c)
        return any(
            pauses.pause_before(self._timeline, c.candidate, other.candidate)
            for other in (*self._winners.values(), *self.pending)
            if c.follows(other) and not other.is_out_of_place
            if other.evidence > 0 or (other.fires and other.candidate.label == word)
        )

    def _wake_word_of(self, c: _Contender) -> str | None:
        return self._rules.after.get(c.candidate.label, (None, 0))[0]

    def _awaits_its_wake_word(self, c: _Contender) -> bool:
        """That is still undecided if it may be the start of a longer command."""
        word = self._wake_word_of(c)
        return bool(word) and any(other.candidate.label == word and c.follows(other) for other in self.pending)

    def _look_at_what_follows(self, c: _Contender) -> None:
        if c.leans_on_another and not self._runs_on_from_a_command(c):  # that has lost since
            c.found_in_speech()
        if not pauses.pause_after(self._timeline, c.candidate):
            if c.is_alone and c.candidate.label in self._rules.wake_words:
                c.only_alone = False  # the command may follow in the same breath
            c.found_in_speech()
        if pauses.may_go_on(self._timeline, c.candidate):
            c.due = max(c.due, c.stop + c.candidate.linger_frames)  # it may become a longer command
        if c.evidence < self._rules.floor:
            self.pending.remove(c)
