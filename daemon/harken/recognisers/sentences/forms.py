"""The forms that words take in running speech and in a foreign accent, which espeak-ng does not give."""

import re
from collections import defaultdict
from collections.abc import Mapping

from harken.recognisers.sentences.automata import Tight
from harken.recognisers.sentences.lexicon import Way, voice
from harken.recognisers.sentences.terms import End, Word

Ways = Mapping[tuple[str, str], list[Way]]  # by a word's text and language

# What running speech drops, as it does a last consonant or the second t of "twenty"; and the hard g of the Netherlands.
# They combine.
_ALSO = {
    "en": [(" [td]$", ""), ("n t (?=[iɚə])", "n ")],
    "de": [(" t$", "")],
    "nl": [(" t$|(?<=ə) n$", ""), ("ɡ", "x")],
}
# Of "can", "and", "of", "some" and "have" without stress.
_WEAK = {"en": {"k æ n": "k ə n", "æ n d": "ə n", "ʌ v": "ə v", "s ʌ m": "s ə m", "h æ v": "ə v"}}
_FOREIGN = {"en": {"ɹ": "r", "θ": "t", "ð": "d"}}  # sounds that most languages lack, and what their speakers say


def listened_for(ways: Ways, graph: Tight[Word, End]) -> Ways:
    """Each word's own ways, and then its other forms.

    It does not get one that is the own way of a word which can stand in its place: "winter" must not become "winner".
    """
    owned: dict[tuple[str, str], list[set[Way]]] = defaultdict(list)  # in each place where the word can stand
    for choice in {frozenset(word[:2] for word, _ in arcs) for arcs in graph.arcs}:
        own = {way for word in choice for way in ways[word]}
        for word in choice:
            owned[word].append(own)
    # A longer sentence carries a foreign sound, and more forms of its words would only blur its slots.
    lone = {word[:2] for word, target in graph.arcs[-1] if graph.ends[target]}
    found = {}
    for word, own_ways in ways.items():
        heard = in_running_speech(own_ways, word[1])
        heard = with_an_accent(heard, word[1]) if word in lone else heard
        found[word] = [way for way in heard if way in own_ways or not any(way in own for own in owned[word])]
    return found


def in_running_speech(ways: list[Way], language: str) -> list[Way]:
    family = _family(language)
    weak = [tuple(form.split()) for way in ways if (form := _WEAK.get(family, {}).get(" ".join(way)))]
    for pattern, other in _ALSO.get(family, ()):
        forms = (tuple(re.sub(pattern, other, " ".join(way)).split()) for way in ways if len(way) > 2)
        ways = list(dict.fromkeys([*ways, *forms]))
    return list(dict.fromkeys([*ways, *weak]))


def with_an_accent(ways: list[Way], language: str) -> list[Way]:
    """With the form of someone who has another mother tongue."""
    others = _FOREIGN.get(_family(language), {})
    return list(dict.fromkeys([*ways, *(tuple(others.get(phoneme, phoneme) for phoneme in way) for way in ways[:1])]))


def _family(language: str) -> str:
    return voice(language).split("-")[0]
