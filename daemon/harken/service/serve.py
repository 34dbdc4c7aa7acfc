"""The daemon's parts, started in order and stopped in reverse."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING

from harken.service import requests
from harken.service.config import Config
from harken.service.control import ControlServer
from harken.service.logs import log
from harken.service.notify import Notifier
from harken.service.pauses import pause_left
from harken.service.publisher import Publisher
from harken.service.sockets import Sockets

if TYPE_CHECKING:
    from harken.audio.sources import Source

_AGAIN = "HARKEN_HAS_COMPILED"


def serve(
    read_config: Callable[[], Config], open_source: "Callable[[Config], Source]", *, await_subscriber: bool = False
) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until there is something to reload
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the listener has no use for a pool of threads
    config, notifier = read_config(), Notifier()
    with ExitStack() as parts:
        sockets = parts.enter_context(closing(Sockets(config.keys)))
        publisher = Publisher(sockets.events(config.publish), config.name)
        server = parts.enter_context(closing(ControlServer(sockets.control(config.control_endpoint))))

        # Only now, so that a second daemon is refused before it has spent seconds on numba.
        from harken.detection.detector import Detector
        from harken.native import jit
        from harken.service.daemon import Daemon
        from harken.service.handlers import Handlers
        from harken.service.library import Library

        library = parts.enter_context(closing(Library(config.model)))
        detector = Detector(library.open(), sensitivity=config.sensitivity)
        if jit.newly_cached and not await_subscriber and _AGAIN not in os.environ:
            # The compiler's 100 MiB would stay for the daemon's whole life. A new image only loads what it made.
            parts.close()
            os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {_AGAIN: "1"})
        while await_subscriber and not publisher.has_new_subscriber():
            time.sleep(0.02)
        gc.freeze()  # a full collection of numba's objects would hold up the audio, and the exit
        source = parts.enter_context(closing(open_source(config)))
        daemon = Daemon(detector, source, publisher, notifier, lambda: library.problem)
        handlers = server.handle = Handlers(daemon, library, config, read_config)
        library.watch(
            lambda vocabulary, renamed: daemon.call(lambda: daemon.use(vocabulary, renamed)),
            lambda vocabulary: daemon.call(lambda: daemon.try_out(vocabulary)),
        )
        threading.excepthook = lambda failure: daemon.stop(failure.exc_value)  # no part may die unnoticed
        signal.signal(signal.SIGHUP, lambda *_: daemon.soon(lambda: handlers(requests.Reload())))
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: daemon.stop())
        log.info("publishing on %s", config.publish)
        if seconds := pause_left(config):
            log.warning("still paused, as before the restart: `harken resume` ends that")
            daemon.pause(seconds)
        daemon.run()
