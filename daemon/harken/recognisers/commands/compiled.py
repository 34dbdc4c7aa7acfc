"""What the model file holds of recorded commands."""

from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from msgspec import Meta, Struct, structs

from harken.arrays import Floats
from harken.features import Features
from harken.model.catalogue import Catalogue, Kind
from harken.model.compiled import Array, Number, renamed
from harken.progress import Report
from harken.recognisers.commands import tuning
from harken.recognisers.contract import LONGEST_TEMPLATE_FRAMES, Recogniser, Recordings

if TYPE_CHECKING:
    from harken.recognisers.commands.profile import Profile

_AMPLE_TAKES = 3


class StoredProfile(Struct):
    """A `Profile`."""

    outline: Array
    usual: Array
    spoken: Array
    clarity: Number
    dip: Number
    silent_share: Number
    long: Number
    one_voice: Number
    voices: Array
    mean_voice: Array
    voice_variance: Array
    pitches: Array
    telling: Array

    @classmethod
    def of(cls, profile: "Profile") -> "StoredProfile":
        fields: list[Any] = [value if isinstance(value, float) else Array.of(value) for value in profile]
        return cls(*fields)

    def unpack(self) -> "Profile":
        from harken.recognisers.commands.profile import Profile

        fields: list[Any] = [value.unpack() if isinstance(value, Array) else value for value in structs.astuple(self)]
        return Profile(*fields)

    def fits(self, frames: int, dimensions: int) -> bool:
        takes, said = self.pitches.shape[:1], sum(self.outline.shape[1:])
        each, voice = (frames,), (frames, dimensions - said)
        shapes = (frames, said), each, each, (*takes, *voice), voice, each, (*takes, frames), each
        found = tuple(value.shape for value in structs.astuple(self) if isinstance(value, Array))
        return found == shapes and takes > (0,)


class Reference(Struct):
    """One way of saying a command: the takes that sound alike, averaged."""

    template: Array  # (frames, dimensions)
    threshold: Number  # on the DTW distance
    weights: Array  # the verifier, shaped like the template
    bias: Number
    # By chance, an hour of speech gives exp((chance - score) / spread) matches above a score.
    chance: Number
    spread: Annotated[float, Meta(ge=1e-3, le=1e3)]
    refused_score: Number  # what the user called wrong stays below this
    least_score: Number  # with the allowance for its likeness, a match below this is other words, however rare
    profile: StoredProfile
    linger_frames: Annotated[int, Meta(ge=0, le=2 * LONGEST_TEMPLATE_FRAMES)] = 0  # that a longer command may go on for

    def __post_init__(self) -> None:
        for array in (self.template, self.weights):
            if array.dtype != "<f4" or len(array.shape) != 2 or array.shape != self.template.shape:
                raise ValueError("a reference's arrays do not fit each other")
        if not self.profile.fits(*self.template.shape):
            raise ValueError("a reference's profile does not fit its template")
        if not 2 <= self.template.shape[0] <= LONGEST_TEMPLATE_FRAMES:
            raise ValueError("a template's length is out of range")


class BackgroundStretch(Struct, order=True):
    """It sounds like the command."""

    recording: str  # its id
    start_seconds: Number
    is_left_out: bool  # as the command itself


class Findings(Struct):
    """What enrolment tells the user about a command."""

    inner_radius: Number
    outer_radius: Number
    heard_share: Number  # of a take and its copies, by a model of the other takes
    nearest: str | None  # the most similar other command
    confusable: bool
    odd_takes: dict[str, str]  # from a take's id to what is wrong with it
    in_background: list[BackgroundStretch] = []  # in the order of time

    def verdict(self, takes: int) -> str:
        if self.confusable:
            return f"confusable with “{self.nearest}”"
        if takes < _AMPLE_TAKES:
            return f"record at least {_AMPLE_TAKES} takes"
        if self.heard_share < tuning.OFTEN_MISSED_SHARE:
            return "will often be missed: record it again, closer, or use a longer wording"
        return "well separated" if self.heard_share >= tuning.WELL_HEARD_SHARE else "separated, but less so in noise"


class CompiledCommand(Struct):
    takes: str  # a hash of its takes
    inputs: str  # a hash of all that it was derived from
    sample: Array  # int8 frames of a few copies of its takes, which the other commands learn to reject
    references: Annotated[list[Reference], Meta(min_length=1, max_length=4)]
    is_short: bool  # so that it also occurs by chance inside other words
    findings: Findings

    def with_advice_renamed(self, old: str, new: str) -> "CompiledCommand":
        """Its hash still speaks of the old label, and must not vouch for the new advice if that label comes back."""
        found = self.findings
        odd_takes = {take: problem.replace(f"“{old}”", f"“{new}”") for take, problem in found.odd_takes.items()}
        findings = structs.replace(found, nearest=new if found.nearest == old else found.nearest, odd_takes=odd_takes)
        return self if findings == found else structs.replace(self, findings=findings, inputs="")


class EncodedBackground(Struct):
    """One recording, at a tenth the size of its audio. Only compiling reads it."""

    frames: Array  # int8
    is_speech: Array  # int8, for each frame


class CompiledCommands(Struct):
    """It is a `Part`."""

    kind: ClassVar[Kind] = "command"
    is_calibrated: ClassVar[bool] = True

    by_label: dict[str, CompiledCommand] = {}
    background: dict[str, EncodedBackground] = {}  # by id

    @staticmethod
    def check_take(samples: Floats, features: Features) -> None:
        from harken.recognisers.commands.trimming import trim

        trim(samples, features)

    def updated(self, recordings: Recordings, report: Report) -> "CompiledCommands":
        from harken.recognisers.commands.compiler import compile_commands

        return compile_commands(self, recordings, report)

    def relabelled(self, before: Catalogue, old: str, new: str) -> "CompiledCommands":
        by_label = {label: c.with_advice_renamed(old, new) for label, c in renamed(self.by_label, old, new).items()}
        return structs.replace(self, by_label=by_label)

    def fits(self, catalogue: Catalogue) -> bool:
        return self.by_label.keys() == catalogue.of_kind(self.kind).keys()

    def only_alone(self, catalogue: Catalogue, label: str) -> bool:
        placement = catalogue.entries[label].placement
        return self.by_label[label].is_short if placement == "auto" else placement == "alone"

    def findings(self, catalogue: Catalogue, label: str) -> dict[str, Any]:
        found = self.by_label[label].findings
        return {
            "verdict": found.verdict(len(catalogue.entries[label].takes)),
            "odd_takes": found.odd_takes,
            "nearest": found.nearest,
            "confusable": found.confusable,
            "in_background": [
                {"name": take.name, "at": stretch.start_seconds, "left_out": stretch.is_left_out}
                for take in catalogue.background
                for stretch in found.in_background
                if stretch.recording == take.id
            ],
            "inner_radius": round(found.inner_radius, 3),
            "outer_radius": round(found.outer_radius, 3),
        }

    def recogniser(self, catalogue: Catalogue, alarms_per_hour: float, *, prune: bool) -> Recogniser:
        from harken.recognisers.commands.calibration import calibrate
        from harken.recognisers.commands.listener import Commands

        return Commands(calibrate(self, catalogue, alarms_per_hour), catalogue.features, prune=prune)
