"""A model as a folder of WAV files, from which `enroll` makes the same model again."""

import hashlib
import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from harken.audio.names import is_visible
from harken.errors import HarkenError
from harken.features import Features
from harken.model.catalogue import Catalogue, Kind, Placement, Sensitivity, Take, Voices, Within, clean_label
from harken.model.grammar import Grammar, file_name
from harken.model.replacing import replacing
from harken.model.store import Model

NOTES_FILE = "harken.json"
WRONG_FOLDER, BACKGROUND_FOLDER, REMOVED_FOLDER = ".wrong", ".background", ".removed"
LABEL_FILE, SOUND_FILE = ".label", ".sound"  # what Harken 0.1 wrote instead of notes
_MARKS = (NOTES_FILE, LABEL_FILE, SOUND_FILE)
SENTENCES_MARK = b"# Written by `harken export`.\n"  # the first line of each file of sentences
_LARGEST_NOTES_BYTES = 1 << 20
_RESERVED_BY_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


class Notes(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """What the audio in a folder does not say. The first two fields are for the top folder."""

    features: Features | None = None
    respellings: dict[str, list[str]] = {}
    label: str | None = None
    kind: Kind | None = None
    sensitivity: Sensitivity | None = None
    fires: Placement | None = None
    after: str | None = None
    within: Within | None = None
    voices: Voices | None = None
    names: dict[str, str] = {}  # where each recording came from, by its id, in the model's order


class Exported(NamedTuple):
    written: int  # recordings
    set_aside: int  # those of an earlier export that the model no longer holds


def read_notes(folder: Path) -> Notes:
    if not (path := folder / NOTES_FILE).is_file():
        named = folder / LABEL_FILE
        label = named.read_text("utf-8-sig", "surrogateescape") if named.is_file() else None
        return Notes(label=label, kind="sound" if (folder / SOUND_FILE).exists() else None)
    try:
        if path.stat().st_size > _LARGEST_NOTES_BYTES:
            raise ValueError("it is over 1 MiB")
        return msgspec.convert(json.loads(path.read_bytes()), Notes)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise HarkenError(f"{path} is not valid ({error}): mend it and save it as UTF-8, or delete it") from None


def export_model(model: Model, folder: Path, labels: list[str] | None = None) -> Exported:
    """With `labels`, only their folders are touched."""
    catalogue, names = model.catalogue, _folder_names(list(model.catalogue.entries))
    files: dict[Path, Take | Notes] = {}

    def plan(place: Path, notes: Notes, takes_by_folder: dict[str, list[Take]]) -> None:
        notes.names = {take.id: take.name for takes in takes_by_folder.values() for take in takes}
        files[place / NOTES_FILE] = notes
        files.update({place / inner / f"{t.id}.wav": t for inner, takes in takes_by_folder.items() for t in takes})

    chosen = {clean_label(label): catalogue.entry(label) for label in labels or catalogue.entries}
    for label, entry in chosen.items():
        notes = Notes(label=label, kind=entry.kind, sensitivity=entry.sensitivity, fires=entry.placement)
        notes.voices = entry.voices
        if entry.after:
            notes.after, notes.within = entry.after, entry.within
        plan(folder / names[label], notes, {"": entry.takes, WRONG_FOLDER: entry.wrong})
    if not labels:
        plan(folder, Notes(catalogue.features, catalogue.respellings), {BACKGROUND_FOLDER: catalogue.background})
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        places = [folder / names[label] for label in chosen] if labels else sorted(folder.iterdir())
        set_aside = sum(_set_aside(folder, place, files) for place in places if place.name != REMOVED_FOLDER)
        _write_sentences(
            folder,
            catalogue,
            [label for label in names if label in chosen or (folder / names[label]).exists()],
            not labels,
        )
        for path, content in files.items():
            _make_folders(folder, path.parent)
            with replacing(path) as file:
                if isinstance(content, Take):
                    file.writelines(model.wav(content.id).chunks())
                else:
                    file.write(msgspec.json.format(msgspec.json.encode(content)) + b"\n")
    except OSError as error:
        raise HarkenError(f"cannot write {error.filename or folder}: {error.strerror}: choose another folder") from None
    return Exported(sum(isinstance(content, Take) for content in files.values()), set_aside)


def exported_sentences(folder: Path) -> list[Path]:
    def is_ours(path: Path) -> bool:
        with path.open("rb") as file:
            return SENTENCES_MARK.strip() in file.read(2 * len(SENTENCES_MARK))

    return sorted(path for path in folder.glob("*.yaml") if path.is_file() and is_ours(path))


def _write_sentences(folder: Path, catalogue: Catalogue, labels: list[str], is_whole: bool) -> None:
    """Those of the labels, with the lists and rules that they need."""
    texts: dict[Path, bytes] = {}
    for name, whole in catalogue.grammars.items():
        from harken.recognisers.sentences.reading import as_yaml

        intents = {label: intent for label, intent in whole.intents.items() if label in labels}
        users = (other for other in catalogue.grammars.values() if not other.intents.keys().isdisjoint(labels))
        if is_whole or intents or any(other.borrows_from(whole) for other in users):
            grammar: Grammar = msgspec.structs.replace(whole, intents=intents)
            texts[folder / file_name(name)] = SENTENCES_MARK + as_yaml(grammar).encode()
    ours = exported_sentences(folder)
    if foreign := next((path for path in texts if path.exists() and path not in ours), None):
        raise HarkenError(f"{foreign} is not from an export, and would be overwritten: choose another folder")
    for path in (path for path in ours if is_whole and path not in texts):
        _make_folders(folder, folder / REMOVED_FOLDER)
        path.replace(folder / REMOVED_FOLDER / path.name)
    for path, text in texts.items():
        with replacing(path) as file:
            file.write(text)


def _set_aside(folder: Path, place: Path, wanted: dict[Path, Take | Notes]) -> int:
    """Move what an earlier export left in `place` out of `enroll`'s way. It may be the last copy, so it is kept."""
    if place.is_symlink() or not (is_visible(place) or place.name == BACKGROUND_FOLDER):
        return 0
    folders = (place / WRONG_FOLDER, place)
    wavs = [path for inner in folders for path in inner.glob("*.wav") if path not in wanted and _is_exported(path)]
    marks = [place / name for name in _MARKS if wavs and place / name not in wanted and (place / name).exists()]
    for path in wavs + marks:
        _make_folders(folder, (new := folder / REMOVED_FOLDER / path.relative_to(folder)).parent)
        path.replace(new)
    for inner in folders if wavs else ():
        with suppress(OSError):  # it holds more
            inner.rmdir()
    return len(wavs)


def _is_exported(path: Path) -> bool:
    """Whether it is named after its own hash. Any other file is the user's."""
    if not re.fullmatch("[0-9a-f]{16}", path.stem):
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().startswith(path.stem)


def _make_folders(top: Path, folder: Path) -> None:
    """`mkdir` would give the mode to the last one alone."""
    if folder != top:
        _make_folders(top, folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def _folder_names(labels: list[str]) -> dict[str, str]:
    """A label is text, never a path. One gets a stand-in if it could mean something to a file system, if `enroll`
    would pass its folder over, or if a memory stick would take it for another."""
    alike = Counter(label.casefold() for label in labels)

    def name(label: str) -> str:
        is_plain = re.fullmatch(r"[^\W_]([\w '-]*\w)?", label) and len(label.encode()) <= 200
        if (
            is_plain
            and is_visible(Path(label))
            and alike[label.casefold()] == 1
            and not _RESERVED_BY_WINDOWS.fullmatch(label)
        ):
            return label
        return "-".join([*re.findall(r"[^\W_]+", label[:40]), hashlib.sha256(label.encode()).hexdigest()[:6]])

    return {label: name(label) for label in labels}
