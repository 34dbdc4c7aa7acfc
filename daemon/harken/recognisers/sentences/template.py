"""One template's text: its spelling is made uniform, its brackets are checked, and hassil parses it."""

import functools
import re
import unicodedata

import hassil
from hassil.parser import ParseError

from harken.recognisers.sentences import limits

JOINER = "\N{WORD JOINER}"  # stands for the space in a phrase that is given as a whole
_APOSTROPHES = str.maketrans("’‘`´ʼ", "'''''")


def tidy(text: str) -> str:
    """One spelling for the apostrophes, accents and spaces that keyboards and editors give."""
    visible = "".join(c for c in text.translate(_APOSTROPHES) if c not in f"\u200b\ufeff\xad{JOINER}")
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", visible))


@functools.lru_cache(20_000)
def parsed(template: str) -> hassil.Expression:
    """Raises ValueError with the problem."""
    if len(template) > limits.LONGEST_TEMPLATE:
        raise ValueError(f"there are more than {limits.LONGEST_TEMPLATE:,} characters: make a list of its choices")
    opened = []
    for bracket in re.findall(r"[][(){}<>]", re.sub(r"\\.", "", template)):
        if bracket in "([{<":
            opened.append(")]}>"["([{<".index(bracket)])
        elif not opened or opened.pop() != bracket:
            raise ValueError(f"a {bracket} closes nothing: pair the brackets")
        if len(opened) > limits.DEEPEST_NESTING:
            raise ValueError(f"brackets are nested more than {limits.DEEPEST_NESTING} deep: simplify it")
    if opened:
        raise ValueError(f"a {opened[-1]} is missing: pair the brackets")
    try:
        return hassil.parse_sentence(tidy(template)).expression
    except (ParseError, AssertionError):
        raise ValueError("something is empty, or | and ; share one pair of brackets: mend that") from None
