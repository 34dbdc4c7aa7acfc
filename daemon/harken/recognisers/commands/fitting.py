"""Stage 4: one reference's threshold on its DTW distance, its verifier, and how often chance passes that verifier."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.classifiers.radii import Radii, radii
from harken.model.compiled import Array
from harken.recognisers.commands import tuning
from harken.recognisers.commands.background import Found
from harken.recognisers.commands.compiled import BackgroundStretch, Reference, StoredProfile
from harken.recognisers.commands.examples import Examples
from harken.recognisers.commands.matches import products
from harken.recognisers.commands.mining import Negatives

_DIMENSIONS_AT_ONCE = 16  # of every match, in the regression; a copy of them all would take 100 MB for a long command


def _distance_radii(own: Examples, negatives: Negatives) -> Radii:
    """The first test, by the rule of Queiroz and Yoshimura."""
    # The few negatives that come closest of all are the verifier's job; a threshold that kept them out would also
    # keep out the command in noise. So of each rival's copies, one in the middle counts.
    rivals = np.sort(_distances(own.template, negatives.of_rivals()))[tuning.SAMPLE_COPIES // 2 :: tuning.SAMPLE_COPIES]
    typical = _distances(own.template, negatives.shipped[tuning.TYPICAL_RANKS])
    return radii(own.member_distances, np.concatenate([rivals, typical]))


def _distances(template: Floats, matches: Floats) -> Floats:
    return np.asarray(1 - products(template, matches) / len(template))


def _telling(own: Examples, negatives: Negatives) -> Floats:
    """Beside "kitchen lights on" and "bedroom lights on" there are other rooms, and the first word tells them apart.

    For each frame, how far the rivals that share words with the command fall short there.
    """
    profile, said = own.profile, own.profile.outline.shape[1]
    near, far = own.member_distances.mean(), _distances(own.template, negatives.shipped).mean()
    shortfalls, shares = np.zeros_like(profile.usual), [0.0]
    for found in filter(len, negatives.rivals.values()):
        closeness = (far - _distances(own.template, found).mean()) / max(far - near, 0.01)
        shares.append(float(np.interp(closeness, tuning.RIVAL_CLOSENESSES, (0, 1))))
        cosines = (found[..., :said].mean(axis=0) * profile.outline).sum(axis=1)
        shortfalls += shares[-1] * np.maximum(profile.usual - cosines, 0)
    return shortfalls * np.float32(max(shares) * profile.long / max(shortfalls.max(), 1e-6))


class Verifier(NamedTuple):
    weights: Floats
    bias: float
    unseen: Floats  # each shipped negative's score from a verifier that had not seen it
    held_out: Floats  # each member's, from one that had not seen its take

    def scores(self, lined_up: Floats) -> Floats:
        return products(self.weights, lined_up) + self.bias


class Fitted(NamedTuple):
    reference: Reference
    radii: Radii
    held_out: Floats
    in_background: list[BackgroundStretch]


def fit(own: Examples, negatives: Negatives) -> Fitted:
    """Fit again each time that the verifier so far has helped to mine more of what the user refused."""
    clips, room = negatives.wrong, Found(negatives.shipped[:0], 0.0, [])
    wrong = [clips.hardest(own.template, tuning.HARDEST_WRONG_MATCHES)]
    verifier = _verifier(own, negatives, wrong, room)
    if not clips.are_few:
        wrong.append(clips.hardest(verifier.weights, tuning.HARDEST_WRONG_MATCHES // 2))
        verifier = _verifier(own, negatives, wrong, room)
    if negatives.background:
        room = negatives.background.sift(own, verifier.scores)
        verifier = _verifier(own, negatives, wrong, room)
    if not clips.are_few:
        wrong.append(clips.hardest(verifier.weights, 1))  # even a clip that no round took in stays below firing

    rates = np.arange(1, len(verifier.unseen) + 1) / negatives.shipped_hours
    tail = np.sort(verifier.unseen)[::-1][tuning.TAIL_RANKS]
    spread, chance = np.polyfit(-np.log(rates[tuning.TAIL_RANKS]), tail, 1)

    above_refused = max(
        *(float(verifier.scores(some).max(initial=0)) + tuning.ABOVE_WRONG_SCORE for some in wrong),
        float(verifier.scores(room.lined_up).max(initial=0)) + tuning.ABOVE_BACKGROUND_SCORE,
    )
    weakest_take = float(verifier.scores(own.members[:, 0]).min())
    below_takes = weakest_take - tuning.BELOW_TAKES_SCORE
    highest_bar = below_takes if len(wrong[0]) else weakest_take - tuning.JUST_BELOW_TAKES_SCORE
    first_test = _distance_radii(own, negatives)
    telling = _telling(own, negatives)
    for_rivals = float(telling.max()) * max(tuning.RIVAL_LEAST_SCORE - own.least_score, 0)
    reference = Reference(
        template=Array.of(own.template),
        threshold=first_test.threshold + tuning.WIDER_DISTANCE,
        weights=Array.of(verifier.weights),
        bias=verifier.bias,
        chance=float(chance),
        spread=max(float(spread), 0.01),
        refused_score=min(above_refused, below_takes),
        least_score=min(own.least_score + for_rivals, highest_bar),
        profile=StoredProfile.of(own.profile._replace(telling=telling)),
    )
    return Fitted(reference, first_test, verifier.held_out, room.stretches)


def _verifier(own: Examples, negatives: Negatives, wrong: list[Floats], room: Found) -> Verifier:
    """It mixes a regression, which knows the hard negatives, with the plain distance, which is steadier."""
    members = own.members.reshape(-1, *own.template.shape)
    near, far = (float(products(own.template, matches).mean()) for matches in (members, negatives.shipped))
    gain, rest = tuning.DISTANCE_SHARE / max(near - far, 1e-3 * len(own.template)), 1 - tuning.DISTANCE_SHARE
    room_targets = (room.target_score - (products(own.template, room.lined_up) - far) * gain) / rest
    unwanted = [negatives.shipped, negatives.of_rivals(), *wrong, room.lined_up]
    weights, bias, unseen, held_out = _regression(own, members, unwanted, np.asarray(room_targets, np.float32))
    return Verifier(
        weights * np.float32(rest) + own.template * np.float32(gain),
        bias * rest - far * gain,
        unseen * rest + (products(own.template, negatives.shipped) - far) * gain,
        held_out * rest + ((1 - own.member_distances) * len(own.template) - far) * gain,
    )


@functools.lru_cache(maxsize=1)  # a reference is fitted up to three times in a row
def _emphasis(length: int) -> Floats:
    """A symmetric matrix that filters a match along its time, so that changes count for more than steady sounds.

    DTW can stretch any word over a steady sound, and a voice or a room shifts all its frames alike.
    """
    frames = np.eye(length, dtype=np.float32)
    steps = frames[tuning.CHANGE_FRAMES :] - frames[: -tuning.CHANGE_FRAMES]
    values, axes = np.linalg.eigh(tuning.STEADY_WEIGHT * frames + tuning.CHANGES_WEIGHT * steps.T @ steps)
    return np.asarray(axes * np.sqrt(values) @ axes.T, np.float32)


def _regression(own: Examples, members: Floats, unwanted: list[Floats], last_targets: Floats) -> Verifier:
    """Ridge regression, solved in the dual. That also gives exactly the score of each of `unwanted[0]` from a
    regression that had not seen it, which is what the calibration needs. All after `unwanted[1]` are what the user
    refused, and only `unwanted[-1]` has targets other than 0."""
    length, said = own.profile.outline.shape
    emphasis = _emphasis(length) * np.sqrt(own.weighting[0] / length, dtype=np.float32)
    count = sum(map(len, unwanted)) + len(members)

    def columns() -> Iterator[Floats]:
        for first in range(0, said, _DIMENSIONS_AT_ONCE):
            x = np.concatenate([some[..., first : first + _DIMENSIONS_AT_ONCE] for some in (*unwanted, members)])
            yield (emphasis @ x).reshape(count, -1)

    y = np.arange(count) >= count - len(members)
    ridges = np.where(y, tuning.MEMBER_RIDGE, tuning.REFUSED_RIDGE)
    ridges[: len(unwanted[0]) + len(unwanted[1])] = tuning.NEGATIVE_RIDGE
    gram = np.diag(ridges) + tuning.BIAS_FREEDOM
    for x in columns():
        gram += x @ x.T
    inverse = np.linalg.inv(gram)
    targets, unit = y.astype(np.float64), 1.0
    for _ in range(2):  # the ridge keeps the members below 1, and scores are in units of what they do get
        targets[count - len(members) - len(last_targets) : count - len(members)] = last_targets * unit
        dual = inverse @ targets
        unit = max(float(np.mean(1 - tuning.MEMBER_RIDGE * dual[y])), 0.1)
    weights = np.zeros_like(own.template)
    weights[:, :said] = emphasis @ np.hstack([(dual.astype(np.float32) @ x).reshape(length, -1) for x in columns()])
    unseen = np.asarray((-dual / inverse.diagonal())[: len(unwanted[0])] / unit, np.float32)
    by_take = np.flatnonzero(y).reshape(own.members.shape[:2])
    held_out = np.concatenate([1 - np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows]) for rows in by_take]) / unit
    bias = tuning.BIAS_FREEDOM * float(dual.sum()) / unit
    return Verifier(weights / np.float32(unit), bias, unseen, held_out.astype(np.float32))
