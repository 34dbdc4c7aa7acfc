"""The options of the commands that subscribe to daemons."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from harken.cli.display import tell
from harken.errors import HarkenError
from harken.service.config import load
from harken_client.inbox import Inbox

Kind = TypeVar("Kind", bound=Inbox)

Endpoints = Annotated[
    list[str] | None, typer.Argument(metavar="[ENDPOINT]...", help="The daemons. [default: the one on this machine]")
]
KeyFolders = Annotated[
    list[Path] | None,
    typer.Option("--keys", metavar="DIR", help="A client's folder from `harken keys`: one, or one for each endpoint."),
]
Best = Annotated[bool, typer.Option("--best/--every", help="Of a command that several daemons heard.")]


def reachable(endpoint: str) -> str:
    """A socket that is bound to every address is reached through loopback."""
    return re.sub(r"^tcp://(\*|0\.0\.0\.0):", "tcp://127.0.0.1:", endpoint)


def subscribe(kind: type[Kind], endpoints: list[str] | None, keys: list[Path] | None, **options: Any) -> Kind:
    keys = keys or []
    if not endpoints:
        endpoints = [reachable((config := load()).publish)]
        if config.keys and not keys and config.publish.startswith("tcp:"):
            tell("The daemon is configured with keys: make one with `harken keys NAME`, and give it with --keys.")
    if len(keys) not in (0, 1, len(endpoints)):
        raise HarkenError(f"{len(keys)} --keys for {len(endpoints)} endpoints: give one, or one for each in order")
    try:
        return kind(*endpoints, keys=keys[0] if len(keys) == 1 else dict(zip(endpoints, keys, strict=False)), **options)
    except ValueError as error:
        raise HarkenError(str(error)) from None
