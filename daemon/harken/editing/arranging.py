"""Edits to what a model already holds."""

import os
import unicodedata

from harken.editing import edits, waking
from harken.editing.outcomes import Fate, Outcome, tally
from harken.errors import HarkenError
from harken.model.catalogue import NOUNS, Catalogue, Use, checked_sensitivity, clean_label, named
from harken.model.store import Model


def check_label(catalogue: Catalogue, label: str, *, new: bool | None) -> None:
    """`new` is True if it must be new, False if it must exist, and None if either will do."""
    if new is False:
        catalogue.entry(label)
    elif new and clean_label(label) in catalogue.entries:
        raise HarkenError(f"the model already has {label!r}: choose another name", "label_taken")
    elif clean_label(label) not in catalogue.entries and all(unicodedata.category(c)[0] in "CZM" for c in label):
        raise HarkenError(f"{label[:40]!a} cannot be a label, because nothing of it shows: choose another name")


def configure(catalogue: Catalogue, edit: edits.Configure) -> Outcome:
    entry, done = catalogue.entry(edit.label), []
    if edit.sensitivity is not None:
        entry.sensitivity = float(checked_sensitivity(edit.sensitivity))
        done.append(f"sensitivity {edit.sensitivity:g}")
    if edit.fires:
        if entry.kind in ("sound", "word"):
            raise HarkenError(
                f"{edit.label!r} is a {entry.kind}, and --fires is for spoken commands: leave it out", "wrong_kind"
            )
        entry.placement = edit.fires
        done.append(f"fires {edit.fires}")
    if edit.voices:
        if edit.voices == "enrolled" and (
            entry.kind != "command" or clean_label(edit.label) in catalogue.typed_labels()
        ):
            what = f"is a {entry.kind}" if entry.kind in ("sound", "word") else "has typed sentences"
            raise HarkenError(
                f"{edit.label!r} {what}, and --voices is for recorded commands: leave it out", "wrong_kind"
            )
        entry.voices = edit.voices
        done.append(f"voices {edit.voices}")
    done += waking.configure(catalogue, edit)
    return Outcome(f"Set “{clean_label(edit.label)}”: {', '.join(done) or 'nothing'}")


def rename(catalogue: Catalogue, edit: edits.Rename) -> Outcome:
    catalogue.entry(edit.label)
    old, new = clean_label(edit.label), clean_label(edit.to)
    check_label(catalogue, new, new=new != old)
    catalogue.entries = {new if label == old else label: entry for label, entry in catalogue.entries.items()}
    for grammar in catalogue.grammars.values():
        grammar.intents = {new if label == old else label: intent for label, intent in grammar.intents.items()}
    waking.rename(catalogue, old, new)
    return Outcome(f"Renamed “{old}” to “{new}”")


def move(model: Model, edit: edits.Move) -> Outcome:
    from harken.editing.placing import place_take, place_wrong

    catalogue, to = model.catalogue, clean_label(edit.to)
    source, take = catalogue.find(edit.take, edit.holder)
    if source.label is None:
        raise HarkenError(f"{take.name} is background, and only takes and wrong clips can be moved", "wrong_kind")
    check_label(catalogue, to, new=edit.new)
    use: Use = source.use if edit.wrong is None else "wrong" if edit.wrong else "take"
    if (source.label, source.use) != (to, use):
        source.takes.remove(take)
    if use == "wrong":
        place_wrong(model, to, take, take.name)
    else:
        place_take(model, to, take, take.name, catalogue.entry(source.label).kind if edit.new else None)
    moved = f"Made {named(take, source.use, source.label)} a {NOUNS[use]} of “{to}”"
    outcome = Outcome(moved, recordings=[Fate("moved", to, use, take)])
    if source.label in catalogue.emptied():
        emptied = remove(catalogue, edits.Remove([source.label]))
        outcome = Outcome(f"{moved}. {emptied.summary}", recordings=outcome.recordings + emptied.recordings)
    return outcome


def remove(catalogue: Catalogue, edit: edits.Remove) -> Outcome:
    """A recorded command goes with its last take. A file of sentences stands for all that it brought."""
    files = {name: grammar for name in edit.labels if (grammar := _grammar_of(catalogue, name))}
    labels = [name for name in edit.labels if name not in files]
    for label in labels:
        catalogue.entry(label)
    fates, parts = [], [f"the sentences of {name}" for name in files.values() if catalogue.grammars.pop(name, None)]
    for take_id in dict.fromkeys(edit.takes):
        place, take = catalogue.find(take_id, edit.holder)
        place.takes.remove(take)
        fates.append(Fate("removed", place.label, place.use, take))
        parts.append(named(take, place.use, place.label))
    emptied = catalogue.emptied()
    for label in dict.fromkeys([*map(clean_label, labels), *emptied]):
        entry = catalogue.entries.pop(label)
        catalogue.drop_sentences(label)
        held = [Fate("removed", label, "take", take) for take in entry.takes]
        held += [Fate("removed", label, "wrong", clip) for clip in entry.wrong]
        fates += held
        reason = ", which had no take left" if label in emptied and entry.kind != "typed" else ""
        parts.append(f"“{label}”{reason}" + (f", with {tally(held)}" if held else ""))
    if not parts:
        raise HarkenError("nothing to remove: name a command, or a recording with --take")
    return Outcome(f"Removed {'; '.join(parts)}", recordings=fates)


def _grammar_of(catalogue: Catalogue, file: str) -> str | None:
    """A file is given by its name in the model, or by the path that was enrolled. A label comes before either."""
    if file in catalogue.entries or not file.isprintable():
        return None
    if file in catalogue.grammars:
        return file
    return next((name for name, held in catalogue.grammars.items() if held.origin == os.path.realpath(file)), None)
