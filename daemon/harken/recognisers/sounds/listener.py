"""A model's signals and kinds, as one recogniser."""

from collections.abc import Hashable
from typing import ClassVar, Literal

from harken.features.timeline import Frames, Timeline
from harken.recognisers.contract import Candidate
from harken.recognisers.sounds.compiled import CompiledSounds
from harken.recognisers.sounds.kinds.listener import KindListener, Kinds
from harken.recognisers.sounds.signals.listener import Signal, SignalListener, Signals


class Sounds:
    """The `Recogniser`. The scores of two sounds are not comparable, so each gets an equal share of the budget."""

    hears: ClassVar[Literal["speech", "audio"]] = "audio"

    def __init__(self, compiled: CompiledSounds, alarms_per_hour: float) -> None:
        share = alarms_per_hour / len(compiled.by_label)
        signals = [
            Signal(label, reference, border, share / len(sound.references))
            for label, sound in compiled.by_label.items()
            for reference, border in zip(sound.references, sound.borders, strict=True)
        ]
        kinds = [label for label, sound in compiled.by_label.items() if not sound.references]
        self.version: Hashable = (compiled.inputs, alarms_per_hour)
        self._families: list[Signals | Kinds] = [Signals(signals)] if signals else []
        self._families += [Kinds(compiled.machines, kinds, share)] if kinds else []

    def listener(self, timeline: Timeline) -> "SoundListener":
        return SoundListener([f.listener(timeline) if isinstance(f, Kinds) else f.listener() for f in self._families])

    def warm_up(self) -> None:
        for family in self._families:
            family.warm_up()


class SoundListener:
    def __init__(self, listeners: list[SignalListener | KindListener]) -> None:
        self._listeners = listeners

    def push(self, frames: Frames, floor: float) -> list[Candidate]:
        return [candidate for listener in self._listeners for candidate in listener.push(frames, floor)]

    def end_utterance(self) -> list[Candidate]:
        return []
