"""Commands that use the microphone themselves."""

import contextlib
import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from harken.cli import options, summary
from harken.cli.display import printable, progress, table, tell
from harken.errors import HarkenError

if TYPE_CHECKING:
    from harken.arrays import Floats
    from harken.audio.sources import Source
    from harken.enrolment.recorder import TakeRecorder


def devices() -> None:
    """List the microphones.

    Example: harken devices
    """
    from harken.audio import microphone

    if not (found := microphone.devices()):
        raise HarkenError("there is no microphone, or all are busy: plug one in, and join the group `audio`")
    rows = [(d.number, d.name, d.channels, d.rate, "default" if d.is_default else "") for d in found]
    table(["Number", "Name", "Channels", "Rate", ""], rows)


def record(
    label: options.Label,
    takes: Annotated[int, typer.Option(min=1, max=50, help="How many times to say it.")] = 3,
    device: options.Device = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Record a command a few times, straight into the model.

    Example: harken record "lights on"
    """
    import numpy as np

    from harken.audio.microphone import Microphone
    from harken.enrolment.editing import editing
    from harken.enrolment.importing import add_take
    from harken.enrolment.recorder import TakeRecorder
    from harken.features import STEP
    from harken.model import store
    from harken.model.catalogue import clean_label

    label = clean_label(label)
    store.check_editable(model)  # before the user has spoken for nothing
    TakeRecorder().push(np.zeros(STEP, np.float32))  # the first use compiles, and must not cost the first word
    recorded: list[Floats] = []
    try:
        with contextlib.closing(Microphone(device)) as microphone:
            recorder = TakeRecorder()
            while len(recorded) < takes:
                tell(f"Take {len(recorded) + 1} of {takes}: say “{label}”, then pause.")
                recorded.append(_one_take(microphone, recorder))
                if np.mean(abs(recorded[-1]) > 0.99) > 0.002:
                    tell("That take clipped. Step back a little, or turn the microphone down.")
    finally:  # the takes so far are kept, whatever stopped the rest
        if recorded:
            with progress() as report, editing(model, report, create=True) as contents:
                for number, samples in enumerate(recorded, 1):
                    try:
                        add_take(contents, label, samples, time.strftime(f"%Y-%m-%d %H.%M #{number}"))
                    except HarkenError as error:
                        tell(f"Skipped {error}")
                contents.catalogue.command(label)
            summary.show(contents, model)


def _one_take(source: "Source", recorder: "TakeRecorder") -> "Floats":
    try:
        while True:
            if (block := source.read(0.2)) and (take := recorder.push(block.samples)) is not None:
                return take
            _meter(f"{'█' * max(0, min(35, round((recorder.level + 70) / 2))):·<35} {recorder.level:4.0f} dBFS")
    finally:
        _meter("")


def _meter(line: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{printable(line)}\x1b[K", end="", file=sys.stderr, flush=True)
