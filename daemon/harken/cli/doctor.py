"""`harken doctor`."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harken.cli import options
from harken.cli.control import Keys, connect, status_if_running
from harken.cli.display import printable, tell
from harken.errors import HarkenError
from harken.service.config import load

if TYPE_CHECKING:
    from harken.service.checks import Finding


def doctor(
    config: options.ConfigFile = None,
    model: options.ConfiguredModel = None,
    device: options.Device = None,
    channel: options.Channel = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
    seconds: Annotated[int, typer.Option(min=1, max=60, help="How long to listen.")] = 4,
    as_json: options.Json = False,
) -> None:
    """Check the microphone, the model and the sockets, and say what to do. The exit status is 1 if there is a problem.

    Example: harken doctor
    """
    flags = {"model": model, "device": device, "channel": channel, "publish": publish, "control": control}
    has_problem = False
    for found in _findings(config, flags, keys, seconds):
        line = printable(f"{found.verdict:8} {found.check:14} {found.text}")
        print(json.dumps(found._asdict()) if as_json else line, flush=True)
        has_problem |= found.verdict == "problem"
    raise typer.Exit(has_problem)


def _findings(file: Path | None, flags: dict[str, Any], keys: Path | None, seconds: int) -> "Iterator[Finding]":
    from harken.service import checks

    try:
        config = load(file, **flags)
    except HarkenError as error:
        yield checks.Finding("Configuration", "problem", str(error))
        return
    yield checks.Finding("Configuration", "ok", "valid")
    ask, daemon = connect(None, None, config.control_endpoint, keys), None
    try:
        daemon = status_if_running(ask)
    except HarkenError as error:
        yield checks.Finding("Sockets", "problem", str(error))
    else:
        yield from checks.sockets(config, daemon)
    yield from checks.model(Path(daemon["model"]) if daemon and not flags["model"] else config.model)
    yield from checks.permissions(config)
    prompt = functools.partial(tell, f"Listening for {seconds} s: say a command, from where you usually would.")
    if daemon:
        yield from checks.daemons_microphone(lambda: ask("status"), seconds, prompt)
    else:
        yield from checks.own_microphone(config.device, config.channel, seconds, prompt)
