"""What the model file holds of sounds."""

from typing import Any, ClassVar

from msgspec import Struct, field, structs

from harken.arrays import Floats
from harken.errors import HarkenError
from harken.features import Features
from harken.model.catalogue import Catalogue, Kind
from harken.model.compiled import digest, renamed
from harken.progress import Report
from harken.recognisers.contract import Recogniser, Recordings
from harken.recognisers.sounds.kinds.compiled import Machines
from harken.recognisers.sounds.signals.compiled import Border, Reference

_FEWEST_CLIPS, _AMPLE_CLIPS = 3, 10  # of a kind


class Sound(Struct):
    """It is a signal if it has references, and otherwise a kind."""

    clips: str  # a hash of those that the references came from
    references: list[Reference]
    odd_clips: list[str]  # the ids of those that are in none
    borders: list[Border] = []  # one for each reference


class CompiledSounds(Struct):
    """A `Part`."""

    kind: ClassVar[Kind] = "sound"
    is_calibrated: ClassVar[bool] = True

    inputs: str = ""  # a hash of all that it was derived from
    by_label: dict[str, Sound] = {}
    machines: Machines = field(default_factory=Machines)  # of the kinds, in the order of their labels

    @staticmethod
    def check_take(samples: Floats, features: Features) -> None:
        from harken.features.sound_frames import flaw

        if problem := flaw(samples):
            raise HarkenError(problem)

    def updated(self, recordings: Recordings, report: Report) -> "CompiledSounds":
        from harken.recognisers.sounds.compiler import compile_sounds

        return compile_sounds(self, recordings, report)

    def relabelled(self, before: Catalogue, old: str, new: str) -> "CompiledSounds | None":
        kinds = [new if label == old else label for label, sound in self.by_label.items() if not sound.references]
        if kinds != sorted(kinds):
            return None
        # The old hash would vouch for this if the old label came back, and would keep a stream's listener.
        inputs = digest([self.inputs, old, new]) if old in self.by_label else self.inputs
        return structs.replace(self, inputs=inputs, by_label=renamed(self.by_label, old, new))

    def fits(self, catalogue: Catalogue) -> bool:
        is_whole = all(len(sound.borders) == len(sound.references) for sound in self.by_label.values())
        return is_whole and list(self.by_label) == list(catalogue.of_kind(self.kind))

    def only_alone(self, catalogue: Catalogue, label: str) -> bool:
        return False

    def findings(self, catalogue: Catalogue, label: str) -> dict[str, Any]:
        sound, count = self.by_label[label], len(catalogue.entries[label].takes)
        if not sound.references:
            advice = f"record at least {_FEWEST_CLIPS} clips" if count < _FEWEST_CLIPS else "more clips would help"
            return {"sound": "kind", "verdict": "a kind of sound" + (f"; {advice}" if count < _AMPLE_CLIPS else "")}
        same = {take: at for border in sound.borders for take, at in border.same_as.items()}
        twins = [name for name, entry in catalogue.entries.items() if any(take.id in same for take in entry.takes)]
        verdict = "a signal, the same every time" if count > 1 else "a signal; if it varies, add more clips"
        return {
            "sound": "signal",
            "verdict": f"a signal, confusable with “{twins[0]}”" if twins else verdict,
            "odd_takes": dict.fromkeys(sound.odd_clips, "is unlike the other clips, and is left out"),
            "nearest": next(iter(twins), None),
            "confusable": bool(twins),
            "in_background": [{"name": t.name, "at": same[t.id]} for t in catalogue.background if t.id in same],
            "inner_radius": round(max(border.inner_radius for border in sound.borders), 3),
            "outer_radius": round(min(border.outer_radius for border in sound.borders), 3),
        }

    def recogniser(self, catalogue: Catalogue, alarms_per_hour: float, *, prune: bool) -> Recogniser:
        from harken.recognisers.sounds.listener import Sounds

        return Sounds(self, alarms_per_hour)
