"""From a model's sounds to signals and kinds. Only what depends on a change is compiled again."""

import functools
from collections.abc import Iterator

from msgspec import structs

from harken.arrays import Floats
from harken.errors import HarkenError
from harken.model.compiled import digest
from harken.progress import Report
from harken.recognisers.contract import Recordings
from harken.recognisers.sounds import tuning
from harken.recognisers.sounds.clips import Clips
from harken.recognisers.sounds.compiled import CompiledSounds, Sound
from harken.recognisers.sounds.kinds.compiled import Machines

MOST_SOUNDS = 30
MOST_SECONDS = 1_800  # of one sound's clips together


class _Material:
    """The recordings that sounds are compiled from."""

    def __init__(self, recordings: Recordings) -> None:
        catalogue = recordings.catalogue
        sounds = catalogue.of_kind(CompiledSounds.kind)
        self.takes = {label: Clips(recordings, sound.takes) for label, sound in sounds.items()}
        self.wrong = {label: Clips(recordings, sound.wrong) for label, sound in sounds.items()}
        spoken = Clips(
            recordings, (t for label, e in catalogue.entries.items() if label not in sounds for t in e.takes)
        )
        self.spoken = Clips(recordings, spoken.takes[: tuning.TAKES_AGAINST_SOUNDS])
        self.background = Clips(recordings, catalogue.background)

    def digest(self) -> str:
        groups = *self.takes.values(), *self.wrong.values(), self.spoken, self.background
        return digest([*self.takes, *(clips.ids for clips in groups)])


def compile_sounds(old: CompiledSounds, recordings: Recordings, report: Report) -> CompiledSounds:
    material = _Material(recordings)
    if not material.takes:
        return CompiledSounds()
    if old.inputs == (inputs := material.digest()):
        return old
    _check_limits(material)
    known, sounds = {sound.clips: sound for sound in old.by_label.values()}, {}
    for done, (label, clips) in enumerate(material.takes.items()):
        report("Comparing clips", done, len(material.takes))
        sounds[label] = known.get(digest([clips.ids])) or _sound(clips)
    kinds = [label for label, sound in sounds.items() if not sound.references]
    return CompiledSounds(inputs, _with_borders(sounds, material), _machines(old.machines, kinds, material, report))


def _check_limits(material: _Material) -> None:
    if len(material.takes) > MOST_SOUNDS:
        raise HarkenError(f"{len(material.takes)} sounds: a model holds at most {MOST_SOUNDS}", "over_limit")
    for label, clips in material.takes.items():
        if sum(take.seconds for take in clips.takes) > MOST_SECONDS:
            message = f"the sound {label!r} has over {MOST_SECONDS // 60} minutes of clips: remove some"
            raise HarkenError(message, "over_limit")


def _sound(clips: Clips) -> Sound:
    from harken.recognisers.sounds.signals.agreement import ways_of
    from harken.recognisers.sounds.signals.references import reference

    ways, odd = ways_of(clips)
    return Sound(digest([clips.ids]), [reference(way, clips) for way in ways], [clips.takes[n].id for n in odd])


def _with_borders(sounds: dict[str, Sound], material: _Material) -> dict[str, Sound]:
    if not any(sound.references for sound in sounds.values()):
        return sounds
    from harken.recognisers.sounds.signals.agreement import clip_frames
    from harken.recognisers.sounds.signals.borders import Guarded, Recording, borders
    from harken.recognisers.sounds.signals.spectrum import frames_of

    def of_clip(clips: Clips, number: int) -> Iterator[Floats]:
        yield clip_frames(clips[number])

    def of_room(clips: Clips, number: int) -> Iterator[Floats]:
        return frames_of(clips.pieces(number))

    uses = {
        "take": {**material.takes, "": material.spoken},
        "wrong": material.wrong,
        "background": {"": material.background},
    }
    recordings = [
        Recording(take.id, functools.partial(of_room if use == "background" else of_clip, clips, n), use, label)
        for use, groups in uses.items()
        for label, clips in groups.items()
        for n, take in enumerate(clips.takes)
    ]
    signals = [
        Guarded(label, reference, sound.borders[n].found if sound.borders else {})
        for label, sound in sounds.items()
        for n, reference in enumerate(sound.references)
    ]
    found = iter(borders(signals, recordings))
    return {label: structs.replace(s, borders=[next(found) for _ in s.references]) for label, s in sounds.items()}


def _machines(old: Machines, kinds: list[str], material: _Material, report: Report) -> Machines:
    if not kinds:
        return Machines()
    from harken.recognisers.sounds.kinds.fitting import fit_kinds

    signals = [clips for label, clips in material.takes.items() if label not in kinds]
    clips = {label: material.takes[label] for label in kinds}
    return fit_kinds(old, clips, material.wrong, [*signals, material.spoken], material.background, report)
