"""Each reference's threshold, by the rule of Queiroz and Yoshimura, against all else that the user recorded."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.classifiers.radii import radii
from harken.features import FRAME_RATE
from harken.recognisers.sounds.signals import tuning
from harken.recognisers.sounds.signals.compiled import Border, Found, Reference, packed, unpacked
from harken.recognisers.sounds.signals.search import Match, Templates, matches_in
from harken.recognisers.sounds.signals.template import Template

_LIKENESS = attrgetter("likeness")


class Recording(NamedTuple):
    id: str
    frames: Callable[[], Iterable[Floats]]  # in pieces
    use: str  # "take", "wrong" or "background"
    label: str = ""

    def counts_against(self, label: str) -> bool:
        """What misled another sound may well be this one."""
        return self.label == label if self.use == "wrong" else self.label != label


class Guarded(NamedTuple):
    label: str
    reference: Reference
    found: Mapping[str, list[Found]]  # in the recordings that it has already been searched for in


def borders(signals: Sequence[Guarded], recordings: Sequence[Recording]) -> list[Border]:
    """One for each. A recording is heard at most once, a piece at a time, and only for those that are new to it."""
    templates = [Template.of(unpacked(s.reference.frames), s.reference.warps) for s in signals]
    found = [dict(signal.found) for signal in signals]
    for recording in recordings:
        new = [n for n, s in enumerate(signals) if recording.counts_against(s.label) and recording.id not in found[n]]
        for n, best in zip(new, _search([templates[n] for n in new], recording), strict=True):
            found[n][recording.id] = best
    return [
        _border(signal.reference, [(r, own[r.id]) for r in recordings if r.counts_against(signal.label)])
        for signal, own in zip(signals, found, strict=True)
    ]


def _search(templates: list[Template], recording: Recording) -> list[list[Found]]:
    bests: list[list[Match]] = [[] for _ in templates]
    for match in matches_in(Templates(templates), recording.frames()) if templates else ():
        bests[match.template] = heapq.nlargest(tuning.MOST_RIVALS, [*bests[match.template], match], key=_LIKENESS)
    return [list(map(_found, best)) for best in bests]


def _found(match: Match) -> Found:
    is_close = match.likeness > tuning.LOOSEST_TUNE - tuning.RIVAL_MARGIN
    seconds = max(int(match.path[0]) + tuning.QUIET_FRAMES, 0) / FRAME_RATE
    return Found(float(match.likeness), seconds, packed(match.heard / match.heard.max()) if is_close else None)


def _border(reference: Reference, searched: list[tuple[Recording, list[Found]]]) -> Border:
    """The paper's distance is 1 - likeness. What its threshold lets in stays as a rival, to be told apart by MinDTW."""
    near: list[Found] = []
    wrong: list[Found] = []
    same_as = {}
    for recording, best in searched:
        if recording.use == "wrong":
            wrong += best
        elif best and best[0].likeness >= (tuning.SAME_RECORDING if recording.use == "take" else tuning.SAME_SIGNAL):
            same_as[recording.id] = best[0].seconds
        else:
            near += best
    matches = heapq.nlargest(tuning.MOST_RIVALS, near, key=_LIKENESS) + wrong
    others = [0.0, *reference.others, *map(_LIKENESS, matches)]
    inner, outer, radius = radii(1 - np.array(reference.members), 1 - np.array(others))
    threshold = min(max(1 - radius, tuning.LOOSEST_TUNE if reference.is_tune else tuning.LOOSEST), tuning.TIGHTEST)
    rivals = [match.heard for match in matches if match.heard and match.likeness > threshold - tuning.RIVAL_MARGIN]
    return Border(threshold, inner, outer, rivals, same_as, {r.id: best for r, best in searched})
