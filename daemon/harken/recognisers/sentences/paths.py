"""Adds pieces of text to the graph of words, within the limits.

A template can build a word from pieces, as "light[s]" and "l'{room}" do. So each open path carries the start of its
word until a space comes, and with it the slots that this word completes.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hassil.util import CJK

from harken.recognisers.sentences import limits
from harken.recognisers.sentences.automata import Loose, too_large
from harken.recognisers.sentences.template import JOINER
from harken.recognisers.sentences.terms import End, GrammarError, Place, Slot, Word

_PUNCTUATION = '.,;:!?¿¡…"“”„«»‹›()*_—–。，、？！؟'
_NO_SPACES = re.compile(f"[{CJK}]$")


class Expanded(NamedTuple):
    graph: Loose[Word, End]
    skip_words: list[Word]
    places: dict[tuple[str, str], Place]  # where each text first stands, in each language
    users: dict[tuple[str, str], str]  # and the first grammar that needs it


Paths = dict[tuple[str, tuple[Slot, ...]], int]  # from an unfinished word and its slots to the node before it


class PathBuilder:
    # Of the text that is being added:
    source: str
    language: str
    place: Place
    is_in_value = False  # of a slot

    def __init__(self, phrases: list[str]) -> None:
        self.result = Expanded(Loose(), [], {}, {})
        self._graph, self._work = self.result.graph, 0
        either = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
        self._phrases = re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.IGNORECASE) if phrases else None
        self._pieces: dict[tuple[str, str], Place] = {}  # a word is finished only after its template has been left
        self._depths = {0: 0}  # the most words that lead to each node

    def text(self, text: str, paths: Paths) -> Paths:
        if self._phrases:
            text = self._phrases.sub(lambda found: found[0].replace(" ", JOINER), text)
        for number, piece in enumerate(text.split(" ")):
            if number:
                paths = self.space(paths)
            if piece:
                self._pieces.setdefault((self.source, piece.strip(_PUNCTUATION)), self.place)
                if any(_NO_SPACES.search(start) for start, _ in paths):
                    paths = self.space(paths)
                paths = {(start + piece, slots): node for (start, slots), node in paths.items()}
        return paths

    @staticmethod
    def filled(paths: Paths, slot: Slot) -> Paths:
        return {(start, (*slots, slot)): node for (start, slots), node in paths.items()}

    def space(self, paths: Paths) -> Paths:
        """Finish each open word."""
        self.spend(len(paths))
        after, wordless = None, []
        for (text, slots), node in paths.items():
            if word := self.word(text, slots):
                after = after or self.node()
                self._graph.arcs[node].append((word, after))
                self._lead(node, after, 1)
            else:
                wordless.append({("", slots): node})
        return self.either([{("", ()): after}, *wordless] if after else wordless)

    def word(self, text: str, slots: tuple[Slot, ...]) -> Word | None:
        if not (text := text.replace(JOINER, " ").strip(_PUNCTUATION)).strip("-'/"):
            return None
        if (key := (text, self.language)) not in self.result.places:
            self.result.places[key] = self._pieces.get((self.source, text), self.place)
            self.result.users[key] = self.source
            if len(text) > limits.LONGEST_WORD or len(self.result.places) > limits.MOST_WORDS:
                limit = f"{limits.MOST_WORDS:,} different words, of at most {limits.LONGEST_WORD} letters"
                raise self.error(f"“{text[:20]}” passes a limit: a model holds {limit}", "over_limit")
        return Word(text, self.language, slots, self.is_in_value and not slots)

    def either(self, choices: Iterable[Paths]) -> Paths:
        paths: Paths = {}
        joins = set()
        for choice in choices:
            for key, node in choice.items():
                if (known := paths.setdefault(key, node)) == node:
                    continue
                if known not in joins:
                    paths[key] = self.node()
                    joins.add(paths[key])
                    self._jump(known, paths[key])
                self._jump(node, paths[key])
        return paths

    def node(self) -> int:
        self._depths[node := self._graph.new_node()] = 0
        return node

    def _jump(self, node: int, target: int) -> None:
        self._graph.jumps[node].append(target)
        self._lead(node, target, 0)

    def _lead(self, node: int, target: int, words: int) -> None:
        self._depths[target] = max(self._depths[target], self._depths[node] + words)
        if self._depths[target] > limits.LONGEST_SENTENCE:
            raise self.error(f"a sentence has more than {limits.LONGEST_SENTENCE} words: shorten it", "over_limit")

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > 4 * limits.MOST_ARCS or work > limits.MOST_WORDS:
            raise self.error(str(too_large()), "over_limit")

    def error(self, problem: str, reason: str = "bad_sentences") -> GrammarError:
        return GrammarError(self.place, problem, reason)
