"""The one way to change a model file. An edit is whole or not at all, and leaves the model ready to listen with.

Whatever needs numba is imported where it is used, so that settings and listings do not wait for it.
"""

import glob
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import assert_never, cast

import msgspec

from harken.editing import arranging, edits, waking
from harken.editing.outcomes import Outcome
from harken.errors import HarkenError
from harken.model import store
from harken.model.catalogue import DEFAULT_SENSITIVITY, Catalogue, Entry, clean_label
from harken.model.history import copied
from harken.progress import Report, quiet
from harken.recognisers.registry import Compiled, compile_model
from harken_client.wording import counted

Preview = Callable[[Catalogue, Compiled], None]


def apply(path: Path, edit: edits.Edit, report: Report = quiet) -> Outcome:
    return apply_for_model(path, edit, report)[0]


def apply_for_model(
    path: Path,
    edit: edits.Edit,
    report: Report = quiet,
    *,
    sensitivity: float = DEFAULT_SENSITIVITY,
    preview: Preview | None = None,
) -> tuple[Outcome, store.Model]:
    """With the model as it was written. `sensitivity` is the overall one, at which corrections are listened to again.

    If the edit corrects recorded commands, `preview` gets a model to listen with as soon as those are compiled. Their
    rivals, the sounds and the writing can take seconds more, and the edit may yet fail.
    """
    if isinstance(edit, edits.Rebuild):
        return _rebuild(path, report)
    with store.edit(path, create=isinstance(edit, edits.Enroll | edits.AddTakes | edits.TypedEdit)) as model:
        before = copied(model.catalogue)
        outcome = _change(model, edit, report)
        model.catalogue.match_kinds()
        model.catalogue.check_limits()
        is_checked = isinstance(edit, edits.EnrollSentences | edits.Type)
        if model.catalogue.grammars and not is_checked and _wording(model.catalogue) != _wording(before):
            from harken.editing.typed import complete

            complete(model.catalogue)
        waking.check_none_is_stranded(model.catalogue, before)
        if not isinstance(edit, edits.Undo | edits.Redo):
            change = model.history.note(outcome.summary, before, model.catalogue)
            outcome.change = change.id if change else None
        is_correction = isinstance(edit, edits.AddTakes | edits.AddWrong | edits.Move)
        if is_correction and preview:
            _compile_corrected(model, before, preview)
        _follow(model, before, edit, report)
        if is_correction:
            from harken.editing.checking import unmended

            corrections = [fate for fate in outcome.recordings if fate.label in before.entries]
            outcome.unmended = unmended(model, corrections, sensitivity, report)
        if isinstance(edit, edits.Erase):
            outcome.summary += _erase_salvaged(path)
    return outcome, model


def up_to_date(path: Path, report: Report = quiet) -> store.Model:
    """Read a model, first compiling it if another release did that, or if that part is damaged."""
    model = store.read(path)
    if model.compiled is None:
        try:
            with store.edit(path) as model:
                compile_in_place(model, report)
        except HarkenError as error:
            if error.reason != "unwritable":
                raise
            if model.compiled is None:  # a model that cannot be written can still be used
                compile_in_place(model, report)
    return model


def compile_in_place(model: store.Model, report: Report = quiet) -> None:
    with _one_blas_thread():
        compile_model(model, report)


def _one_blas_thread() -> AbstractContextManager[object]:
    """On such small matrices, more would only take the listener's core."""
    import numpy  # noqa: F401 - only a BLAS that is loaded can be limited
    from threadpoolctl import threadpool_limits

    return cast(AbstractContextManager[object], threadpool_limits(1))


def _change(model: store.Model, edit: edits.CatalogueEdit, report: Report) -> Outcome:
    """Change the catalogue."""
    match edit:
        case edits.Enroll() | edits.AddTakes() | edits.AddWrong() | edits.AddBackground():
            from harken.editing.importing import add

            return add(model, edit, report)
        case edits.EnrollSentences() | edits.Type() | edits.Respell():
            from harken.editing import typed

            return typed.change(model.catalogue, edit)
        case edits.Configure():
            return arranging.configure(model.catalogue, edit)
        case edits.Rename():
            return arranging.rename(model.catalogue, edit)
        case edits.Move():
            return arranging.move(model, edit)
        case edits.Remove():
            return arranging.remove(model.catalogue, edit)
        case edits.Undo() | edits.Redo():
            is_undo = isinstance(edit, edits.Undo)
            model.catalogue, change = model.history.turn(model.catalogue, edit.change, undo=is_undo)
            return Outcome(f"{'Undid' if is_undo else 'Redid'}: {change.summary}", change.id)
        case edits.Erase():
            removed, changes = model.history.removed(model.catalogue), model.history.changes
            model.history.changes = []
            return Outcome(f"Erased {counted(len(removed), 'removed recording')} and {counted(len(changes), 'change')}")
        case _:
            assert_never(edit)


def _compile_corrected(model: store.Model, before: Catalogue, preview: Preview) -> None:
    """If it has the same recorded commands as before, those that have other recordings."""
    now, then, old = model.catalogue.of_kind("command"), before.of_kind("command"), model.compiled
    changed = {label for label in now if now[label] != then.get(label)}
    if old and changed and now.keys() == then.keys() and old.fits(model.catalogue):
        from harken.recognisers.commands import compiler

        with _one_blas_thread():
            model.compiled = msgspec.structs.replace(old, commands=compiler.fitted(old.commands, model, quiet, changed))
            preview(model.catalogue, model.compiled)
            compiler.name_what_is_not_speech(model.compiled.commands, old.commands, model)


def _follow(model: store.Model, before: Catalogue, edit: edits.Edit, report: Report) -> None:
    """Bring the compiled part in step with the changed catalogue, with as little work as will do."""
    if model.catalogue.features != before.features:
        model.compiled = None
    if model.compiled and _without_settings(model.catalogue) == _without_settings(before):
        return
    if model.compiled and isinstance(edit, edits.Rename):
        carried = model.compiled.relabelled(before, clean_label(edit.label), clean_label(edit.to))
        if carried:
            model.compiled = carried
            return
    compile_in_place(model, report)


def _wording(catalogue: Catalogue) -> tuple[object, ...]:
    """What decides whether the sentences are valid, and which phonemes they need."""
    return catalogue.features, catalogue.grammars, catalogue.respellings, list(catalogue.of_kind("word"))


def _without_settings(catalogue: Catalogue) -> Catalogue:
    """What compiling depends on. Settings take effect when a model is loaded."""
    entries = {label: Entry(entry.kind, entry.takes, entry.wrong) for label, entry in catalogue.entries.items()}
    return msgspec.structs.replace(catalogue, entries=entries)


def _rebuild(path: Path, report: Report) -> tuple[Outcome, store.Model]:
    from harken.model.salvage import Salvage, set_aside

    salvage = Salvage()
    with store.edit(path, reader=salvage.read) as model:
        model.compiled = None
        compile_in_place(model, report)
        summary = "Rebuilt the model"
        if salvage.lost:
            summary += f" from what is left of it, and kept the damaged file as {set_aside(path.resolve())}"
        elif salvage.was_damaged:
            summary += ", which was damaged. Nothing was lost"
    return Outcome(summary, lost=salvage.lost), model


def _erase_salvaged(path: Path) -> str:
    """The copies that `rebuild` kept hold removed recordings too."""
    path = path.resolve()
    copies = sorted(path.parent.glob(f"{glob.escape(path.name)}.damaged-[0-9]*-[0-9]*"))
    for copy in copies:
        copy.unlink()
    return "".join(f", and deleted {copy}" for copy in copies)
