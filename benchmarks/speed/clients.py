"""Actions, the MQTT bridge and the page, each with 10 commands and with 100. The first two hear a scripted daemon."""

import getpass
import importlib
import os
import queue
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from playwright.sync_api import sync_playwright

import rig
from harken_client import Subscriber
from speed.daemon import piped
from speed.inputs import Inputs, Rows, spread

_EVENTS = 60
processes, rooms, web, webhooks = (
    importlib.import_module(f"support.{name}") for name in ("processes", "rooms", "web", "webhooks")
)


def each(inputs: Inputs) -> Rows:
    yield from _doorway(inputs)
    for measure in (_actions, _mqtt, _page):
        for count in (10, 100):
            with tempfile.TemporaryDirectory() as folder:
                yield from measure(inputs, Path(folder), [f"command {n}" for n in range(count)])


def _delays(room: Any, labels: list[str], arrives: Callable[[], object]) -> str:
    delays = []
    for n in range(_EVENTS):
        time.sleep(0.02)
        began = time.perf_counter()
        room.hear(labels[n % len(labels)], start=10.0 * n, end=10.0 * n + 1)
        arrives()
        delays.append(time.perf_counter() - began)
    return spread(delays)


def _doorway(inputs: Inputs) -> Rows:
    with piped(inputs.model(10)) as daemon, Subscriber(daemon.endpoint) as subscriber:
        subscriber.receive()
        delays = []
        for _ in range(_EVENTS):
            while subscriber.receive(0.03):
                pass
            daemon.control.request("resume")  # which publishes a status
            status = subscriber.receive()
            assert status
            delays.append(time.time() - status.time)
    yield "A message from the daemon, through its relay, to a subscriber, at most", spread(delays)


def _actions(_: Inputs, folder: Path, labels: list[str]) -> Rows:
    os.mkfifo(pipe := folder / "pipe")
    with rooms.ScriptedRoom() as room, webhooks.webhook_server() as server:
        server.RequestHandlerClass.log_message = lambda *_: None
        ways = {"a webhook": f'webhook = "{server.url}"', "a program": f'run = ["cp", "/dev/null", "{pipe}"]'}
        for (what, action), arrives in zip(ways.items(), (server.next, pipe.read_bytes), strict=True):
            rules = (f'[[action]]\nlabel = "{label}"\ncooldown = 0\n{action}\n' for label in labels)
            (file := folder / "actions.toml").write_text("".join(rules))
            with processes.running("actions", room.endpoint, "--file", file, stderr=subprocess.DEVNULL) as runner:
                room.await_subscriber()
                room.status(labels=labels)
                figures = f"{_delays(room, labels, arrives)}; {rig.resident_mib(runner.pid):.0f} MiB"
            yield f"An event to {what}, {len(labels)} actions", figures


def _mqtt(_: Inputs, folder: Path, labels: list[str]) -> Rows:
    port = int(processes.free_endpoint().rpartition(":")[2])
    (folder / "conf").write_text(f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n")
    mosquitto = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
    events: queue.SimpleQueue[object] = queue.SimpleQueue()
    observer = Client(CallbackAPIVersion.VERSION2)

    @observer.connect_callback()
    def subscribe(*_: object) -> None:
        observer.subscribe([("harken/kitchen/event", 0), ("harken/kitchen/state", 0)])

    observer.on_message = lambda _client, _data, message: events.put(message.topic)

    def arrives(leaf: str = "event") -> None:
        while events.get(timeout=processes.PATIENCE) != f"harken/kitchen/{leaf}":
            pass

    with subprocess.Popen([mosquitto, "-c", folder / "conf"], stderr=subprocess.DEVNULL) as broker:
        try:
            observer.reconnect_delay_set(1, 1)
            observer.connect_async("127.0.0.1", port)
            observer.loop_start()
            arguments = "--broker", f"mqtt://127.0.0.1:{port}", "--name", "speed"
            with (
                rooms.ScriptedRoom() as room,
                processes.running("mqtt", room.endpoint, *arguments, stderr=subprocess.DEVNULL) as bridge,
            ):
                room.await_subscriber()
                room.status(labels=labels)
                arrives("state")
                figures = f"{_delays(room, labels, arrives)}; {rig.resident_mib(bridge.pid):.0f} MiB"
        finally:
            observer.loop_stop()
            broker.terminate()
    yield f"An event through MQTT's broker, {len(labels)} commands", figures


def _page(inputs: Inputs, folder: Path, labels: list[str]) -> Rows:
    with (
        piped(inputs.model(len(labels))) as daemon,
        web.serving_web(folder, daemon.endpoint) as server,
        sync_playwright() as playwright,
    ):
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"]).new_page()
        began = time.perf_counter()
        page.goto(f"{server.url}#{server.token}")
        page.locator("#commands li").first.wait_for()
        shown = time.perf_counter() - began
        time.sleep(1)
        before = rig.cpu_seconds(server.pid)
        time.sleep(3)
        cost = f"{(rig.cpu_seconds(server.pid) - before) / 3:.1%} of a core and {rig.resident_mib(server.pid):.0f} MiB"
        page.close()
    yield f"The page, {len(labels)} commands", f"shown in {shown:.2f} s; while it is open, its server takes {cost}"
