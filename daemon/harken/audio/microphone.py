"""The microphone, through PortAudio."""

import queue
import threading
from typing import Any, NamedTuple

import numpy as np

from harken.audio import RATE
from harken.audio.convert import Converter
from harken.audio.sources import BACKLOG, BLOCK_SECONDS, Block
from harken.errors import HarkenError

_DEAD_AFTER = 3.0  # seconds without a block


class Device(NamedTuple):
    number: int
    name: str
    channels: int
    rate: int
    is_default: bool


def _portaudio() -> Any:
    """Imported late: it fails without PortAudio, which files, pipes and the demo do not need."""
    try:
        import sounddevice
    except OSError:
        raise HarkenError("PortAudio is not installed: run `sudo apt install libportaudio2`") from None
    except Exception as error:
        raise HarkenError(f"PortAudio did not start ({error}): check the sound server") from None
    return sounddevice


def devices() -> list[Device]:
    sd = _portaudio()
    return [
        Device(n, d["name"], d["max_input_channels"], round(d["default_samplerate"]), n == sd.default.device[0])
        for n, d in enumerate(sd.query_devices())
        if d["max_input_channels"]
    ]


def find(name: str | None) -> Device:
    """By its name, its number or a part of its name; or the default."""
    found = devices()
    if name is None:
        matches = [device for device in found if device.is_default] or found[:1]
    else:
        matches = [device for device in found if name in (device.name, str(device.number))][:1]
        matches = matches or [device for device in found if name.casefold() in device.name.casefold()]
    if len(matches) > 1:
        raise HarkenError(f"{name!r} fits several microphones: choose {' or '.join(repr(d.name) for d in matches)}")
    if not matches:
        which = "" if name is None else f" named {name!r}"
        raise HarkenError(f"there is no microphone{which}, or it is busy: plug it in, and see `harken devices`")
    return matches[0]


class Microphone:
    """PortAudio's capture thread only copies into a bounded queue. When that is full, the oldest block goes."""

    def __init__(self, name: str | None = None) -> None:
        device = find(name)
        self.name = device.name
        self._queue: queue.SimpleQueue[tuple[int, bytes]] = queue.SimpleQueue()
        self._captured = self._delivered = 0  # samples
        self._waited = 0.0
        self._stream = self._open(device)

    def _open(self, device: Device) -> Any:
        sd = _portaudio()
        # Two channels where there are two, because the live one may be either. Some arrays offer only all of theirs.
        for self._channels in dict.fromkeys((min(2, device.channels), device.channels, 1)):
            for self._rate in dict.fromkeys((RATE, device.rate, 48_000, 44_100)):
                size = round(self._rate * BLOCK_SECONDS)
                try:
                    stream = sd.RawInputStream(
                        self._rate, size, device.number, self._channels, "float32", callback=self._capture
                    )
                    stream.start()
                except sd.PortAudioError:
                    continue
                self._converter = Converter(self._rate, self._channels)
                return stream
        raise HarkenError(f"cannot open the microphone {device.name!r}: stop the program that holds it, or replug it")

    def _capture(self, data: Any, count: int, *_: Any) -> None:
        if self._queue.qsize() >= BACKLOG:
            self._queue.get()
        self._queue.put((self._captured, bytes(data)))
        self._captured += count

    def read(self, timeout: float) -> Block | None:
        try:
            first, data = self._queue.get(timeout=timeout)
        except queue.Empty:
            self._waited += timeout
            if self._waited > _DEAD_AFTER:
                raise HarkenError(
                    f"the microphone {self.name!r} stopped giving audio: check it and the sound server"
                ) from None
            return None
        block = np.frombuffer(data, np.float32).reshape(-1, self._channels)
        lost, self._delivered, self._waited = first - self._delivered, first + len(block), 0.0
        return Block(self._converter.push(block), lost / self._rate)

    def close(self) -> None:
        # Closing a frozen stream hangs for a minute.
        closer = threading.Thread(target=self._stream.close, daemon=True)
        closer.start()
        closer.join(0.5)
