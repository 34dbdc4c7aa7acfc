"""Stage 1: from a command's takes to groups of examples, each with its template."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats, Ints
from harken.dtw.alignment import align
from harken.errors import HarkenError
from harken.features import Features
from harken.features.frontend import Heard, weighting
from harken.features.outputs import Cue
from harken.model.catalogue import Take
from harken.recognisers.commands import templates, tuning
from harken.recognisers.commands.copies import copies
from harken.recognisers.commands.measures import dip
from harken.recognisers.commands.profile import Profile, pitches, silent_share
from harken.recognisers.commands.trimming import Spoken, trim, untrimmed
from harken.recognisers.contract import Recordings

_KEPT_BYTES = 24 << 20  # about 20 commands of the usual length; twice that took an edit past 350 MiB


@dataclass(frozen=True)
class Examples:
    """Takes that sound alike, and their copies."""

    template: Floats
    weighting: Floats  # what the mean of the members was multiplied by to make it
    profile: Profile
    members: Floats  # (takes, copies of each, template frames, dimensions); the first copy is the take itself
    clips: list[list[Floats]]  # the same copies, not lined up

    @property
    def least_score(self) -> float:
        """Below this a match that is as clear and as even as the examples is some other word."""
        profile = self.profile
        agreement = np.interp(np.average(profile.usual, weights=profile.spoken), tuning.CROWD_COSINES, (0, 1))
        return (
            tuning.LEAST_SCORE
            + tuning.BRIEF_SCORE * profile.brevity
            - tuning.CROWD_SCORE * (1 - profile.one_voice) * float(agreement)
        )

    @functools.cached_property
    def member_distances(self) -> Floats:
        """Each take's copies, measured against the template that the other takes would make."""
        by_take = self.members.mean(axis=1) * self.weighting
        without = (by_take.sum(axis=0) - by_take) / (len(by_take) - 1) if len(by_take) > 1 else by_take
        return np.asarray(1 - np.einsum("tcjd,tjd->tc", self.members, without).ravel() / len(self.template))


class Analysis(NamedTuple):
    groups: list[Examples]
    odd_takes: dict[str, str]  # from a take's id to what is wrong with it
    typical: dict[str, Spoken]  # some takes of the largest group, by id
    is_short: bool  # so that it also occurs by chance inside other words, and should stand alone


class Analyses:
    """Two stages need each analysis. As many as fit are kept in between, and the rest are made again."""

    def __init__(self, recordings: Recordings) -> None:
        self._recordings, self._free_bytes = recordings, _KEPT_BYTES
        self._kept: dict[str, Analysis] = {}

    def keep(self, label: str) -> Analysis:
        analysis = analyse(self._recordings, label)
        arrays = [clip for group in analysis.groups for of_take in group.clips for clip in of_take]
        arrays += [group.members for group in analysis.groups] + [take.frames for take in analysis.typical.values()]
        if (size := sum(array.nbytes for array in arrays)) <= self._free_bytes:
            self._kept[label], self._free_bytes = analysis, self._free_bytes - size
        return analysis

    def take(self, label: str) -> Analysis:
        return self._kept.pop(label, None) or analyse(self._recordings, label)


