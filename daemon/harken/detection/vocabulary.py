"""A model made ready to listen with."""

import copy

from harken.detection.evidence import allowance
from harken.detection.rules import Setting
from harken.features import FRAME_RATE
from harken.model import store


class Vocabulary:
    """It never changes, so any number of detectors can share one. `prune=False` gives the same events, slower."""

    def __init__(self, model: store.Model, *, prune: bool = True) -> None:
        assert model.compiled is not None
        catalogue, parts = model.catalogue, model.compiled.parts()
        self.features = catalogue.features
        self.labels = sorted(catalogue.entries.keys() - catalogue.of_kind("word").keys())
        self.languages = {  # of the typed labels
            label: sorted({grammar.language for grammar in catalogue.grammars.values() if label in grammar.intents})
            for label in catalogue.typed_labels()
        }
        self.sounds = list(catalogue.of_kind("sound"))
        self.settings = {
            label: Setting(
                entry.sensitivity,
                parts[entry.kind].only_alone(catalogue, label),
                (entry.after, round(entry.within * FRAME_RATE)) if entry.after else None,
                entry.voices == "enrolled",
                entry.kind == "command" and bool(catalogue.grammars),
            )
            for label, entry in catalogue.entries.items()
        }
        used = [part for kind, part in parts.items() if catalogue.heard_as(kind)]
        alarms_per_hour = allowance(sum(part.is_calibrated for part in used))
        self.recognisers = [part.recogniser(catalogue, alarms_per_hour, prune=prune) for part in used]

    def awake(self) -> "Vocabulary":
        """The same, but no command waits for a wake word. It is for audio that is known to be meant."""
        twin = copy.copy(self)
        twin.settings = {label: setting._replace(after=None) for label, setting in self.settings.items()}
        return twin
