"""`harken mqtt`."""

import os
import socket
from pathlib import Path
from typing import Annotated

import typer

from harken.cli import serving, subscribing
from harken.errors import HarkenError
from harken.service.config import load
from harken_client import AsyncSubscriber, Control, SoundEnd
from harken_client.endpoints import control_endpoint


def mqtt(
    endpoints: subscribing.Endpoints = None,
    broker: Annotated[
        str, typer.Option(metavar="URL", help="mqtt://USER@HOST:PORT, or mqtts:// for TLS.")
    ] = "mqtt://127.0.0.1",
    password_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Holds the password. Or set HARKEN_MQTT_PASSWORD.")
    ] = None,
    ca_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The broker's authority. [default: the system's]")
    ] = None,
    cert_file: Annotated[Path | None, typer.Option(metavar="PATH", help="A client certificate with its key.")] = None,
    prefix: Annotated[str, typer.Option(metavar="TOPIC", help="Of Harken's topics.")] = "harken",
    discovery_prefix: Annotated[str, typer.Option(metavar="TOPIC", help="Of Home Assistant's.")] = "homeassistant",
    name: Annotated[str | None, typer.Option(help="Sets this bridge apart. [default: the host name]")] = None,
    allow_control: Annotated[
        bool,
        typer.Option("--allow-control", help="The broker may pause, set the sensitivity and mark a detection wrong."),
    ] = False,
    controls: Annotated[
        list[str] | None,
        typer.Option(
            "--control", metavar="ENDPOINT", help="A control socket for each daemon. [default: as configured]"
        ),
    ] = None,
    best: subscribing.Best = True,
    keys: subscribing.KeyFolders = None,
) -> None:
    """Pass what daemons hear to an MQTT broker, and so to Home Assistant.

    Example: harken mqtt --broker mqtt://harken@homeassistant.local --password-file ~/.config/harken/mqtt-password
    """
    with serving.extra("mqtt"):
        from harken_client.mqtt.bridge import Bridge, Refused
    from harken_client.mqtt.broker import Broker
    from harken_client.mqtt.discovery import Topics
    from harken_client.mqtt.leftovers import this_machine

    if controls and not allow_control:
        raise HarkenError("--control means nothing without --allow-control: add that, or remove it")
    password = os.environ.get("HARKEN_MQTT_PASSWORD")
    try:
        password = password_file.read_text("utf-8-sig").rstrip("\n") if password_file else password
    except (OSError, UnicodeError):
        raise HarkenError(f"cannot read {password_file}: give a UTF-8 file that holds just the password") from None
    try:
        bridge = Bridge(
            Broker.at(broker, password=password, authority=ca_file, certificate=cert_file),
            Topics(name or socket.gethostname(), prefix, discovery_prefix),
            _control_sockets(endpoints, controls, keys or []) if allow_control else [],
            "" if name else this_machine(),
        )
    except ValueError as error:
        raise HarkenError(str(error)) from None
    with subscribing.subscribe(AsyncSubscriber, endpoints, keys, best=best, also=[SoundEnd]) as subscriber:
        try:
            serving.run_until_stopped(bridge.run(subscriber))
        except Refused as error:
            raise HarkenError(str(error)) from None


def _control_sockets(endpoints: list[str] | None, controls: list[str] | None, keys: list[Path]) -> list[Control]:
    """Each socket is tried with each folder of keys, until it is clear whose it is."""
    if not controls:
        config = load()
        own = subscribing.reachable(config.publish)
        controls = [config.control_endpoint if at == own else control_endpoint(at) for at in endpoints or [own]]
    return [
        Control(subscribing.reachable(control), keys=folder)
        for control in controls
        for folder in (keys if control.startswith("tcp:") else [None])
    ]
