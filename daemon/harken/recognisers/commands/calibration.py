"""From verifiers' scores to evidence. It is done on loading, since it depends on all the commands together."""

import math
from typing import NamedTuple

from harken.arrays import Floats
from harken.detection.evidence import Tail, bar
from harken.model.catalogue import Catalogue
from harken.recognisers.commands import tuning
from harken.recognisers.commands.compiled import CompiledCommands
from harken.recognisers.commands.profile import Profile


class Calibrated(NamedTuple):
    """A reference, ready to listen for."""

    label: str
    way: int  # its number among the command's references
    template: Floats
    threshold: float  # on the DTW distance
    weights: Floats
    bias: float
    profile: Profile
    alone_score: float  # which chance seldom passes between pauses
    in_speech_score: float  # and anywhere
    least_score: float  # for a score with the allowance for its likeness
    unit: float  # the step in a score that is one of evidence
    linger_frames: int
    is_short: bool


def calibrate(compiled: CompiledCommands, catalogue: Catalogue, alarms_per_hour: float) -> list[Calibrated]:
    found = [(label, *each) for label, c in compiled.by_label.items() for each in enumerate(c.references)]
    tails = [Tail(r.chance, r.spread, _share(compiled.only_alone(catalogue, label))) for label, _, r in found]
    threshold, unit = bar(tails, alarms_per_hour)
    # The more commands there are, the likelier it is that a word which is none of them resembles one.
    crowding = min(max(len(compiled.by_label), tuning.FEW_COMMANDS), tuning.MANY_COMMANDS) / tuning.FEW_COMMANDS
    in_speech_gain, of_briefest, of_word = tuning.LIKENESS_EVIDENCES
    out = []
    for label, way, r in found:
        profile = r.profile.unpack()
        alone_gain = tuning.ALONE_EVIDENCE + of_word + (of_briefest - of_word) * profile.brevity
        alone, in_speech = (max(r.refused_score, threshold - unit * gain) for gain in (alone_gain, in_speech_gain))
        bars = alone, in_speech, r.least_score + tuning.CROWDING_SCORE * math.log(crowding)
        verifier = r.weights.unpack(), r.bias, profile, *bars, unit
        extent = r.linger_frames, compiled.by_label[label].is_short
        out.append(Calibrated(label, way, r.template.unpack(), r.threshold, *verifier, *extent))
    return out


def _share(only_alone: bool) -> float:
    """Of the chance matches in an hour of the negatives, the part that would fire in an hour of a home."""
    between_pauses = tuning.ALONE_SHARE * math.exp(tuning.ALONE_EVIDENCE)
    return tuning.HOME_SHARE * (between_pauses + (0 if only_alone else 1 - tuning.ALONE_SHARE))
