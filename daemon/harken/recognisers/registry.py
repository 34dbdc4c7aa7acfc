"""The kinds of recogniser. A further kind is a folder beside this file, and a field of `Compiled`."""

from typing import Protocol

from msgspec import Struct, field, structs

from harken.model.catalogue import Catalogue, Kind
from harken.native import heap
from harken.progress import Report, quiet
from harken.recognisers.commands.compiled import CompiledCommands
from harken.recognisers.contract import Part, Recordings
from harken.recognisers.sentences.compiled import CompiledSentences
from harken.recognisers.sounds.compiled import CompiledSounds


class Compiled(Struct):
    """All that is derived from a model's recordings: one `Part` for each recogniser."""

    commands: CompiledCommands = field(default_factory=CompiledCommands)
    sounds: CompiledSounds = field(default_factory=CompiledSounds)
    sentences: CompiledSentences = field(default_factory=CompiledSentences)

    def parts(self) -> dict[Kind, Part]:
        return {"word": self.sentences, **{part.kind: part for part in structs.astuple(self)}}

    def relabelled(self, before: Catalogue, old: str, new: str) -> "Compiled | None":
        carried = [part.relabelled(before, old, new) for part in structs.astuple(self)]
        return None if None in carried else Compiled(*carried)

    def fits(self, catalogue: Catalogue) -> bool:
        return all(part.fits(catalogue) for part in self.parts().values())


class Compilable(Recordings, Protocol):
    compiled: Compiled | None


def compile_model(model: Compilable, report: Report = quiet) -> None:
    """Bring `model.compiled` up to date."""
    old = structs.astuple(model.compiled or Compiled())
    model.compiled = Compiled(*(part.updated(model, report) for part in old))
    heap.give_back()  # before the model is written
