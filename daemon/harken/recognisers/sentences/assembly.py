"""Stage 2 of compiling: numbers for the words and the ends, and the network that says them."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from harken.arrays import Floats
from harken.features.outputs import SAID_DIMENSIONS
from harken.model.compiled import Array
from harken.recognisers.sentences import forms, lexicon, network, opposites, speller, tuning
from harken.recognisers.sentences.automata import Tight
from harken.recognisers.sentences.compiled import Ending, Listing, Said, Summary
from harken.recognisers.sentences.network import Chain, Unit
from harken.recognisers.sentences.phonemes import PHONEMES
from harken.recognisers.sentences.terms import End, Slot, Word
from harken.recognisers.sentences.wording import DECOY, Wording, with_decoys

Recorded = Mapping[str, Sequence[Floats]]  # by a word's key, its ways as (pieces, PLACES, dimensions)


def assemble(wording: Wording, recorded: Recorded, only: str | None = None) -> Listing:
    """With `only`, just that label's sentences, and no decoys."""
    words: dict[Word, int] = {}
    ends: dict[tuple[End, bool], int] = {}
    heard = wording.graph if only else with_decoys(wording)
    graph = _numbered(heard, words, ends, only)
    spoken = list(words) + wording.skip_words

    pieces = [np.zeros((0, speller.PLACES, SAID_DIMENSIONS), np.float32)]
    taken: dict[str, list[Chain]] = {key: [] for key in recorded}
    for key, way in ((key, way) for key, ways in recorded.items() for way in ways):
        first = sum(map(len, pieces))
        taken[key].append(tuple(Unit(speller.ANY_NEIGHBOUR, first + n) for n in range(len(way))))
        pieces.append(way)
    chains: dict[tuple[str, str], list[Chain]] = {}
    for (text, language), ways in forms.listened_for(wording.ways, heard).items():
        accent = speller.accent(lexicon.voice(language))
        spelt = [tuple(Unit(PHONEMES.index(phoneme), accent) for phoneme in way) for way in ways]
        chains[text, language] = spelt + taken.get(lexicon.key(text), [])

    skip_words = range(len(words), len(spoken))
    made = network.build(graph, lambda n: chains[spoken[n][:2]], skip_words, np.concatenate(pieces))
    said = [_said(word, chains[word[:2]][0], number in skip_words) for number, word in enumerate(spoken)]
    endings = [
        Ending(end.label, slot_values(end.slots), _hash([end.label, *map(repr, end.slots)]), is_open)
        for end, is_open in ends
    ]
    return Listing(
        Array.of(made.vectors), Array.of(made.states), Array.of(made.first_edges), Array.of(made.edges), said, endings
    )


def summaries(wording: Wording, listing: Listing) -> dict[str, Summary]:
    """Counted along the graph, from its start."""
    graph, units = wording.graph, {word.text: word.units for word in listing.words}
    paths, longest = [0.0] * (len(graph.arcs) - 1) + [1.0], [0] * len(graph.arcs)
    found: dict[str, Summary] = {}
    for node in reversed(range(len(graph.arcs))):
        for word, target in graph.arcs[node]:
            paths[target] += paths[node]
            longest[target] = max(longest[target], longest[node] + units[word.text])
        if end := graph.ends[node]:
            summary = found.setdefault(end.label, Summary(0, True))
            summary.count += paths[node]
            summary.are_short &= longest[node] <= tuning.SHORT_PHONEMES
    return dict(sorted(found.items()))


def _numbered(
    graph: Tight[Word, End], words: dict[Word, int], ends: dict[tuple[End, bool], int], only: str | None
) -> Tight[int, int]:
    """Each end is numbered with whether it is open."""
    numbered: Tight[int, int] = Tight()
    labels: list[set[str]] = []  # that each node leads to
    with_slots: list[set[str]] = []  # and those to which it leads through a slot
    for arcs, end in zip(graph.arcs, graph.ends, strict=True):
        useful = [arc for arc in arcs if only is None or only in labels[arc[1]]]
        labels.append({end.label} if end else set())
        labels[-1].update(*(labels[target] for _, target in arcs))
        real = (arc for arc in arcs if DECOY not in arc[0].slots)
        with_slots.append(set().union(*((labels if word.slots else with_slots)[target] for word, target in real)))
        numbered.arcs.append([(words.setdefault(word, len(words)), target) for word, target in useful])
        key = (end, end.label in with_slots[-1]) if end and only in (None, end.label) else None
        numbered.ends.append(ends.setdefault(key, len(ends)) if key else None)
    return numbered


def _said(word: Word, chain: Chain, is_skipped: bool) -> Said:
    if is_skipped:
        return Said("")
    meaning = _hash(map(repr, word.slots))
    is_number = any(slot.is_range for slot in word.slots)
    roles = is_number, DECOY in word.slots, word.leads_value, bool(opposites.of(*word[:2], fills_slot=False))
    return Said(word.text, slot_values(word.slots), meaning, _hash([repr(chain)]), len(chain), *roles)


def slot_values(slots: Sequence[Slot]) -> dict[str, Any]:
    return {slot.name: json.loads(slot.json) for slot in slots}


def _hash(parts: Iterable[str]) -> int:
    """A sum, so that a sentence's is the sum of its words', in any order."""
    return (sum(zlib.crc32(part.encode()) for part in parts) + 2**31) % 2**32 - 2**31
