"""Tables, progress bars and messages, in which a user's text is never taken for markup."""

import functools
import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from harken.errors import HarkenError

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress


def printable(text: object) -> str:
    """One line, without the control characters that would drive a terminal."""
    return "".join(
        c if " " <= c < "\x7f" or "\xa0" <= c < "\ud800" or c > "\udfff" else ascii(c)[1:-1] for c in str(text)
    )


def tell(message: str) -> None:
    """Say something that is not the command's result."""
    print(printable(message), file=sys.stderr, flush=True)


@functools.cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    wide = None if (sys.stderr if stderr else sys.stdout).isatty() else 200  # a pipe gets whole lines
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=wide)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Column, Table

    out = Table(*(Column(printable(name), overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        out.add_row(*map(printable, row))
    console().print(out)


def check_drawing(path: Path, *suffixes: str) -> None:
    """Refuse a report or a plot that could not be written, before the work, which takes minutes."""
    if importlib.util.find_spec("matplotlib") is None:
        from harken.installed import missing_extra

        raise missing_extra("plots")
    if path.suffix.lower() not in suffixes or path.is_dir() or not path.parent.is_dir():
        raise HarkenError(f"{path}: cannot write there: name an {suffixes[0]} file in a folder that exists")


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives `report(what, done, total)`: a bar on a terminal, and a line for each stage elsewhere."""
    stages = set()
    with ExitStack() as stack:

        @functools.cache
        def bar() -> "Progress":
            """Made at the first report, which a quick change never gives."""
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
            made = Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)
            made.add_task("", total=None)
            return stack.enter_context(made)

        def report(what: str, done: int, total: int) -> None:
            if console(stderr=True).is_terminal:
                bar().update(bar().task_ids[0], description=printable(what), completed=done, total=total)
            elif what not in stages:
                stages.add(what)
                tell(f"{what} ({total})")

        yield report
