"""What can speak against a match that is stronger than chance."""

from collections import defaultdict

import numpy as np

from harken.arrays import Floats
from harken.features.outputs import Cue
from harken.recognisers.sentences import tuning
from harken.recognisers.sentences.compiled import Listing, Said
from harken.recognisers.sentences.parsing import Parse
from harken.recognisers.sentences.search import Found
from harken.recognisers.sentences.verifier import Verdict


def shared_endings(listing: Listing) -> set[str]:
    """The words that end several values of one slot, and so name none, as "room" does in "living room"."""
    values: dict[tuple[str, str], set[str]] = defaultdict(set)
    for word in listing.words:
        for name, value in word.slots.items():
            values[word.text, name].add(repr(value))
    return {text for (text, _), found in values.items() if len(found) > 1}


def _allowance(word: Said, shared: set[str]) -> float:
    """A word that names a value matters most, and a small one is often slurred."""
    if word.slots:
        return -tuning.SLOT_DOUBT * (word.is_number or word.text not in shared)
    if word.units <= tuning.SMALL_PHONEMES:
        return tuning.SMALL_WORD_TRUST
    return -tuning.SLOT_DOUBT * word.leads_value


def sound(verdict: Verdict, parsed: Parse, shared: set[str]) -> float:
    """Its evidence that no word is another."""
    allowances = [_allowance(word, shared) for word in parsed.all_words]
    trust = tuning.TRUST_BY_STRENGTH * verdict.anywhere / parsed.phonemes
    return trust - float(np.logaddexp.reduce(-verdict.soundness - allowances)) - tuning.LEAST_SOUNDNESS


def unlike_speech(cues: Floats) -> float:
    """The strength that it loses if it may be a bark or a tune.

    The verifier trusts these cues too little, because it meets only the noises that the encoder was trained on.
    """
    faint = tuning.SPEECH_PEAK_LOGIT - cues[:, int(Cue.SPEECH)].max()
    blurred = tuning.SPEECH_CLARITY - cues[:, int(Cue.CLARITY)].mean()
    return float(tuning.FAINT_COST * max(faint, 0) + tuning.BLURRED_COST * max(blurred, 0))


def far_away(level: float) -> float:
    """The strength that it loses at so many dBFS. In a still home, chance matches are mostly the faintest noises."""
    return float(np.interp(level, tuning.FAR_DBFS, tuning.FAR_COSTS))


def unrivalled(found: Found, parsed: Parse) -> float:
    """Its evidence against other readings. Doubt between them makes a near miss, and never less."""
    # A small last word is easily made of the end of an unfinished sentence: "lights to", and "lights to two".
    ends_faintly = len(parsed.words) > 1 and parsed.words[-1].word.units <= tuning.FAINT_PHONEMES and parsed.is_open
    most_overrun = tuning.MOST_FAINT_OVERRUN if ends_faintly else tuning.MOST_OVERRUN
    doubt = min(
        (found.margin - tuning.LEAST_MARGIN) / tuning.MARGIN_UNIT,
        tuning.SURE_EVIDENCE * (1 - found.overrun / most_overrun),
    )
    return max(doubt, tuning.DOUBTFUL_EVIDENCE)
