"""What a folder offers for enrolment."""

from dataclasses import dataclass, field
from pathlib import Path

from harken.audio.names import files_below, is_audio_name, is_visible
from harken.errors import HarkenError
from harken.model.catalogue import Use, clean_label
from harken.model.export import BACKGROUND_FOLDER, NOTES_FILE, WRONG_FOLDER, Notes, exported_sentences, read_notes


@dataclass
class Offer:
    """Audio files that are all for one use."""

    label: str | None
    use: Use
    notes: Notes
    paths: list[Path]


@dataclass
class Survey:
    notes: Notes
    offers: list[Offer] = field(default_factory=list)  # takes come first, since wrong clips need their command
    passed_over: list[Path] = field(default_factory=list)  # but for hidden files, and what systems leave behind
    sentences: list[Path] = field(default_factory=list)  # those of an export, or of a folder that holds no takes

    def offer(self, label: str | None, use: Use, notes: Notes, folder: Path) -> None:
        paths = files_below(folder) if folder.is_dir() else []
        self.passed_over += [path for path in paths if not is_audio_name(path) and path.name != NOTES_FILE]
        order = {take_id: position for position, take_id in enumerate(notes.names)}
        audio = sorted(filter(is_audio_name, paths), key=lambda path: order.get(path.stem, len(order)))
        self.offers.append(Offer(label, use, notes, audio))


def holds_sentences(path: Path) -> bool:
    """By its name, to which Notepad may have added."""
    return path.name.lower().removesuffix(".txt").endswith((".yaml", ".yml")) and not path.is_dir()


def survey(folder: Path) -> Survey:
    try:
        children = sorted(filter(is_visible, folder.iterdir()))
        found = Survey(read_notes(folder), passed_over=[c for c in children if not c.is_dir() and c.name != NOTES_FILE])
        for child in filter(Path.is_dir, children):
            notes = read_notes(child)
            label = clean_label(child.name if notes.label is None else notes.label)
            found.offer(label, "take", notes, child)
            found.offer(label, "wrong", notes, child / WRONG_FOLDER)
        found.offer(None, "background", found.notes, folder / BACKGROUND_FOLDER)
        found.sentences = exported_sentences(folder)
        if not any(offer.paths for offer in found.offers):
            found.sentences = [child for child in children if holds_sentences(child)]
        found.passed_over = [path for path in found.passed_over if path not in found.sentences]
    except OSError as error:
        raise HarkenError(
            f"{error.filename}: {error.strerror}: give a folder that holds a folder for each label, or a FILE.yaml"
        ) from None
    if not found.sentences and not any(offer.paths for offer in found.offers):
        raise HarkenError(f"{folder} has no folders of takes: lay them out like {folder / 'lights on' / '1.wav'}")
    found.offers.sort(key=lambda offer: offer.use != "take")
    return found
