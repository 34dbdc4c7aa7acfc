"""Which actions a detection starts."""

import asyncio
import logging
import math
import ssl
from collections.abc import Sequence

import httpx

from harken_client import clock
from harken_client.actions.perform import call_webhook, run_program
from harken_client.actions.rules import FIELDS, Action, did_you_mean
from harken_client.subscriber import AsyncSubscriber
from harken_client.wire import Detection, Status

log = logging.getLogger("harken_client")


class Runner:
    """Each action is a task of its own, so that a slow one holds up no other."""

    def __init__(self, actions: Sequence[Action]) -> None:
        self._actions = actions
        self._running: dict[Action, asyncio.Task[None]] = {}
        self._started: dict[Action, float] = {}
        self._woken: dict[Action, float] = {}
        self._labels: dict[str, list[str]] = {}  # by daemon
        self._http = httpx.AsyncClient(
            verify=ssl.create_default_context(),  # the system's authorities, to which a home adds its own
            trust_env=False,  # a proxy is no way to the next room
            timeout=None,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )

    async def run(self, subscriber: AsyncSubscriber) -> None:
        """Until it is cancelled, which also ends the actions that are running."""
        async with self._http:
            try:
                while True:
                    match message := await subscriber.receive():
                        case Detection():
                            self._hear(message)
                        case Status():
                            self._check_labels(message)
            finally:
                for task in self._running.values():
                    task.cancel()
                await asyncio.gather(*self._running.values(), return_exceptions=True)

    def _check_labels(self, status: Status) -> None:
        if self._labels.get(status.daemon) == status.labels:
            return
        self._labels[status.daemon] = status.labels
        log.info("%r listens for %d commands", status.daemon, len(status.labels))
        actions = [action for action in self._actions if action.daemon in (None, status.daemon)]
        for label in dict.fromkeys(label for action in actions for label in (action.label, action.after) if label):
            if label not in status.labels:
                hint = did_you_mean(label, status.labels) or ": enrol it, or mend the actions file"
                log.warning("%r has no command %r%s", status.daemon, label, hint)

    def _hear(self, detection: Detection) -> None:
        now = clock.now()
        for action in self._actions:
            if action.label == detection.label and action.daemon in (None, detection.daemon):
                if reason := self._objection(action, now, now - (detection.end - detection.start)):
                    log.info("%r: did not %s: %s", action.label, action.target, reason)
                else:
                    self._started[action] = now
                    self._running[action] = asyncio.create_task(self._perform(action, detection))
            if action.after == detection.label:  # in any room, as another may have heard the wake word best
                self._woken[action] = now

    def _objection(self, action: Action, now: float, began: float) -> str | None:
        if action.after and began - self._woken.get(action, -math.inf) > action.within:
            return f"{action.after!r} was not said in the {action.within:g} s before"
        if now - self._started.get(action, -math.inf) < action.cooldown:
            return "it is cooling down"
        if action in self._running and not self._running[action].done():
            return "it is still running"
        return None

    async def _perform(self, action: Action, detection: Detection) -> None:
        fields = {name: getattr(detection, name) for name in FIELDS}
        try:
            async with asyncio.timeout(action.timeout):
                fault = await (run_program(action, fields) if action.run else call_webhook(action, fields, self._http))
        except TimeoutError:
            fault = f"it took over {action.timeout:g} s, and was stopped"
        if fault:
            log.warning("%r: %s: failed: %s", action.label, action.target, fault)
        else:
            log.info("%r: %s: done", action.label, action.target)
