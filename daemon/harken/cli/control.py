"""Commands that talk to a running daemon."""

import json
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from harken.cli import options
from harken.cli.changing import tell_unmended
from harken.cli.display import printable, tell
from harken.cli.subscribing import reachable
from harken.errors import HarkenError
from harken.service.config import load
from harken_client.control import Control, ControlError, control_endpoint


class Verdict(StrEnum):
    right = "right"
    wrong = "wrong"


Keys = Annotated[
    Path | None, typer.Option("--keys", metavar="DIR", help="A client's folder from `harken keys`, for TCP control.")
]
ClipId = Annotated[str | None, typer.Argument(metavar="[CLIP]", help="From `harken clips`. [default: the latest]")]
Ask = Callable[..., dict[str, Any]]


def connect(config: Path | None, publish: str | None, control: str | None, keys: Path | None) -> Ask:
    """The daemon is found as `harken listen` would place it, given the same flags."""
    endpoint = control or (control_endpoint(publish) if publish else load(config).control_endpoint)
    client = Control(reachable(endpoint), keys=keys)

    def ask(command: str, **arguments: Any) -> dict[str, Any]:
        try:
            return client.request(command, **arguments)
        except ControlError as error:
            hint = ", or give the --publish or --config that it was started with" if error.code == "absent" else ""
            raise HarkenError(f"{error}{hint}") from error

    return ask


def status_if_running(ask: Ask) -> dict[str, Any] | None:
    try:
        return ask("status")
    except HarkenError as error:
        if isinstance(error.__cause__, ControlError) and error.__cause__.code == "absent":
            return None
        raise


def _show(found: dict[str, Any]) -> None:
    print(printable(f"{found['daemon']}: {found['state']}" + (f": {found['detail']}" if found["detail"] else "")))


def status(
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
    as_json: options.Json = False,
) -> None:
    """Show how the daemon is doing. The exit status is 1 if it is deaf or not running.

    Example: harken status
    """
    found = connect(config, publish, control, keys)("status")
    if as_json:
        print(json.dumps(found))
    else:
        _show(found)
        lines = {
            "Source": f"{found['source']}, at {found['level']:.0f} dBFS",
            "Commands": ", ".join(found["labels"]),
            "Sensitivity": found["sensitivity"],
            "Model": found["model"],
            "Events": found["publish"],
            "Running": f"{found['uptime'] / 3600:.1f} hours, as process {found['pid']}",
            "Detections": found["detections"],
            "Audio lost": f"{found['dropped']:.1f} s",
        }
        for name, value in lines.items():
            print(printable(f"  {name:12} {value}"))
    raise typer.Exit(found["state"] == "deaf")


def pause(
    seconds: Annotated[float | None, typer.Argument(metavar="[SECONDS]", help="[default: until `resume`]")] = None,
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
) -> None:
    """Stop detecting for a while.

    Example: harken pause 3600
    """
    if seconds is not None and not 0 < seconds <= 1e9:
        raise HarkenError(f"cannot pause for {seconds:g} s: give a number of seconds above 0, or none")
    _show(connect(config, publish, control, keys)("pause", seconds=seconds))


def resume(
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
) -> None:
    """Detect again after a pause.

    Example: harken resume
    """
    _show(connect(config, publish, control, keys)("resume"))


def reload(
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
) -> None:
    """Make the daemon read its configuration and its model again.

    Example: harken reload
    """
    _show(connect(config, publish, control, keys)("reload"))


def sensitivity(
    value: Annotated[float, typer.Argument(min=0, max=1, help="0 to 1. Higher hears more, and is wrong more often.")],
    label: Annotated[str | None, typer.Option(help="Only this command's, which is saved in the model.")] = None,
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
) -> None:
    """Change the running daemon's sensitivity.

    Example: harken sensitivity 0.7
    """
    connect(config, publish, control, keys)("sensitivity", value=value, label=label)
    if label is None:
        print(f"The sensitivity is {value:g} until the daemon restarts. To keep it, put it in the configuration.")
    else:
        print(printable(f"The sensitivity of “{label}” is {value:g}."))


def clips(
    save: Annotated[str | None, typer.Option(metavar="CLIP", help="Write this clip to CLIP.wav instead.")] = None,
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
    as_json: options.Json = False,
) -> None:
    """List the recent detections and near misses, which the daemon holds in memory.

    Example: harken clips
    """
    ask = connect(config, publish, control, keys)
    if save:
        wav = ask("audio", id=save)["wav"]
        try:
            (path := Path(f"{save}.wav")).write_bytes(wav)
        except OSError as error:
            raise HarkenError(f"cannot write {path}: {error.strerror}: run this in another folder") from None
        print(f"Wrote {path}")
    elif not (recent := ask("clips")["clips"]):
        tell("Nothing has been heard yet.")
    else:
        for clip in recent:
            print(json.dumps(clip) if as_json else _line(clip))


def _line(clip: dict[str, Any]) -> str:
    what = f"{clip['type'].replace('_', ' '):9}  {clip['confidence']:.2f}  {clip['label']}"
    kept = f"  (kept as {clip['kept']})" if clip["kept"] else ""
    return printable(f"{clip['id']}  {clip['age']:5.0f} s ago  {what}{kept}")


def mark(
    verdict: Annotated[Verdict, typer.Argument(metavar="right|wrong", help="Whether it should have fired.")],
    clip: ClipId = None,
    label: Annotated[str | None, typer.Option(help="The command, if not the one that it matched.")] = None,
    new: Annotated[bool, typer.Option("--new", help="--label is a new command.")] = False,
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Keys = None,
) -> None:
    """Teach the model from a recent clip, which is then kept in it.

    Without a clip, `wrong` means the latest detection, and `right` the latest detection or near miss.
    The exit status is 1 if the model still gets the clip wrong.

    Example: harken mark wrong
    """
    ask, wrong = connect(config, publish, control, keys), verdict == Verdict.wrong
    kinds = ("detection",) if wrong else ("detection", "near_miss")
    found = [c for c in ask("clips")["clips"] if (c["id"] == clip if clip else c["type"] in kinds)]
    if not found:
        raise HarkenError("the daemon holds no such clip: `harken clips` lists the recent ones")
    tell(f"Learning from {_line(found[0])}")
    reply = ask("keep", clips=[found[0]["id"]], label=label, wrong=wrong, new=new or None)
    for unmended in reply["unmended"]:
        tell_unmended(unmended["why"], unmended["remedy"])
    if reply["unmended"]:
        raise typer.Exit(1)
    print(printable(f"Kept as {'not ' if wrong else ''}“{label or found[0]['label']}”."))
