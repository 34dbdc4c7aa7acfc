"""The options of the commands that subscribe to daemons."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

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


def reachable(publish: str) -> str:
    """A daemon that publishes on every address is reached through loopback."""
    return re.sub(r"^tcp://(\*|0\.0\.0\.0):", "tcp://127.0.0.1:", publish)


def subscribe(kind: type[Kind], endpoints: list[str] | None, keys: list[Path] | None, **options: Any) -> Kind:
    endpoints, keys = endpoints or [reachable(load().publish)], keys or []
    if len(keys) not in (0, 1, len(endpoints)):
        raise HarkenError(f"{len(keys)} --keys for {len(endpoints)} endpoints: give one, or one for each in order")
    try:
        return kind(*endpoints, keys=keys[0] if len(keys) == 1 else dict(zip(endpoints, keys, strict=False)), **options)
    except ValueError as error:
        raise HarkenError(str(error)) from None
