"""`harken watch`."""

import json
import time
from typing import Annotated

import typer

from harken.cli import options
from harken.cli.display import printable, tell
from harken.errors import HarkenError
from harken_client import DEFAULT_ENDPOINT, Detection, Message, Status, Subscriber, Utterance


def watch(
    endpoints: Annotated[
        list[str] | None, typer.Argument(metavar="[ENDPOINT]...", help=f"[default: {DEFAULT_ENDPOINT}]")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also show utterances and every status.")] = False,
    as_json: options.Json = False,
) -> None:
    """Show what daemons hear.

    Example: harken watch --json
    """
    states: dict[str, str] = {}
    try:
        with Subscriber(*endpoints or []) as subscriber:
            tell(f"Waiting for {', '.join(endpoints or [DEFAULT_ENDPOINT])}")
            while message := subscriber.receive():
                is_news = isinstance(message, Detection)
                if isinstance(message, Status):
                    is_news, states[message.daemon] = states.get(message.daemon) != message.state, message.state
                if is_news or everything:
                    print(json.dumps({"type": message.type, **vars(message)}) if as_json else line(message), flush=True)
    except ValueError as error:
        raise HarkenError(str(error)) from None


def line(message: Message) -> str:
    match message:
        case Detection():
            text = f"heard “{message.label}” at {message.start:.2f}-{message.end:.2f} s, confidence {message.confidence:.2f}"
        case Utterance():
            text = f"sound at {message.start:.2f}-{message.end:.2f} s, {message.level:.0f} dBFS"
        case Status():
            text = f"{message.state}: {message.detail or message.source}"
    return printable(f"{time.strftime('%H:%M:%S', time.localtime(message.time))}  {message.daemon}  {text}")
