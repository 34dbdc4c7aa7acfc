"""The user's settings, as the arbiter applies them."""

from collections.abc import Mapping
from typing import NamedTuple

from harken.detection import tuning
from harken.detection.evidence import needed_evidence
from harken.recognisers.contract import Candidate


class Setting(NamedTuple):
    """Of one label."""

    sensitivity: float
    only_alone: bool
    after: tuple[str, int] | None = None  # its wake word, and the most frames from the end of that to its start
    bars_guests: bool = False
    beside_sentences: bool = False  # it has recordings, in a model that has typed sentences too


class Rules:
    def __init__(self, settings: Mapping[str, Setting], overall_sensitivity: float) -> None:
        self.needed = {label: needed_evidence(s.sensitivity, overall_sensitivity) for label, s in settings.items()}
        self.only_alone = {label for label, setting in settings.items() if setting.only_alone}
        self.bars_guests = {label for label, setting in settings.items() if setting.bars_guests}
        self.after = {label: setting.after for label, setting in settings.items() if setting.after}
        self.wake_words = {word for word, _ in self.after.values()}
        # Only the full wait shows that. A wake word is spared it, since a request that is lost cannot be brought back.
        self.may_begin_a_sentence = {label for label, s in settings.items() if s.beside_sentences} - self.wake_words
        # Below this a candidate is not even a near miss. Turning labels down never raises it: they still contest.
        self.floor = max(min([0.0, *self.needed.values()]) - tuning.NEAR_MISS_EVIDENCE, tuning.HOPELESS_EVIDENCE)


class Decision(NamedTuple):
    """A detection if it `fires`, and otherwise a near miss."""

    candidate: Candidate
    evidence: float  # with what the pauses showed
    fires: bool


class Ending(NamedTuple):
    """A sound that fired is over. It lasted from frame `start` to frame `stop`."""

    label: str
    start: int
    stop: int
