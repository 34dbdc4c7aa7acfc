"""What the model file holds of typed sentences."""

from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct, structs

from harken.features.outputs import SAID_DIMENSIONS
from harken.model.catalogue import Catalogue, Kind
from harken.model.compiled import Array, Number, renamed
from harken.progress import Report
from harken.recognisers.commands.compiled import CompiledCommands
from harken.recognisers.contract import Recogniser, Recordings

Hash = Annotated[int, Meta(ge=-(2**31), lt=2**31)]


class Said(Struct, array_like=True):
    """A word in its place in the graph."""

    text: str  # empty for a skip word
    slots: dict[str, Any] = {}  # that it completes
    meaning: Hash = 0  # of those
    sound: Hash = 0  # of its phonemes
    units: int = 0  # how many those are
    is_number: bool = False  # whether it completes the slot of a range
    is_decoy: bool = False  # the opposite of a word that belongs here
    leads_value: bool = False  # whether it is a part of a slot's value, before that one's last word
    has_opposite: bool = False  # that sounds alike, whether it is listed or a decoy


class Ending(Struct, array_like=True):
    label: str
    slots: dict[str, Any]
    meaning: Hash
    is_open: bool  # whether more words could fill another slot


class Listing(Struct):
    """A `Network`, and what the numbers of its words and ends stand for."""

    vectors: Array
    states: Array
    first_edges: Array
    edges: Array
    words: list[Said]
    endings: list[Ending]


class Tail(Struct, array_like=True):
    """An hour of the negatives passes a strength exp((chance - strength) / spread) times."""

    chance: Number
    spread: Annotated[float, Meta(ge=1e-3, le=1e3)]


class Chance(Struct):
    """Of a label's short sentences, or of its others."""

    label: str
    is_short: bool
    anywhere: Tail
    apart: Tail  # of the strength between pauses


class Refusal(Struct):
    """What passed for one word in a wrong clip."""

    label: str
    word: str  # its key
    template: Array
    limit: Number  # of the preference for it

    def __post_init__(self) -> None:
        if self.template.dtype != "<f4" or self.template.shape[1:] != (SAID_DIMENSIONS,) or not self.template.shape[0]:
            raise ValueError("a refusal's template has the wrong shape")


class Summary(Struct):
    """Of a label's sentences."""

    count: float
    are_short: bool  # all of them


class CompiledSentences(Struct):
    """It is a `Part`, which also answers for the words that takes give."""

    kind: ClassVar[Kind] = "typed"
    is_calibrated: ClassVar[bool] = True

    inputs: str = ""  # a hash of all that the next three were derived from
    listing: Listing | None = None
    chances: list[Chance] = []
    summaries: dict[str, Summary] = {}
    lessons: str = ""  # and of the clips behind these
    refusals: list[Refusal] = []

    check_take = staticmethod(CompiledCommands.check_take)

    def updated(self, recordings: Recordings, report: Report) -> "CompiledSentences":
        if not recordings.catalogue.typed_labels():
            return CompiledSentences()
        from harken.recognisers.sentences.compiler import compile_sentences

        return compile_sentences(self, recordings, report)

    def relabelled(self, before: Catalogue, old: str, new: str) -> "CompiledSentences | None":
        if before.entries[old].kind == "word":
            return None  # its label is its spelling
        if not self.listing or old not in self.summaries:
            return self

        def each(items: list[Any]) -> list[Any]:
            return [structs.replace(item, label=new) if item.label == old else item for item in items]

        listing = structs.replace(self.listing, endings=each(self.listing.endings))
        # Its hash speaks of the old label, and must not vouch for this if that label comes back.
        summaries = renamed(self.summaries, old, new)
        return CompiledSentences("", listing, each(self.chances), summaries, "", each(self.refusals))

    def fits(self, catalogue: Catalogue) -> bool:
        labels = set(catalogue.typed_labels())
        ends = {ending.label for ending in self.listing.endings} if self.listing else set()
        is_typed = catalogue.of_kind(self.kind).keys() <= labels <= catalogue.entries.keys()
        return is_typed and self.summaries.keys() == labels == ends >= {chance.label for chance in self.chances}

    def only_alone(self, catalogue: Catalogue, label: str) -> bool:
        placement = catalogue.entries[label].placement
        if label not in self.summaries:
            return False
        return self.summaries[label].are_short if placement == "auto" else placement == "alone"

    def findings(self, catalogue: Catalogue, label: str) -> dict[str, Any]:
        if summary := self.summaries.get(label):
            return {"verdict": f"typed: {summary.count:,.0f} sentence{'s' * (summary.count != 1)}"}
        is_used = self.listing and any(word.text.lower() == label.lower() for word in self.listing.words)
        return {"verdict": "a word of the typed sentences" if is_used else "a word that no typed sentence has yet"}

    def recogniser(self, catalogue: Catalogue, alarms_per_hour: float, *, prune: bool) -> Recogniser:
        """Abandoning a path is a part of how a sentence is rejected, so `prune` governs only the beam and the crowd."""
        from harken.recognisers.sentences.listener import Sentences

        return Sentences(self, catalogue, alarms_per_hour, prune=prune)
