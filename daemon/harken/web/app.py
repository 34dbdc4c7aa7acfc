"""The page's files, and its way to the daemon's two sockets."""

import asyncio
import functools
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import anyio
import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from harken.errors import HarkenError
from harken.web.actions import Actions, Webhook
from harken.web.feed import Feed
from harken_client import Control, ControlError

Body = TypeVar("Body")

_COMMANDS = {"status", "pause", "resume", "hush", "sensitivity", "record", "background", "cancel", "clips", "audio"}
_COMMANDS |= {"commands", "history", "keep", "type", "remove", "set", "rename", "move", "undo", "redo", "erase"}
_COMMANDS |= {"rebuild"}
_STATUS = {"invalid": 400, "busy": 429, "failed": 409}
_LARGEST = 4096  # bytes in a request


def make_app(control: Control, feed: Feed, actions: Actions) -> Starlette:
    async def daemon(command: str, **arguments: Any) -> dict[str, Any]:
        work = functools.partial(control.request, command, **arguments)
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)

    async def ask(request: Request) -> Response:
        command, arguments = request.path_params["command"], await _body(request, dict[str, Any])
        if command not in _COMMANDS or arguments.keys() & {"self", "command", "timeout"}:
            raise HTTPException(400, "the page has no such request: reload it")
        if command == "audio":
            return Response((await daemon(command, **arguments))["wav"], media_type="audio/wav")
        if command == "record":
            return JSONResponse(await record(request, arguments))
        return JSONResponse(await daemon(command, **arguments))

    async def record(request: Request, arguments: dict[str, Any]) -> dict[str, Any]:
        """If the page goes away, the recording must not stay to swallow the next command."""
        take, gone = asyncio.ensure_future(daemon("record", **arguments)), asyncio.ensure_future(request.receive())
        await asyncio.wait([take, gone], return_when=asyncio.FIRST_COMPLETED)
        gone.cancel()
        while not take.done():  # the first `cancel` may overtake the `record`
            with suppress(ControlError):
                await daemon("cancel")
            await asyncio.wait([take], timeout=0.5)
        return take.result()

    async def live(_: Request) -> Response:
        return JSONResponse(feed.now())

    async def backup(_: Request) -> Response:
        made = await daemon("backup")

        async def pieces() -> AsyncIterator[bytes]:
            offset = 0
            while offset < made["bytes"]:
                yield (data := (await daemon("piece", id=made["id"], offset=offset))["data"])
                offset += len(data)

        length = {"Content-Length": str(made["bytes"])}  # by which a browser knows a download that broke off
        return StreamingResponse(pieces(), media_type="application/octet-stream", headers=length)

    async def list_actions(_: Request) -> Response:
        return JSONResponse(actions.describe() | {"time": time.time()})

    async def add_webhook(request: Request) -> Response:
        actions.add(await _body(request, Webhook))
        return JSONResponse({})

    async def remove_webhook(request: Request) -> Response:
        actions.remove(await _body(request, Webhook))
        return JSONResponse({})

    own = {"live": live, "backup": backup, "actions": list_actions, "hook": add_webhook, "unhook": remove_webhook}
    return Starlette(
        routes=[
            *(Route(f"/api/{name}", serve, methods=["POST"]) for name, serve in (own | {"{command}": ask}).items()),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True)),
        ],
        exception_handlers=dict.fromkeys((HTTPException, ControlError, HarkenError), _refusal),
    )


async def _body(request: Request, kind: type[Body]) -> Body:
    body = b""
    async for part in request.stream():
        if len(body := body + part) > _LARGEST:
            raise HTTPException(413, f"that is too long: Harken takes at most {_LARGEST} bytes at a time")
    try:
        return msgspec.json.decode(body, type=kind)
    except (ValueError, RecursionError, msgspec.DecodeError):
        raise HTTPException(400, "the request is not valid: reload the page") from None


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, ControlError):
        refusal = {"error": str(error), "reason": error.reason, "suggestion": error.suggestion}
        return JSONResponse(refusal, _STATUS.get(error.code, 503))
    return JSONResponse({"error": str(error)}, 409)
