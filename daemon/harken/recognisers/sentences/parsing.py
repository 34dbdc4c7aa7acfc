"""What a path through the network says."""

from typing import Any, NamedTuple

import numpy as np

from harken.recognisers.sentences import tuning
from harken.recognisers.sentences.compiled import Listing, Said
from harken.recognisers.sentences.graph import Graph
from harken.recognisers.sentences.network import LAST_PLACE, NONE
from harken.recognisers.sentences.search import Found


class Spoken(NamedTuple):
    word: Said
    frames: slice  # of the path


class Parse(NamedTuple):
    label: str
    slots: dict[str, Any]
    words: list[Spoken]  # but for skip words
    is_open: bool  # whether more words could change its slots
    all_words: list[Said]

    @property
    def text(self) -> str:
        return " ".join(spoken.word.text for spoken in self.words)

    @property
    def has_decoy(self) -> bool:
        return any(spoken.word.is_decoy for spoken in self.words)

    @property
    def phonemes(self) -> int:
        return sum(spoken.word.units for spoken in self.words)

    @property
    def is_short(self) -> bool:
        return self.phonemes <= tuning.SHORT_PHONEMES


def parse(found: Found, graph: Graph, listing: Listing) -> Parse:
    path = found.states
    stops = np.flatnonzero(np.append(path[1:] != path[:-1], True))  # the last frame in each state
    states, words, start = graph.states[path[stops]], [], 0
    is_border = (states["word"] != NONE) | (states["kind"] > LAST_PLACE)
    for word, stop in zip(states["word"][is_border].tolist(), (stops[is_border] + 1).tolist(), strict=True):
        if word != NONE:
            words.append(Spoken(listing.words[word], slice(start, stop)))
        start = stop
    ending = listing.endings[graph.states["end"][found.states[-1]]]
    slots = {name: value for spoken in words for name, value in spoken.word.slots.items()} | ending.slots
    kept = [spoken for spoken in words if spoken.word.text]
    return Parse(ending.label, slots, kept, ending.is_open or kept[-1].word.is_number, [word for word, _ in words])
