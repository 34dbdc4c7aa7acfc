"""What the graph of words is made of, and where in the user's text each thing came from."""

from typing import Any, NamedTuple

from harken.errors import HarkenError


class Slot(NamedTuple):
    name: str
    json: str  # its value
    is_range: bool = False


class Word(NamedTuple):
    text: str
    language: str
    slots: tuple[Slot, ...] = ()  # that it completes
    leads_value: bool = False  # whether it is a part of a slot's value, before that one's last word


class Place(NamedTuple):
    source: str  # the grammar's name
    template: str


class End(NamedTuple):
    label: str
    slots: tuple[Slot, ...]  # the fixed ones, and any that no word completed
    place: Place


class GrammarError(HarkenError):
    def __init__(self, place: Place, problem: str, reason: Any = "bad_sentences") -> None:
        super().__init__(f"{place.source}: in “{place.template[:80]}”, {problem}", reason)
        self.place, self.problem = place, problem
