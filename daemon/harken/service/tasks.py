"""Work that one thread hands to another."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from harken.errors import HarkenError
from harken.service.logs import log


class Task:
    def __init__(self, work: Callable[[], Any]) -> None:
        self._work = work
        self.future: Future[Any] = Future()

    def run(self) -> None:
        """A request that fails must not take the listener with it."""
        try:
            self.future.set_result(self._work())
        except HarkenError as error:
            self.future.set_exception(error)
        except Exception as error:
            log.exception("a request failed unexpectedly")
            self.future.set_exception(HarkenError(f"the daemon could not do that ({error!r}): see its log"))
