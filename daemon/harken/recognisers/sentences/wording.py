"""Stage 1 of compiling: every sentence of a catalogue as one small graph of words, and how each word is spelt out."""

from typing import NamedTuple

from harken.errors import HarkenError
from harken.model.catalogue import Catalogue
from harken.model.history import copied
from harken.recognisers.sentences import lexicon, opposites
from harken.recognisers.sentences.automata import Tight, tightened
from harken.recognisers.sentences.expansion import expand
from harken.recognisers.sentences.lexicon import Way
from harken.recognisers.sentences.paths import Expanded
from harken.recognisers.sentences.terms import End, GrammarError, Place, Slot, Word

Spelt = dict[tuple[str, str], list[Way]]  # by text and language; none for a word that only takes give
DECOY = Slot("", "null")


class Wording(NamedTuple):
    graph: Tight[Word, End]
    skip_words: list[Word]
    ways: Spelt


def recorded_words(catalogue: Catalogue) -> dict[str, str]:
    """From the key of each word that takes give to its label."""
    return {lexicon.key(label): label for label in catalogue.of_kind("word")}


def expanded(catalogue: Catalogue) -> Expanded:
    """Its places include the opposites of the words that espeak-ng says."""
    given = {*recorded_words(catalogue), *catalogue.respellings}
    words = expand(catalogue.grammars, given)
    for word in [word for word in words.places if lexicon.key(word[0]) not in given]:
        for other in opposites.of(*word):
            words.places.setdefault((other, word[1]), words.places[word])
            words.users.setdefault((other, word[1]), words.users[word])
    return words


def pronounce_all(catalogue: Catalogue, words: Expanded) -> Spelt:
    """Leave in each grammar's `phonemes` just what it needs. espeak-ng is run only for what is missing."""
    recorded = recorded_words(catalogue)
    spellings = {
        (text, language): lexicon.spellings(text, catalogue.respellings, lexicon.key(text) in recorded)
        for text, language in words.places
    }
    held: dict[str, dict[str, str]] = {grammar.language: {} for grammar in catalogue.grammars.values()}
    for _, grammar in sorted(catalogue.grammars.items()):
        held[grammar.language] |= {text: entry for text, entry in grammar.phonemes.items() if lexicon.ways_in(entry)}
    for language, known in held.items():
        wanted = {text: word for word, texts in spellings.items() if word[1] == language for text in texts}
        if missing := [text for text in wanted if text not in known and lexicon.written_out(text) is None]:
            try:
                known |= lexicon.look_up(missing, language)
            except HarkenError as error:
                if error.reason == "no_espeak":
                    raise
                place = Place(words.users[wanted[missing[0]]], language)
                raise GrammarError(place, f"{error}; or give each word by takes, such as “{missing[0]}”") from None
    for grammar in catalogue.grammars.values():
        grammar.phonemes = {}
    ways: Spelt = {}
    for word, texts in spellings.items():
        found, known = [], held[word[1]]
        for text in texts:
            if text in known:
                catalogue.grammars[words.users[word]].phonemes[text] = known[text]
                found += lexicon.ways_in(known[text])
            elif way := lexicon.written_out(text):
                found.append(way)
            else:
                remedy = "write it as it is said, use `harken respell`, or give it by takes with `harken record --word`"
                raise GrammarError(words.places[word], f"“{text}” cannot be pronounced in {word[1]}: {remedy}")
        ways[word] = list(dict.fromkeys(found))
    return ways


def check(catalogue: Catalogue) -> None:
    """Store the phonemes that are missing. Raises GrammarError for any fault, such as one sentence in two intents."""
    words = expanded(catalogue)
    ways = pronounce_all(catalogue, words)
    tightened(words.graph, _only_label, lambda w: next(iter(ways[w.text, w.language]), lexicon.key(w.text)))


def wording(catalogue: Catalogue) -> Wording:
    """Of a catalogue that has been checked."""
    words = expanded(catalogue)
    return Wording(tightened(words.graph, _first), words.skip_words, pronounce_all(copied(catalogue), words))


def with_decoys(wording: Wording) -> Tight[Word, End]:
    """Beside each word runs its opposite, where no sentence has that."""
    graph: Tight[Word, End] = Tight([], wording.graph.ends)
    for arcs in wording.graph.arcs:
        said = {way for word, _ in arcs for way in wording.ways[word.text, word.language]}
        decoys = (
            (Word(other, word.language, (DECOY,)), target)
            for word, target in arcs
            for other in opposites.of(word.text, word.language, fills_slot=bool(word.slots))
            if (ways := wording.ways.get((other, word.language))) and said.isdisjoint(ways)
        )
        graph.arcs.append(arcs + list(dict.fromkeys(decoys)))
    return graph


def _first(ends: list[End], _: list[Word]) -> End:
    return ends[0]._replace(place=Place("", ""))  # so that the endings of different templates are shared


def _only_label(ends: list[End], sentence: list[Word]) -> End:
    if other := next((end for end in ends if end.label != ends[0].label), None):
        said = " ".join(word.text for word in sentence)
        first = f"“{ends[0].label}” (“{ends[0].place.template[:60]}” in {ends[0].place.source})"
        raise GrammarError(other.place, f"“{said}” would be both “{other.label}” and {first}: reword one")
    return ends[0]
