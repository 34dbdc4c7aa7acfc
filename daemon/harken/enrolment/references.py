"""One reference: its template, the threshold on its DTW distance, its verifier and that verifier's calibration."""

from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.classifiers.radii import Radii, radii
from harken.enrolment.copies import copies
from harken.enrolment.templates import average, lined_up
from harken.enrolment.trimming import Spoken
from harken.features import Features
from harken.model.compiled import Array, Reference

HARD_NEGATIVES = 400
_EXAMPLES = 39  # takes and their copies, however many takes there are
_RIDGE = 1.0  # for each template frame
_FREE = 100.0  # makes the bias all but free of that penalty
_TAIL = slice(5, 100)  # ranks of the negatives; the very closest may be the command itself, said by chance
_LEAST = 0.42  # the verifier aims at 1 for the command and 0 for the rest
_TYPICAL_NEGATIVES = slice(50, None, 50)
_CONFUSABLE = 0.33
_BELOW_WRONG = 0.06  # how far a clip that the user called wrong stays below firing


class Examples(NamedTuple):
    template: Floats
    members: Floats  # (takes, copies of each, template frames, dimensions); the first copy is the take itself
    clips: list[list[Floats]]  # the same copies, not lined up


class Negatives(NamedTuple):
    """Each is (matches, template frames, dimensions)."""

    shipped: Floats  # the closest first
    shipped_hours: float
    rivals: Floats  # other commands
    background: Floats  # the user's room
    wrong: Floats  # clips that the user called wrong
    wrong_copies: Floats


def examples(takes: list[Spoken], features: Features) -> Examples:
    """Average the takes and their copies."""
    takes = takes[:: -(-len(takes) // _EXAMPLES)]
    rng, template = np.random.default_rng(0), average(takes)
    clips = [[take.frames, *copies(take, max(1, _EXAMPLES // len(takes) - 1), features, rng)] for take in takes]
    for _ in range(2):
        members = np.stack([lined_up(template, of_take) for of_take in clips])
        template = members.mean(axis=(0, 1))
    return Examples(template, members, clips)


def embedding(own: Examples, negatives: Negatives) -> Radii:
    """The first test. Each take's copies are measured against the reference that the other takes would make."""
    by_take = own.members.mean(axis=1)
    without = (by_take.sum(axis=0) - by_take) / (len(by_take) - 1) if len(by_take) > 1 else by_take
    members = 1 - np.einsum("tcjd,tjd->tc", own.members, without).ravel() / len(own.template)
    # The few negatives that come closest of all are the verifier's job; a threshold that kept them out would also
    # keep out the command in noise.
    rivals = np.sort(_distances(own.template, negatives.rivals))[4::9]
    return radii(members, np.concatenate([rivals, _distances(own.template, negatives.shipped[_TYPICAL_NEGATIVES])]))


def _distances(template: Floats, matches: Floats) -> Floats:
    return np.asarray(1 - np.einsum("mjd,jd->m", matches, template) / len(template))


def reference(own: Examples, negatives: Negatives, threshold: float) -> Reference:
    """The verifier is a ridge regression, solved in the dual. That also gives, exactly, each negative's score from a
    verifier that had not seen it, which is what the calibration needs."""
    length, size = len(own.template), own.template.size
    members = own.members.reshape(-1, size)
    unwanted = negatives.shipped, negatives.rivals, negatives.background, negatives.wrong, negatives.wrong_copies
    x = np.concatenate([*(matches.reshape(-1, size) for matches in unwanted), members])
    y = (np.arange(len(x)) >= len(x) - len(members)).astype(np.float64)
    inverse = np.linalg.inv((x @ x.T).astype(np.float64) / length + _FREE + _RIDGE * np.eye(len(x)))
    dual = inverse @ y
    weights, bias = dual.astype(np.float32) @ x / np.float32(length), _FREE * float(dual.sum())

    unseen = np.sort((y - dual / inverse.diagonal())[: len(negatives.shipped)])[::-1]
    rates = np.arange(1, len(unseen) + 1) / negatives.shipped_hours
    spread, chance = np.polyfit(-np.log(rates[_TAIL]), unseen[_TAIL], 1)

    refused = np.concatenate([negatives.wrong, negatives.background]).reshape(-1, size) @ weights + bias
    takes = own.members[:, 0].reshape(-1, size) @ weights + bias
    least = max(_LEAST, min(float(refused.max(initial=0)) + _BELOW_WRONG, float(takes.min()) - _BELOW_WRONG))
    arrays = Array.of(own.template), Array.of(weights.reshape(own.template.shape))
    return Reference(arrays[0], threshold, arrays[1], bias, float(chance), max(float(spread), 0.01), least)


def confuses(made: Reference, rival: Floats) -> bool:
    """Whether another command's takes and copies score as this one might, although the verifier has seen them."""
    return len(rival) > 0 and bool(
        np.median(np.einsum("mjd,jd->m", rival, made.weights.unpack())) + made.bias > _CONFUSABLE
    )
