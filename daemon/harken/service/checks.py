"""What `harken doctor` looks at. Each finding that is not good says what to do."""

import grp
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from harken.audio.meter import CLIPPING, SILENCE, Reading, report
from harken.audio.microphone import Microphone
from harken.audio.sources import Block
from harken.errors import HarkenError
from harken.model import store
from harken.model.description import describe
from harken.service import endpoints
from harken.service.config import Config
from harken.service.sockets import Sockets
from harken_client.wording import counted

_FAINT, _NOISY, _LEAST_CONTRAST = -45.0, -40.0, 12.0  # dBFS, dBFS and dB


class Finding(NamedTuple):
    check: str
    verdict: Literal["ok", "warning", "problem"]
    text: str


def own_microphone(
    device: str | None, channel: int | None, seconds: float, prompt: Callable[[], None]
) -> Iterator[Finding]:
    blocks = [Block(np.zeros(0, np.float32))]
    try:
        with closing(Microphone(device, channel)) as microphone:
            prompt()
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                blocks += [block] if (block := microphone.read(0.2)) else []
            if microphone.fault:
                raise HarkenError(microphone.fault)
    except HarkenError as error:
        yield Finding("Device", "problem", str(error))
    else:
        yield Finding("Device", "ok", microphone.name)
        samples = np.concatenate([block.samples for block in blocks])
        yield from _judge([report(samples, [block.unmixed for block in blocks if block.unmixed])])


def daemons_microphone(
    status: Callable[[], dict[str, Any]], seconds: float, prompt: Callable[[], None]
) -> Iterator[Finding]:
    if (found := status())["state"] == "deaf":
        yield Finding("Device", "problem", found["detail"])
        return
    prompt()
    readings: list[dict[str, Any]] = []
    end = time.monotonic() + seconds
    while not readings or time.monotonic() < end:
        time.sleep(0.5)
        readings.append(status())
    yield Finding("Device", "ok", f"{found['source']}, through the daemon")
    yield from _judge(readings)


def _judge(reports: list[dict[str, Any]]) -> Iterator[Finding]:
    yield from sound(heard := _extremes(reports))
    if len(channels := list(zip(*(found.get("channels", ()) for found in reports), strict=False))) < 2:
        return
    for number, channel in enumerate(channels):
        peak, noise, clipped = _extremes(channel)
        text = "silent" if peak <= SILENCE else f"{peak:.0f} dBFS at the loudest, noise {noise:.0f} dBFS"
        text += f", {clipped:.1%} clipped" * (clipped > CLIPPING) + ", in use" * channel[-1]["used"]
        is_better = heard.peak < _FAINT <= peak and not channel[-1]["used"]
        advice = f": if that was your voice, set `channel = {number}`" * is_better
        yield Finding(f"Channel {number}", "warning" if is_better else "ok", text + advice)


def _extremes(reports: Sequence[dict[str, Any]]) -> Reading:
    peaks, noises, clipped = ([found[name] for found in reports] for name in Reading._fields)
    return Reading(max(peaks), min(noises), max(clipped))


def sound(reading: Reading) -> Iterator[Finding]:
    peak, noise, clipped = reading
    mixer = "`alsamixer` (F6 chooses the card, F4 shows capture)"
    if peak <= SILENCE:
        yield Finding("Level", "problem", f"it gives only silence: unmute it in {mixer}, or choose another --device")
    elif peak < _FAINT:
        yield Finding("Level", "warning", f"only {peak:.0f} dBFS: if you spoke, come closer or turn it up in {mixer}")
    elif peak < noise + _LEAST_CONTRAST:
        yield Finding("Level", "warning", "nothing stood out from the noise: if you spoke, come closer")
    else:
        yield Finding("Level", "ok", f"{peak:.0f} dBFS at the loudest")
    if clipped > CLIPPING:
        yield Finding("Clipping", "warning", f"{clipped:.1%} of samples are at full scale: turn it down in {mixer}")
    else:
        yield Finding("Clipping", "ok", "none")
    if noise > _NOISY:
        yield Finding("Noise", "warning", f"{noise:.0f} dBFS: move it away from fans and speakers, or turn it down")
    else:
        yield Finding("Noise", "ok", f"{noise:.0f} dBFS")


def permissions(config: Config, cards: Path = Path("/dev/snd")) -> Iterator[Finding]:
    found = []
    if closed := [card for card in cards.glob("pcmC*c") if not os.access(card, os.R_OK | os.W_OK)]:
        group = next((g.gr_name for g in grp.getgrall() if g.gr_gid == closed[0].stat().st_gid), "audio")
        remedy = f"run `sudo usermod -aG {group} $USER`, and log in again"
        found.append(Finding("Permissions", "problem", f"you may not open {closed[0]}: {remedy}"))
    for secret in (config.model, *(config.keys.rglob("*.key_secret") if config.keys else ())):
        if os.access(secret, os.R_OK) and secret.stat().st_mode & 0o007:
            found.append(Finding("Permissions", "warning", f"other users can read {secret}: `chmod 600` it"))
    if os.access(config.model, os.R_OK) and not os.access(config.model.resolve().parent, os.W_OK):
        found.append(Finding("Permissions", "warning", f"to add takes, make {config.model.parent} writable"))
    yield from found or [Finding("Permissions", "ok", "nothing is closed to you, or open to others")]


def _lacks_takes(row: dict[str, Any]) -> bool:
    """Typed commands need none, and one is enough for a signal or for a word of a sentence."""
    return len(row["takes"]) < 3 and not row["sentences"] and row["sound"] != "signal" and row["kind"] != "word"


def model(path: Path) -> Iterator[Finding]:
    try:
        (contents := store.read(path)).check_recordings()
    except HarkenError as error:
        yield Finding("Model", "problem", str(error))
        return
    if contents.compiled is None:
        yield Finding("Model", "warning", "it has to be compiled, so the next start is slow: run `harken rebuild`")
    elif not (rows := describe(contents)):
        yield Finding("Model", "problem", f"{path} holds no commands: add one with `harken record` or `harken type`")
    elif weak := [repr(row["label"]) for row in rows if _lacks_takes(row) or row["confusable"]]:
        yield Finding("Model", "warning", f"too few takes, or confusable: {', '.join(weak)}: see `harken list`")
    else:
        yield Finding("Model", "ok", f"{path}, with {counted(len(rows), 'command')}")
    if shutil.disk_usage(path.parent).free < path.stat().st_size + (10 << 20):
        yield Finding("Model", "warning", "its disk is too full for a change to be saved: free some space")


def sockets(config: Config, daemon: dict[str, Any] | None) -> Iterator[Finding]:
    if daemon is None:
        try:
            with closing(Sockets(config.keys)) as trial:
                trial.events(config.publish)
                trial.control(config.control_endpoint)
        except HarkenError as error:
            yield Finding("Sockets", "problem", str(error))
        else:
            yield Finding("Sockets", "ok", f"no daemon is running, and {config.publish} is free for one")
        return
    reach = "this machine only" if endpoints.is_local(daemon["publish"]) else "clients with an allowed key"
    yield Finding("Sockets", "ok", f"the daemon publishes on {daemon['publish']}, for {reach}")
    if daemon["state"] == "paused":
        yield Finding("Daemon", "warning", "it is paused: run `harken resume`")
    if daemon["detail"] and daemon["state"] != "deaf":
        yield Finding("Daemon", "warning", daemon["detail"])
    if daemon["dropped"] > 0.001 * daemon["seconds"]:
        lost = f"it has lost {daemon['dropped']:.0f} s of audio: see its log, and what else loads the machine"
        yield Finding("Daemon", "warning", lost)
