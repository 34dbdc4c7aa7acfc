"""Who may use the page. It can record the room, so not even this machine's users may without the token."""

import ipaddress
import os
import re
import secrets
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from harken.errors import HarkenError

_POLICY = "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}


def token_in(path: Path) -> str:
    """It is made the first time, and kept so that a phone stays signed in across restarts."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(secrets.token_urlsafe(18) + "\n")
        if path.stat().st_mode & 0o007:
            raise HarkenError(f"other users can open {path}: delete it, and a new token is made")
        token = path.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise HarkenError(f"cannot use {path}: {error.strerror}: choose another with --token-file") from None
    if not re.fullmatch(r"[A-Za-z0-9_-]{16,200}", token):
        raise HarkenError(f"{path} must hold 16 to 200 letters, digits or hyphens: delete it, and a new token is made")
    return token


class Guard:
    """The token travels in a header, and not in a cookie, which a browser would also hand to other ports."""

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self._app, self._authorization = app, f"Bearer {token}".encode()
        own = socket.gethostname()
        self._hosts = {name.lower() for name in ("localhost", own, f"{own.partition('.')[0]}.local", *hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_ours(host):
            return JSONResponse({"error": "that is not this machine's name: allow it with --allow-host"}, 400)
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return JSONResponse({"error": "another site may not use this page: open it directly"}, 403)
        has_token = secrets.compare_digest(headers.get("authorization", "").encode(), self._authorization)
        if scope["path"].startswith("/api/") and not has_token:
            return JSONResponse({"error": "that is not the token: open the link that `harken web` prints"}, 401)
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but it cannot own an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._hosts or bool(ipaddress.ip_address(name))
        return False
