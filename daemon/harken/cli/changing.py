"""What every command that changes a model does."""

from pathlib import Path

from harken.cli import summary
from harken.cli.display import printable, progress, tell
from harken.editing import edits
from harken.editing.outcomes import Outcome
from harken.model.catalogue import spelling
from harken_client.wording import counted

_NAMED_FILES = 5


def change(path: Path, edit: edits.Edit, only: str | None = None) -> Outcome:
    """Apply the edit, and show what it did and what the model now holds: under every label, or `only` one."""
    from harken.editing.applying import apply_for_model

    with progress() as report:
        outcome, written = apply_for_model(path, edit, report)
    for line in outcome.skipped:
        tell(f"Skipped {line}")
    if passed := outcome.passed_over:
        names = ", ".join(passed[:_NAMED_FILES]) + ", ..." * (len(passed) > _NAMED_FILES)
        tell(f"Passed over {counted(len(passed), 'file')} not named like audio, or not in a label's folder: {names}")
    print(printable(f"{outcome.summary}."))
    if isinstance(edit, edits.Addition) and outcome.recordings:
        what = "Takes" if all(fate.use == "take" for fate in outcome.recordings) else "Recordings"
        print(f"{what}: {outcome.added} added, {outcome.known} already there, {len(outcome.skipped)} skipped")
    if any(fate.status == "removed" for fate in outcome.recordings):
        print("`harken undo` brings that back, and `harken erase` destroys it for good.")
    for line in outcome.lost:
        print(printable(f"Lost: {line}"))
    summary.show(written, path, only and spelling(only))
    for unmended in outcome.unmended:
        tell_unmended(unmended.why, unmended.remedy)
    return outcome


def tell_unmended(why: str, remedy: str) -> None:
    tell(f"Kept, but {why}: {remedy}.")
