"""How each word is said: by espeak-ng's rules, by the user's respelling, or by takes."""

import re
import unicodedata
from collections.abc import Collection, Mapping

from harken.recognisers.sentences import numbers
from harken.recognisers.sentences.phonemes import PHONEMES, folded, pronounce

Way = tuple[str, ...]  # its phonemes

_VOICES = {"en": "en-us", "fr": "fr-fr"}  # espeak-ng's own "en" is British, and the speller learnt from American
_OTHER_VOICES = {"en-us": ["en-gb"], "en-gb": ["en-us"], "es": ["es-419"]}  # accents that are heard as well
# Alone, "a" is a letter. Between other words it is weak, and French words gain or lose their last consonant.
_SETTINGS = ("ba {} ba", "ba {} aba")
_SIGNS = "%°&+€$£=@#"


def voice(language: str) -> str:
    code = language.lower().replace("_", "-")
    return _VOICES.get(code, code)


def key(word: str) -> str:
    """Respellings and takes serve a word in any case."""
    return word.lower()


def spellings(word: str, respellings: Mapping[str, list[str]], has_takes: bool) -> list[str]:
    """What espeak-ng is asked. A word in capitals may also be spelt out, as "US" is."""
    if key(word) in respellings or has_takes:
        return respellings.get(key(word), [])
    return [key(word), word] if word.isupper() and len(word) > 1 else [key(word)]


def written_out(spelling: str) -> Way | None:
    """The phonemes of a spelling in IPA, which stands between slashes."""
    return tuple(folded(spelling)) if re.fullmatch("/.*/", spelling) else None


def look_up(texts: Collection[str], language: str) -> dict[str, str]:
    """Entries for a grammar's `phonemes`. What espeak-ng cannot pronounce is left out."""
    asked = [text for text in texts if _is_readable(text, language)]
    found: dict[str, list[str]] = {text: [] for text in asked}
    for name in (voice(language), *_OTHER_VOICES.get(voice(language), ())):
        forms = ("{}", *_SETTINGS)
        spoken = pronounce([form.format(text) for text in ("", *asked) for form in forms], name)
        for number, text in enumerate(asked, 1):
            alone, *amid = spoken[number * len(forms) : (number + 1) * len(forms)]
            # espeak-ng may join a word to its neighbours, and then it cannot be cut out.
            ways = [alone, *(words[1:-1] for words in amid if len(words) == len(alone) + 2)]
            found[text] += [" ".join(phoneme for word in way for phoneme in word) for way in ways if alone]
    return {text: ", ".join(dict.fromkeys(ways)) for text, ways in found.items() if ways}


def ways_in(entry: str) -> list[Way]:
    """Those of an entry in a grammar's `phonemes`, or none if it is not valid."""
    ways = [tuple(way.split()) for way in entry.split(",")]
    return ways if all(way and set(way) <= set(PHONEMES) for way in ways) else []


def _is_readable(text: str, language: str) -> bool:
    """espeak-ng reads out the names of pictures, and of letters in a script that the language does not use."""
    if any(unicodedata.category(c) == "So" and c not in _SIGNS for c in text):
        return False
    return _scripts(numbers.spelt(3, language)[0]) != {"LATIN"} or _scripts(text) <= {"LATIN"}


def _scripts(text: str) -> set[str]:
    letters = (c for c in unicodedata.normalize("NFKC", text) if c.isalpha() and unicodedata.category(c) != "Lm")
    return {unicodedata.name(c, "?").split()[0] for c in letters}
