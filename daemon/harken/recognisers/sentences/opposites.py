"""Words that sound alike and mean something else entirely.

Where the sentences have one and not the other, the other is listened for too, so that it can be refused. A long
sentence would hardly notice the one consonant between "on" and "off".
"""

import functools
import re

from harken.recognisers.sentences import numbers

_PAIRS = {
    "en": "on/off lock/unlock arm/disarm mute/unmute enable/disable increase/decrease activate/deactivate "
    "connect/disconnect bedroom/bathroom",
    "de": "an/aus ein/aus auf/ab einschalten/ausschalten anschalten/ausschalten anmachen/ausmachen "
    "aktiviere/deaktiviere zwei/drei",
    "nl": "aan/uit aanzetten/uitzetten inschakelen/uitschakelen vergrendel/ontgrendel verhoog/verlaag",
    "fr": "active/désactive activer/désactiver verrouille/déverrouille verrouiller/déverrouiller",
    "it": "attiva/disattiva blocca/sblocca",
    "es": "activa/desactiva activar/desactivar bloquea/desbloquea sesenta/setenta",
}


@functools.cache
def _table(language: str) -> dict[str, list[str]]:
    pairs = [pair.split("/") for pair in _PAIRS.get(re.split("[-_]", language.lower())[0], "").split()]
    pairs += [[numbers.spelt(n, language)[0] for n in (10 + digit, 10 * digit)] for digit in range(3, 10)]
    table: dict[str, list[str]] = {}
    for one, other in (pair for pair in pairs if all(map(str.isalpha, pair))):
        table.setdefault(one, []).append(other)
        table.setdefault(other, []).append(one)
    return table


@functools.cache
def _digits(language: str) -> dict[str, list[str]]:
    """A drawn-out "seven" passes for "seventy"."""
    spelt = ([numbers.spelt(n, language)[0] for n in (digit, 10 + digit, 10 * digit)] for digit in range(3, 10))
    return {number: [digit] for digit, *larger in spelt for number in larger if digit.isalpha()}


def of(word: str, language: str, *, fills_slot: bool = True) -> list[str]:
    digits = _digits(language) if fills_slot else {}
    return _table(language).get(word.lower(), []) + digits.get(word.lower(), [])
