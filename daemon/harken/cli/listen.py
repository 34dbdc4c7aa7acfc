"""`harken listen`."""

import contextlib
import logging
import signal
import socket
from typing import TYPE_CHECKING, Annotated

import typer

from harken.cli import options
from harken_client.wire import DEFAULT_ENDPOINT

if TYPE_CHECKING:
    from harken.audio.sources import Source


def listen(
    model: options.Model = options.DEFAULT_MODEL,
    device: options.Device = None,
    publish: Annotated[str, typer.Option(metavar="ENDPOINT", help="Where subscribers connect.")] = DEFAULT_ENDPOINT,
    name: Annotated[str | None, typer.Option(help="The daemon's name in messages. [default: the host name]")] = None,
    sensitivity: options.Sensitivity = 0.5,
    file: Annotated[
        str | None, typer.Option("--input", metavar="FILE", help="Listen to a file, or with - to raw 16-bit PCM.")
    ] = None,
    rate: Annotated[int, typer.Option(help="Of raw PCM.")] = 16_000,
    channels: Annotated[int, typer.Option(help="Of raw PCM.")] = 1,
    fast: Annotated[bool, typer.Option("--fast", help="Read the file at full speed, not in real time.")] = False,
    await_subscriber: Annotated[
        bool, typer.Option("--await-subscriber", help="Start once someone subscribes.")
    ] = False,
) -> None:
    """Run the daemon: listen, and publish what is heard.

    Example: harken listen --device USB --name kitchen
    """
    from harken.detection.detector import Detector
    from harken.detection.vocabulary import OutdatedModel, Vocabulary
    from harken.service.daemon import Daemon
    from harken.service.publisher import Publisher

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        vocabulary = Vocabulary.read(model)
    except OutdatedModel:
        from harken.api import load

        vocabulary = load(model)
    with contextlib.closing(Publisher(publish, name or socket.gethostname())) as publisher:
        detector = Detector(vocabulary, sensitivity=sensitivity)
        detector.warm_up()
        while await_subscriber and not publisher.has_new_subscriber(0.2):
            pass
        with contextlib.closing(_source(device, file, rate, channels, fast)) as source:
            daemon = Daemon(detector, source, publisher)
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, lambda *_: daemon.stop())
            daemon.run()


def _source(device: str | None, file: str | None, rate: int, channels: int, fast: bool) -> "Source":
    from harken.audio.sources import ThreadedSource, paced, raw_pcm

    if file is None:
        from harken.audio.microphone import Microphone

        return Microphone(device)
    if file == "-":
        return ThreadedSource("stdin", raw_pcm(0, rate, channels))
    from harken.audio.files import stream_file

    return ThreadedSource(file, stream_file(file) if fast else paced(stream_file(file)))
