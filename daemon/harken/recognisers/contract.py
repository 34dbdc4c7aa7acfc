"""What every recogniser provides. Importing this needs no numba.

A recogniser has three forms. Its `Part` of the model file is compiled from the recordings. Loading makes that a
`Recogniser`, which never changes and which streams share. Each stream has its own `Listener`.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self

from harken.arrays import Floats
from harken.features import FRAME_RATE, Features
from harken.model.catalogue import LONGEST_COMMAND, Catalogue, Kind, Take
from harken.progress import Report

if TYPE_CHECKING:
    from harken.features.timeline import Frames, Timeline

LONGEST_TEMPLATE_FRAMES = int(LONGEST_COMMAND * FRAME_RATE) + 20
# How far back the timeline reaches: the slowest match of the longest template, the wait for a longer one, and pauses.
LOOK_BACK_FRAMES = 4 * LONGEST_TEMPLATE_FRAMES + 64


@dataclass(eq=False, slots=True)
class Candidate:
    """Something that may have been heard. Times are numbers of frames in the stream."""

    label: str
    kind: str  # of its event
    start: int
    stop: int
    found: int  # how far the listener's frames had come when it knew this, however they were cut; `stop` or later
    evidence: float  # on the scale of `detection/evidence.py`; for speech, if it has a pause on both sides
    distance: float
    level: float  # dBFS
    in_speech_cost: float = 0.0  # the evidence that speech loses without those pauses
    # Speech: if it is also the start or a part of something longer, how long that may go on for.
    # A sound, which is proposed again and again while it lasts: how long after `found` another candidate continues it.
    linger_frames: int = 0
    # Of speech:
    is_short: bool = False  # so that chance also finds it inside longer words and phrases
    by_guest: bool = False  # in a voice unlike those of its takes
    way: int = 0  # of saying the label. Of overlapping candidates for one way, only the best is kept.
    slots: Mapping[str, Any] | None = None
    text: str = ""
    is_unfinished: bool = False  # it only says, once a step, that something is under way from `start` on


class Listener(Protocol):
    """One stream's state. It knows nothing of the user's settings, which are the arbiter's."""

    def push(self, frames: "Frames", floor: float) -> list[Candidate]:
        """The candidates that these frames bring, in the order of `found`. Evidence below `floor` is of no use."""

    def end_utterance(self) -> list[Candidate]:
        """The gate has shut, so the next frames will not follow on from the last. Only a listener to speech is told."""


class Recogniser(Protocol):
    # "speech": the encoder's vectors, while the gate is open. Its candidates contest with all others of speech.
    # "audio": the samples of every frame, as (frames, FRAME_SAMPLES), one step at a time. Its candidates form episodes.
    hears: ClassVar[Literal["speech", "audio"]]
    version: Hashable  # when the model changes, a stream keeps its listener if this stays equal

    def listener(self, timeline: "Timeline") -> Listener:
        """It may start in the middle of an utterance, whose frames so far are in the timeline."""

    def warm_up(self) -> None:
        """Call the kernels that a burst of noise would not reach."""


class Recordings(Protocol):
    """A model, as a compiler sees it."""

    @property
    def catalogue(self) -> Catalogue: ...

    def samples(self, take: Take) -> Floats: ...

    def pieces(self, take: Take, seconds: float) -> Iterator[Floats]:
        """The samples of a recording that may be too long to hold at once."""


class Part(Protocol):
    """A msgspec Struct, whose defaults stand for a model with nothing of this kind.

    Reading a model must stay quick, so its module imports the compiler and the listener only when they are called for.
    """

    kind: ClassVar[Kind]  # of the catalogue's entries that it is made from
    is_calibrated: ClassVar[bool]  # whether it takes a share of the false-alarm budget, and keeps to it

    @staticmethod
    def check_take(samples: Floats, features: Features) -> None:
        """Raises HarkenError, whose message completes "the take ...", if nothing could be learnt from it."""

    def updated(self, recordings: Recordings, report: Report) -> Self:
        """Compile what has changed. The result depends on the recordings alone, and not on how they were added."""

    def relabelled(self, before: Catalogue, old: str, new: str) -> Self | None:
        """The same after a renaming, without the seconds that compiling takes. None if it has to be compiled."""

    def fits(self, catalogue: Catalogue) -> bool:
        """Whether it is of these entries. A file can hold anything."""

    def only_alone(self, catalogue: Catalogue, label: str) -> bool:
        """Whether the label fires only between pauses."""

    def findings(self, catalogue: Catalogue, label: str) -> dict[str, Any]:
        """What enrolment has to tell: a `verdict`, and any other of the fields that `model/description.py` lists."""

    def recogniser(self, catalogue: Catalogue, alarms_per_hour: float, *, prune: bool) -> Recogniser:
        """Only called if the catalogue has labels for it. Without `prune` it gives the same, slower."""
