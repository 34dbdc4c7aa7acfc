"""`harken web`."""

import functools
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from harken.cli import actions, options, serving, subscribing
from harken.cli.display import tell
from harken.service.config import DEFAULT_FILE, load
from harken_client import AsyncSubscriber, Control
from harken_client.endpoints import control_endpoint

DEFAULT_TOKEN = DEFAULT_FILE.with_name("web-token")


def web(
    host: serving.Host = serving.LOOPBACK,
    port: serving.Port = 5580,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name by which browsers reach this machine.")
    ] = None,
    token_file: Annotated[Path, typer.Option(metavar="PATH", help="It is made if need be.")] = DEFAULT_TOKEN,
    link: Annotated[bool, typer.Option("--link", help="Only show the link to a page that is already served.")] = False,
    actions_file: Annotated[
        Path, typer.Option("--actions", metavar="PATH", help="The file of `harken actions`, to show.")
    ] = actions.DEFAULT_FILE,
    config: options.ConfigFile = None,
    publish: options.Publish = None,
    control: options.ControlEndpoint = None,
    keys: Annotated[Path | None, typer.Option(metavar="DIR", help="A client's folder from `harken keys`.")] = None,
) -> None:
    """Serve a page on which to watch the daemon, record commands and correct it.

    Example: harken web --host 0.0.0.0
    """
    with serving.extra("web"):
        import segno

        from harken.web.access import token_in
        from harken.web.actions import Actions
        from harken.web.server import serve

    def show(address: str, *, to_scan: bool) -> None:
        if to_scan:
            segno.make_qr(address).terminal(sys.stderr, compact=True)
        tell(f"Open {address}")

    token = token_in(token_file)
    if link:
        return show(f"http://{_name('' if host == serving.LOOPBACK else host)}:{port}/#{token}", to_scan=True)
    if publish is None:
        settings = load(config)
        publish, control = settings.publish, control or settings.control_endpoint
    control = subscribing.reachable(control or control_endpoint(publish))
    events = subscribing.reachable(publish)
    subscribe = functools.partial(subscribing.subscribe, AsyncSubscriber, [events], [keys] if keys else None)
    subscribe().close()  # a bad endpoint or bad keys are refused now, and not when a page opens
    doings = Actions(actions_file, token_file.with_name("web-hooks.json"))
    with serving.bound(host, port) as listener:
        address = f"http://{_name(host)}:{listener.getsockname()[1]}/"
        if sys.stderr.isatty():
            show(f"{address}#{token}", to_scan=host not in (serving.LOOPBACK, "localhost", "::1"))
        else:  # it may be a log
            tell(f"Open {address} and enter the token in {token_file}")
        client = Control(control, keys=keys if control.startswith("tcp:") else None)
        serve(listener, token, [host, *(allow_host or [])], client, subscribe, doings)


def _name(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        return f"{socket.gethostname().partition('.')[0]}.local"
    return f"[{host}]" if ":" in host else host
