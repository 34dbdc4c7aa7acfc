"""Finds recorded commands in a stream: subsequence DTW proposes, and the verifier and likeness weigh."""

from collections.abc import Hashable
from typing import ClassVar, Literal

import numpy as np

from harken.dtw import FAR
from harken.dtw.subsequence import Search, Templates
from harken.errors import HarkenError
from harken.features import STEP_FRAMES, Features
from harken.features.frontend import dimensions, parts
from harken.features.outputs import Cue
from harken.features.timeline import Frames, Timeline
from harken.recognisers.commands import tuning
from harken.recognisers.commands.calibration import Calibrated
from harken.recognisers.commands.likeness import likeness
from harken.recognisers.commands.verifier import verify
from harken.recognisers.contract import Candidate


class Commands:
    """The `Recogniser`."""

    hears: ClassVar[Literal["speech", "audio"]] = "speech"

    def __init__(self, references: list[Calibrated], features: Features, *, prune: bool) -> None:
        widths = {(r.template.shape[1], r.profile.outline.shape[1]) for r in references}
        if widths != {(dimensions(features), parts(features)[0][0])}:  # the kernels check no bounds
            raise HarkenError("the model's commands are damaged: run `harken rebuild`")
        self.references = references
        self.version: Hashable = object()  # a new listener catches up from the timeline, so none needs keeping
        self.templates = Templates(
            [r.template for r in references], [r.threshold for r in references], abandon=prune, parts=parts(features)
        )

    def listener(self, timeline: Timeline) -> "CommandListener":
        return CommandListener(self, timeline)

    def warm_up(self) -> None:
        first = self.references[0]
        _, path = verify(first.template, first.weights, first.template)
        likeness(first.profile, first.template, np.zeros((len(first.template), len(Cue)), np.float32), path)


class CommandListener:
    def __init__(self, commands: Commands, timeline: Timeline) -> None:
        self._references, self._timeline = commands.references, timeline
        self._search = Search(commands.templates)
        # A command that is half spoken when the model changes is still found.
        reach = STEP_FRAMES * (max(len(r.template) for r in self._references) // 2 + 1)
        now = timeline.vectors.stop
        self._search.push(timeline.vectors[max(timeline.utterance_start, now - reach) : now])

    def push(self, frames: Frames, floor: float) -> list[Candidate]:
        if (distances := self._search.push(frames.values)) is None:
            return []
        found = (
            self._weigh(self._references[number], frames.start + row + 1, float(distances[row, number]), floor)
            for row, number in np.argwhere(distances < FAR).tolist()
        )
        return [candidate for candidate in found if candidate]

    def _weigh(self, r: Calibrated, stop: int, distance: float, floor: float) -> Candidate | None:
        """A match has as much evidence as the weaker of two tests gives: against chance, and against other words."""
        timeline = self._timeline
        reach = slice(max(timeline.utterance_start, stop - 2 * len(r.template)), stop)
        product, path = verify(r.template, r.weights, timeline.vectors[reach])
        if (score := product + r.bias) < r.alone_score + floor * r.unit:
            return None
        start = reach.start + int(path[0])
        alike = likeness(r.profile, *timeline.heard(slice(start, stop)), path - path[0])
        of_words = (score + alike.allowance(r.profile) - r.least_score) / tuning.EVIDENCE_SCORE
        alone, in_speech = (min(of_words, (score - bar) / r.unit) for bar in (r.alone_score, r.in_speech_score))
        if not alone >= floor:
            return None
        return Candidate(
            label=r.label,
            kind="command",
            start=start,
            stop=stop,
            found=stop,
            evidence=alone,
            distance=distance,
            level=timeline.level(start, stop),
            in_speech_cost=alone - in_speech,
            linger_frames=r.linger_frames,
            is_short=r.is_short,
            by_guest=not alike.is_enrolled_voice,
            way=r.way,
        )

    def end_utterance(self) -> list[Candidate]:
        self._search.reset()
        return []
