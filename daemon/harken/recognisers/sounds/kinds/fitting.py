"""From clips of kinds to the arrays that the listener runs on."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from harken.arrays import Ints
from harken.errors import HarkenError
from harken.features import FRAME_RATE
from harken.features.sound_frames import loudest
from harken.model.compiled import Array, digest
from harken.progress import Report
from harken.recognisers.sounds.chance import tail_from
from harken.recognisers.sounds.clips import Clips
from harken.recognisers.sounds.kinds import listener, points, shipped, tuning
from harken.recognisers.sounds.kinds.compiled import Kind, Machines, Points, Svm
from harken.recognisers.sounds.kinds.machine import nearest, scores, train
from harken.recognisers.sounds.kinds.views import LEARNT, SPEECHINESS, VIEWS, Packed, cosines, unpacked
from harken.recognisers.sounds.kinds.windows import SoundWindows

_MOST_WRONG_WINDOWS = 1_000  # of one kind, that get the extra weight; libsvm holds them all at once


def fit_kinds(
    old: Machines,
    clips: Mapping[str, Clips],
    wrong: Mapping[str, Clips],
    others: Sequence[Clips],
    rooms: Clips,
    report: Report,
) -> Machines:
    """Train each kind against the other kinds, its `wrong` clips, `others`, `rooms`, and the shipped negatives.

    `others` are groups of clips, which are copied as the kinds are. What `old` has of the same recordings is kept.
    """
    held: dict[str, Points] = {}

    def hold(name: str, make: Callable[..., Points], *arguments: object) -> str:
        key = digest([name])
        held[key] = old.points.get(key) or make(*arguments)
        return key

    def joined(keys: list[str]) -> Packed:
        return np.vstack([shipped.views().points([]), *(held[key].packed.unpack() for key in keys)])

    own = {}
    for done, (label, group) in enumerate(clips.items()):
        report("Copying sounds", done, len(clips))
        own[label] = hold(f"kind {group.ids}", points.of_clips, group, tuning.COPIES_SECONDS)
        if not held[own[label]].packed.data:
            raise HarkenError(f"nothing stands out in the clips of {label!r}: record the sound again, closer")
    common = [hold(f"other {group.ids}", points.of_clips, group, tuning.OTHERS_SECONDS) for group in others if group]
    for n, take in enumerate(rooms.takes):
        report("Reading the background", n, len(rooms))
        common.append(hold(f"room {take.id}", points.of_room, rooms.pieces(n)))
    known, kinds = {kind.inputs: kind for kind in old.kinds}, []
    for done, (label, group) in enumerate(clips.items()):
        report("Training sounds", done, len(clips))
        # What misled another kind may well be this one, so only its own wrong clips count.
        pairs = zip(wrong[label].takes, wrong[label], strict=True)
        mistakes = [hold(f"wrong {take.id}", points.of_wrong_clip, clip) for take, clip in pairs]
        against = sorted([*(key for name, key in own.items() if name != label), *common])
        inputs = digest([own[label], *mistakes, "", *against])
        kinds.append(known.get(inputs) or _kind(inputs, group, held[own[label]], joined(mistakes), joined(against)))
    return Machines(kinds, held)


def _kind(inputs: str, clips: Clips, own: Points, mistakes: Packed, others: Packed) -> Kind:
    stock, members = shipped.load(), own.packed.unpack()
    is_heavy = np.arange(len(mistakes)) % (len(mistakes) // _MOST_WRONG_WINDOWS + 1) == 0
    is_stranger = ~stock.is_held_out & ~_same_sound(members, stock)
    strangers = stock.points[is_stranger]
    sides = members, mistakes[is_heavy], np.vstack([strangers, others, mistakes[~is_heavy]])
    svms = [train(*(side[:, view] for side in sides)) for view in VIEWS]
    held_out = stock.points[stock.is_held_out]
    centre = unpacked(members[:, LEARNT]).mean(axis=0)
    centre /= np.linalg.norm(centre)
    speechiness = max(float(np.quantile(members[:, SPEECHINESS], tuning.OWN_SPEECHINESS_SHARE)), tuning.SPEECHINESS)
    first, fisher, learnt = (scores(svm, held_out[:, view]) for svm, view in zip(svms, VIEWS, strict=True))
    central = cosines(unpacked(held_out[:, LEARNT]), centre)
    by_chance = listener.fused(first, fisher, learnt, central, held_out[:, SPEECHINESS] - np.float32(speechiness))
    by_chance = np.maximum.reduceat(by_chance, np.arange(0, len(by_chance), tuning.CHANCE_RUN))
    hours = len(held_out) * shipped.HELD_OUT_EVERY * SoundWindows.EVERY_FRAMES / FRAME_RATE / 3600
    level = float(20 * np.log10(np.median([loudest(clip) for clip in clips])))
    start = float(np.sort(by_chance)[-tuning.CHANCE_RANK]) - tuning.CHANCE_DISCOUNT
    tail = tail_from(start, tuning.CHANCE_SPREAD, tuning.CHANCE_RANK / hours)
    rival = _rival(members[:, LEARNT], mistakes[is_heavy, LEARNT], strangers[:, LEARNT], stock.sources[is_stranger])
    return Kind(inputs, svms, rival, Array.of(centre), speechiness, own.restrike_db, tail, level)


def _rival(members: Packed, mistakes: Packed, strangers: Packed, sources: Ints) -> Svm:
    """Finds the shipped sounds that are most like the kind, so that a dog has a rival with no rooster enrolled."""
    counts = np.bincount(sources)
    known = [source for source in np.flatnonzero(counts >= tuning.RIVAL_WINDOWS) if source > shipped.OTHER]
    known.sort(key=lambda source: nearest(strangers[sources == source], members)[1].mean())
    is_rival = np.isin(sources, known[: tuning.RIVALS])
    return train(strangers[is_rival], mistakes, np.vstack([members, strangers[~is_rival]]), finds_wrong=True)


def _same_sound(members: Packed, stock: shipped.Shipped) -> NDArray[np.bool_]:
    """The shipped dogs must not count against a user's dog, nor the shipped blows on wood against a knock."""
    is_sound, stocked = stock.sources > shipped.OTHER, stock.points[:, LEARNT]
    sources = stock.sources[is_sound][nearest(members[:, LEARNT], stocked[is_sound])[0]]
    shares = np.bincount(sources, minlength=stock.sources.max() + 1) / len(members)
    same = shares[stock.sources] > tuning.SAME_SOUND_SHARE
    gaps = nearest(stocked, members[:, LEARNT])[1]
    return np.asarray(is_sound & (same | (gaps < np.quantile(gaps[is_sound & ~same], tuning.NEAREST_SHARE))))