def analyse(recordings: Recordings, label: str) -> Analysis:
    features = recordings.catalogue.features
    held = sorted(recordings.catalogue.entries[label].takes, key=lambda take: take.id)

    @functools.lru_cache(tuning.EXAMPLES)  # 500 takes would not fit with their samples, so most keep only frames
    def trimmed(take: Take) -> Spoken:
        return trim(recordings.samples(take), features)

    spoken, odd_takes = {}, {}
    for take in held:
        try:
            spoken[take] = trimmed(take).without_samples()
        except HarkenError as error:  # another encoder accepted it
            odd_takes[take.id] = str(error)
    if not spoken:
        whole = untrimmed(recordings.samples(held[0]), features)
        return Analysis(_examples([whole], features), odd_takes, {}, _is_short([whole]))
    takes = list(spoken)
    groups = [[takes[n] for n in group] for group in templates.group(list(spoken.values()), weighting(features))]
    grouped = {take for group in groups for take in group}
    for take, cut in spoken.items():
        if cut.is_cut_off:
            odd_takes[take.id] = "ends in the middle of speech: the recording may have been cut short"
        elif take not in grouped or (len(takes) > 1 and len(groups[0]) == 1):
            odd_takes[take.id] = "does not sound like the other takes: it may be another word"
    spread = [group[:: -(-len(group) // tuning.EXAMPLES)] for group in groups]
    typical = groups[0][: tuning.TAKES_CHECKED]
    return Analysis(
        [way for group in spread for way in _examples(list(map(trimmed, group)), features)][
            : tuning.MOST_REFERENCES + 1
        ],
        odd_takes,
        {take.id: spoken[take] for take in typical},
        _is_short(map(trimmed, typical)),
    )


def _is_short(takes: Iterable[Spoken]) -> bool:
    length, syllables = np.median([(len(take.command), take.syllables()) for take in takes], axis=0)
    return bool(length < (tuning.SHORT_SYLLABLE_FRAMES if syllables <= 1 else tuning.SHORT_FRAMES))


def _examples(takes: list[Spoken], features: Features) -> list[Examples]:
    """Average the takes and their copies. If they are slow, a brisk way of saying the same comes second."""
    rng, said = np.random.default_rng(0), weighting(features)
    count = max(1, tuning.EXAMPLES // len(takes) - 1)
    heard: list[list[Spoken | Heard]] = [[take, *copies(take, count, features, rng)] for take in takes]
    mean = templates.average(takes, said)
    for _ in range(2):
        paths = [(one, align(mean * said, one.frames, False)[1]) for of_take in heard for one in of_take]
        members = np.array([one.frames[path] for one, path in paths]).reshape(len(takes), -1, *mean.shape)
        mean = members.mean(axis=(0, 1))
    cues = np.array([one.cues[path] for one, path in paths]).reshape(*members.shape[:3], -1)
    clips = [[one.frames for one in of_take] for of_take in heard]
    ways = [Examples(mean * said, said, _profile(members, cues, said), members, clips)]
    if (rows := _brisk_rows(templates.outline(mean, said), ways[0].profile.spoken)) is not None:
        members, cues = members.take(rows, axis=2), cues.take(rows, axis=2)
        # However well the takes agree, that says nothing of how the same person speaks at ease.
        profile = _profile(members, cues, said)._replace(one_voice=0.0)
        ways.append(Examples(mean[rows] * said, said, profile, members, clips))
    return ways


def _brisk_rows(outline: Floats, spoken: Floats) -> Ints | None:
    """The frames of a slow template that are left at an easy pace: long sounds lose the most, and pauses all."""
    changes = np.pad(np.linalg.norm(outline[2:] - outline[:-2], axis=1), 1, "edge") * spoken
    if len(outline) < tuning.SLOW_FRAMES or changes.mean() > tuning.SLOW_CHANGE:
        return None
    durations = np.minimum(changes / tuning.EASY_CHANGE + tuning.STEADY_SHARE * spoken, 1)
    return np.flatnonzero(np.diff(np.cumsum(durations) // 1, prepend=-1))


def _profile(members: Floats, cues: Floats, said: Floats) -> Profile:
    by_take = members.mean(axis=1)
    without = by_take.sum(axis=0) - by_take if len(by_take) > 1 else by_take
    width, length = np.count_nonzero(said), np.float32(said[0] ** -0.5)  # of the part of a frame for what is said
    outlines = np.array([templates.outline(one, said) / length for one in (by_take.mean(axis=0), *without)])
    cosines = np.einsum("tcjd,tjd->tcj", members, outlines[1:])
    usual, mean_cues = cosines.mean(axis=(0, 1)), cues.mean(axis=(0, 1))
    spoken = 1 / (1 + np.exp(-mean_cues[:, Cue.SPEECH_IN_HINDSIGHT].clip(-20)))
    spoken /= spoken.max()  # a whistle can be a command too
    fits, clarities = (np.concatenate(by_copy) for by_copy in (cosines - usual, cues[..., Cue.CLARITY]))
    dips = [dip(fit, spoken, clarity, tuning.DIP_FRAMES) for fit, clarity in zip(fits, clarities, strict=True)]
    shown = slice(None, None, -(-len(members) // tuning.MOST_VOICES))
    voices = np.ascontiguousarray(members[shown, 0, :, width:])
    return Profile(
        outline=np.ascontiguousarray(outlines[0, :, :width]),
        usual=usual,
        spoken=spoken,
        clarity=float(mean_cues[:, Cue.CLARITY].mean()),
        dip=float(np.mean(dips)),
        silent_share=silent_share(spoken, cues),
        long=float(np.interp(np.log(spoken.sum()), np.log(tuning.LONG_FRAMES), (0, 1))),
        one_voice=float(np.interp(_agreement(members[:, 0, :, width:]), tuning.VOICE_AGREEMENTS, (0, 1))),
        voices=voices,
        mean_voice=voices.mean(axis=0),
        voice_variance=voices.var(axis=0).sum(axis=1),
        pitches=pitches(cues[shown, 0]),
        telling=np.zeros_like(spoken),  # until its rivals are known
    )


def _agreement(voices: Floats) -> float:
    """The mean cosine between two takes."""
    if len(voices) < 2 or not voices.size:
        return 1.0
    flat = voices.reshape(len(voices), -1)
    flat = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-6)
    return float((flat @ flat.T)[np.triu_indices(len(flat), 1)].mean())
