"""Doing one action. Each function returns what went wrong, or None, and stops when it is cancelled."""

import asyncio
import contextlib
import os
import signal
from typing import Any

import httpx

from harken_client.actions.rules import PLACEHOLDER, Action


async def run_program(action: Action, fields: dict[str, Any]) -> str | None:
    program, *words = action.run
    try:
        process = await asyncio.create_subprocess_exec(
            program,
            *(PLACEHOLDER.sub(lambda found: str(fields[found[1]]), word) for word in words),
            env=os.environ | {f"HARKEN_{name.upper()}": str(value) for name, value in fields.items()},
            stdin=asyncio.subprocess.DEVNULL,
            start_new_session=True,  # so that a time-out reaches its children too
        )
    except (OSError, ValueError) as error:
        return str(error)
    try:
        return f"exit status {status}" if (status := await process.wait()) else None
    finally:
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
                await process.wait()


async def call_webhook(action: Action, fields: dict[str, Any], client: httpx.AsyncClient) -> str | None:
    event = fields if action.body is None and action.method != "GET" else None
    try:
        # As a stream, so that the reply's body, whatever its size, is never read.
        async with client.stream(
            action.method, action.webhook, headers=action.headers, content=action.body, json=event
        ) as reply:
            return None if reply.is_success else f"HTTP status {reply.status_code}"
    except httpx.HTTPError as error:
        return str(error) or type(error).__name__
