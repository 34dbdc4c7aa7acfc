"""`harken web`."""

import functools
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from harken.cli import options, serving, subscribing
from harken.cli.display import tell
from harken.service.config import DEFAULT_FILE, load
from harken_client import AsyncSubscriber, Control
from harken_client.control import control_endpoint

DEFAULT_TOKEN = DEFAULT_FILE.with_name("web-token")


def web(
    host: serving.Host = serving.LOOPBACK,
    port: serving.Port = 5580,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name by which browsers reach this machine.")
    ] = None,
    token_file: Annotated[Path, typer.Option(metavar="PATH", help="It is made if need be.")] = DEFAULT_TOKEN,
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Annotated[Path | None, typer.Option(metavar="DIR", help="A client's folder from `harken keys`.")] = None,
) -> None:
    """Serve a page on which to watch the daemon, record commands and correct it.

    Example: harken web --host 0.0.0.0
    """
    with serving.extra("web"):
        from harken.web.access import token_in
        from harken.web.server import serve

    if publish is None:
        settings = load(config)
        publish, control = settings.publish, control or settings.control_endpoint
    control = control or control_endpoint(publish)
    events = subscribing.reachable(publish)
    subscribe = functools.partial(subscribing.subscribe, AsyncSubscriber, [events], [keys] if keys else None)
    subscribe().close()  # a bad endpoint or bad keys are refused now, and not when a page opens
    token = token_in(token_file)
    with serving.bound(host, port) as listener:
        link = f"http://{_name(host)}:{listener.getsockname()[1]}/"
        # Anything but a terminal may be a log.
        tell(f"Open {link}#{token}" if sys.stderr.isatty() else f"Open {link} and enter the token in {token_file}")
        client = Control(control, keys=keys if control.startswith("tcp:") else None)
        serve(listener, token, [host, *(allow_host or [])], client, subscribe)


def _name(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        return f"{socket.gethostname().partition('.')[0]}.local"
    return f"[{host}]" if ":" in host else host
