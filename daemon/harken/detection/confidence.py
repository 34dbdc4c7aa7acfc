"""One scale for every command: how rarely the whole model would give so good a match by chance.

Evidence is log(ALARMS_PER_HOUR / expected false alarms an hour). It is 0, and confidence 0.5, at the default threshold.
"""

import math

import numpy as np

from harken.model.compiled import Reference

ALARMS_PER_HOUR = 0.25
_SPEECH_SHARE = 0.03  # chance matches in an hour of a home, as a part of those in an hour of the shipped negatives
_ALONE_SHARE = 0.3  # of chance matches, the part that has a pause on both sides
_SOFTNESS = 2.0


def calibrate(references: list[tuple[Reference, bool]]) -> tuple[float, float]:
    """From each reference, and whether it must stand alone: the verifier score that they together pass by chance
    ALARMS_PER_HOUR times an hour, and the step in score that makes one unit of evidence."""
    if not references:
        return 0.0, 1.0
    chance, spread = np.array([(reference.chance, reference.spread) for reference, _ in references]).T
    shares = np.array([_ALONE_SHARE if alone else 1 for _, alone in references]) * _SPEECH_SHARE / ALARMS_PER_HOUR
    unit = float(spread.mean())  # one command's own is too noisy an estimate
    return unit * float(np.logaddexp.reduce(chance / unit + np.log(shares))), unit


def confidence(evidence: float) -> float:
    return 0.5 + 0.5 * math.tanh(evidence / _SOFTNESS / 2)


def combined(sensitivity: float, overall: float) -> float:
    """A class's own sensitivity and the overall one as one: their odds multiply."""
    return 1 - confidence(least_evidence(sensitivity, overall))


def least_evidence(sensitivity: float, overall: float) -> float:
    """What a command needs in order to fire. The odds of its own sensitivity and of the overall one multiply."""
    if min(sensitivity, overall) == 0:
        return math.inf
    if max(sensitivity, overall) == 1:
        return -math.inf
    return -_SOFTNESS * sum(math.log(s / (1 - s)) for s in (sensitivity, overall))
