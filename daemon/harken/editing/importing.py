"""Edits that bring audio into a model."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from harken.audio.convert import from_pcm
from harken.audio.files import stream_up_to
from harken.editing import edits
from harken.editing.arranging import check_label
from harken.editing.folders import survey
from harken.editing.outcomes import Fate, Outcome, tally
from harken.editing.placing import place_background, place_take, place_wrong
from harken.errors import HarkenError
from harken.model.catalogue import (
    LONGEST_COMMAND,
    LONGEST_TAKE,
    MOST_BACKGROUND,
    Kind,
    Use,
    check_counts,
    clean_label,
)
from harken.model.store import Model
from harken.progress import Report
from harken_client.wording import counted

_LONGEST_SECONDS: dict[Use, float] = {"take": LONGEST_TAKE, "wrong": LONGEST_COMMAND, "background": MOST_BACKGROUND}


class _Item(NamedTuple):
    label: str | None
    use: Use
    audio: edits.Audio
    kind: Kind | None = None
    exported_as: str | None = None  # its name in the model that it was exported from


def add(model: Model, edit: edits.Addition, report: Report) -> Outcome:
    """A recording that cannot be used is skipped and named. Raises HarkenError if that is all of them."""
    match edit:
        case edits.Enroll():
            return _enroll(model, edit, report)
        case edits.AddTakes():
            items = [_Item(clean_label(label), "take", audio, edit.kind) for label, audio in edit.takes]
            for label, _ in edit.takes:
                check_label(model.catalogue, label, new=edit.new)
        case edits.AddWrong():
            items = [_Item(clean_label(label), "wrong", audio) for label, audio in edit.clips]
            for label, _ in edit.clips:
                check_label(model.catalogue, label, new=False)
        case edits.AddBackground():
            items = [_Item(None, "background", audio) for audio in edit.recordings]
    return _add_all(model, items, report)


def _enroll(model: Model, edit: edits.Enroll, report: Report) -> Outcome:
    found, catalogue = survey(Path(edit.folder)), model.catalogue
    exported_features = None if catalogue.entries else found.notes.features
    catalogue.features = edit.features or exported_features or catalogue.features
    items = [
        _Item(o.label, o.use, edits.File(str(path)), o.notes.kind or edit.kind, o.notes.names.get(path.stem))
        for o in found.offers
        for path in o.paths
    ]
    catalogue.respellings |= found.notes.respellings
    outcome = (
        _add_with_sentences(model, items, found.sentences, report)
        if found.sentences
        else _add_all(model, items, report)
    )
    for offer in found.offers:
        if offer.label and (entry := catalogue.entries.get(offer.label)):
            entry.placement = offer.notes.fires or entry.placement
            entry.voices = offer.notes.voices or entry.voices
            entry.after, entry.within = offer.notes.after or entry.after, offer.notes.within or entry.within
            entry.sensitivity = entry.sensitivity if offer.notes.sensitivity is None else offer.notes.sensitivity
    outcome.empty = list(dict.fromkeys(o.label for o in found.offers if o.label and o.label not in catalogue.entries))
    outcome.passed_over = list(map(str, found.passed_over))
    return outcome


def _add_with_sentences(model: Model, items: list[_Item], files: list[Path], report: Report) -> Outcome:
    """Takes come first, since they may give words. Wrong clips come last, since they need their command."""
    from harken.editing import typed

    def add_some(some: list[_Item]) -> Outcome:
        return _add_all(model, some, report) if some else Outcome()

    takes = add_some([item for item in items if item.use == "take"])
    sentences = typed.enroll(model.catalogue, dict.fromkeys(map(str, files)))
    rest = add_some([item for item in items if item.use != "take"])
    summary = ". ".join(part.summary for part in (takes, sentences, rest) if part.summary)
    return Outcome(summary, recordings=takes.recordings + rest.recordings)


def _add_all(model: Model, items: list[_Item], report: Report) -> Outcome:
    old_labels, outcome, errors = set(model.catalogue.entries), Outcome(), []
    # Before any work, refuse what cannot fit.
    check_counts(dict.fromkeys(old_labels, 0) | Counter(i.label for i in items if i.label and i.use == "take"))
    for done, item in enumerate(items):
        report("Reading recordings", done, len(items))
        try:
            outcome.recordings.append(_add(model, item))
        except HarkenError as error:
            errors.append(error)
            outcome.recordings.append(Fate("skipped", item.label, item.use, message=str(error)))
        if item.use == "background":
            model.catalogue.check_limits()  # now, and not after ten more hours have been decoded
    if len(errors) == len(items):
        others = f" (and {len(errors) - 1} more cannot be used)" if len(errors) > 1 else ""
        raise HarkenError(f"{errors[0]}{others}", errors[0].reason or "unusable_recording")
    added = [fate for fate in outcome.recordings if fate.status == "added"]
    labels = list(dict.fromkeys(fate.label for fate in added if fate.label))
    where = f" to {counted(len(labels), 'label')}" if labels else ""
    if len(labels) == 1:
        where = f" to {'' if labels[0] in old_labels else 'the new label '}“{labels[0]}”"
    labelled, background = tally([f for f in added if f.label]), tally([f for f in added if not f.label])
    what = " and ".join(filter(None, [labelled + where, background]))
    outcome.summary = f"Added {what or 'no recording: the model held them already'}"
    return outcome


def _add(model: Model, item: _Item) -> Fate:
    if isinstance(item.audio, edits.File):
        source, name = item.audio.path, item.exported_as or Path(item.audio.path).name
        take = model.wavs.add(stream_up_to(source, longest=_LONGEST_SECONDS[item.use]), name)
    else:
        take = model.hold(from_pcm(item.audio.pcm), source := item.audio.name)
    if item.label is None:
        is_new = place_background(model, take, source)
    elif item.use == "wrong":
        is_new = place_wrong(model, item.label, take, source)
    else:
        vetted = item.exported_as is not None and Path(source).stem == take.id
        is_new = place_take(model, item.label, take, source, item.kind, vetted=vetted)
    return Fate("added" if is_new else "known", item.label, item.use, take)
