"""The page on a socket, and its webhooks beside it."""

import asyncio
import signal
import socket
from collections.abc import Callable, Iterable
from contextlib import suppress

import anyio
import uvicorn

from harken.errors import HarkenError
from harken.model.renames import taught
from harken.web.access import Guard
from harken.web.actions import Actions
from harken.web.app import make_app
from harken.web.feed import Feed
from harken_client import AsyncSubscriber, Control, ControlError, Status


def serve(
    listener: socket.socket,
    token: str,
    hosts: Iterable[str],
    control: Control,
    subscribe: Callable[..., AsyncSubscriber],
    actions: Actions,
) -> None:
    """Until SIGTERM or Ctrl-C."""
    app = Guard(make_app(control, Feed(subscribe), actions), token, hosts)
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_level="warning", limit_concurrency=64, timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)
    for number in (signal.SIGTERM, signal.SIGINT):  # uvicorn passes the signal on once it has stopped
        signal.signal(number, server.handle_exit)

    async def main() -> None:
        with subscribe(on_notice=lambda _: None) as subscriber:  # the page itself shows when the daemon is away
            async with asyncio.TaskGroup() as tasks:
                webhooks = tasks.create_task(actions.runner.run(subscriber))
                following = tasks.create_task(_follow_model(control, subscribe, actions))
                await server.serve([listener])
                webhooks.cancel()
                following.cancel()

    asyncio.run(main())


async def _follow_model(control: Control, subscribe: Callable[..., AsyncSubscriber], actions: Actions) -> None:
    """Whether or not a page is open. What fails is tried again at the next status."""
    seen = None
    with subscribe(on_notice=lambda _: None) as subscriber:
        while True:
            if isinstance(status := await subscriber.receive(), Status) and (status.run, status.revision) != seen:
                with suppress(ControlError, HarkenError):
                    model = await anyio.to_thread.run_sync(control.request, "commands", abandon_on_cancel=True)
                    if model["fault"] != "no_model":
                        actions.follow(taught(model["commands"]))
                    seen = status.run, status.revision
