"""Stage 3: what comes closest to a template without being its command."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats
from harken.features import FRAME_RATE
from harken.recognisers.commands import matches, negatives, tuning
from harken.recognisers.commands.background import Background, RoomMatches
from harken.recognisers.commands.compiled import EncodedBackground
from harken.recognisers.commands.staleness import Plan
from harken.recognisers.commands.wrong_clips import WrongClips
from harken.recognisers.contract import Recordings


class Negatives(NamedTuple):
    """Each array is (matches, template frames, dimensions). What the user gave is mined with a verifier's help."""

    shipped: Floats  # the closest first
    shipped_hours: float
    rivals: dict[str, Floats]  # other commands, the nearest first
    wrong: WrongClips
    background: RoomMatches | None

    def of_rivals(self) -> Floats:
        return np.concatenate([self.shipped[:0], *self.rivals.values()])


def mine(
    recordings: Recordings, background: dict[str, EncodedBackground], plans: dict[str, Plan]
) -> Iterator[Negatives]:
    """For each template of each plan in turn. Only one template's matches are held at a time."""
    shipped, room = negatives.shipped(recordings.catalogue.features), Background(background) if background else None
    apart = tuning.MATCHES_APART_FRAMES
    for label, plan in plans.items():
        for template in plan.own.templates:
            yield Negatives(
                matches.closest_in(template, shipped, tuning.SHIPPED_MATCHES, apart),
                len(shipped) / FRAME_RATE / 3600,
                {
                    name: matches.closest_in(template, rival.sample.unpack(), tuning.SAMPLE_COPIES, apart)
                    for name, rival in plan.rivals.items()
                },
                WrongClips(recordings, label, template),
                RoomMatches(room, matches.distances(template, room.frames)) if room else None,
            )
