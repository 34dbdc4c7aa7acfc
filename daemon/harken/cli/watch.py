"""`harken watch`."""

import json
import time
from dataclasses import asdict
from typing import Annotated

import typer

from harken.cli import options, subscribing
from harken.cli.display import printable, tell
from harken_client import Attention, Detection, Message, NearMiss, Notice, SoundEnd, Status, Subscriber, Utterance


def watch(
    endpoints: subscribing.Endpoints = None,
    everything: Annotated[bool, typer.Option("--all", help="Also near misses, ends of sounds and all else.")] = False,
    best: subscribing.Best = False,
    keys: subscribing.KeyFolders = None,
    as_json: options.Json = False,
) -> None:
    """Show what daemons hear.

    Example: harken watch --json
    """
    states: dict[str | None, tuple[str, str]] = {}

    def report(notice: Notice) -> None:
        tell(str(notice))
        states.pop(notice.daemon, None)  # so that its next status is shown

    also = [Attention, SoundEnd, NearMiss] if everything else []
    with subscribing.subscribe(Subscriber, endpoints, keys, best=best, also=also, on_notice=report) as subscriber:
        tell(f"Waiting for {', '.join(subscriber.endpoints)}")
        while message := subscriber.receive():
            is_news = isinstance(message, Detection)
            if isinstance(message, Status):
                state = message.state, message.detail
                is_news, states[message.daemon] = states.get(message.daemon) != state, state
            if is_news or everything:
                print(json.dumps({"type": message.type, **asdict(message)}) if as_json else line(message), flush=True)


def line(message: Message) -> str:
    match message:
        case Detection() | NearMiss():
            verb = "heard" if isinstance(message, Detection) else "nearly heard"
            span = f"{message.start:.2f}-{message.end:.2f} s"
            slots = ", ".join(f"{name}={value}" for name, value in message.slots.items())
            what = f"“{message.label}” ({slots})" if slots else f"“{message.label}”"
            text = f"{verb} {what} at {span}, confidence {message.confidence:.2f}"
        case SoundEnd():
            text = f"“{message.label}” stopped after {message.seconds:.1f} s"
        case Attention():
            text = f"{'attending' if message.attending else 'no longer attending'} after “{message.label}”"
        case Utterance():
            text = f"utterance at {message.start:.2f}-{message.end:.2f} s, {message.level:.0f} dBFS"
        case Status():
            text = f"{message.state}: {message.detail or message.source}"
    return printable(f"{time.strftime('%H:%M:%S', time.localtime(message.time))}  {message.daemon}  {text}")
