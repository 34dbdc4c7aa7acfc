"""The `harken` command."""

import sys

import typer

from harken.cli.display import tell
from harken.errors import HarkenError

app = typer.Typer(
    help="Listen for commands that you record a few times, in any language.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app(prog_name="harken")
    except HarkenError as error:
        tell(f"harken: {error}")
        sys.exit(1)
