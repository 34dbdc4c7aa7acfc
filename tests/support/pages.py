"""The web page in a browser, with a real daemon behind it. HARKEN_SCREENSHOTS names a folder for `look` to fill."""

import contextlib
import os
import re
import shutil
import threading
from pathlib import Path

from playwright.sync_api import expect

import harken
from harken.model import store
from harken_client import ControlError
from support.daemons import DOOR, OFF, ON, Listener, until
from support.speech import hiss, said, scene, takes_folder
from support.web import serving_web

PHONE, NARROW, DESKTOP = {"width": 390, "height": 740}, {"width": 320, "height": 568}, {"width": 1100, "height": 760}
MARKUP = '<img src=x onerror="document.title=1"> باب'
FOR_A_TERMINAL = re.compile(r"`|harken [a-z]|\b[0-9a-f]{8,16}\b| --[a-z]")
_AUDIT = Path(__file__).with_name("audit.js").read_text()


class Home(contextlib.ExitStack):
    """Its daemon hears what it is fed, at full speed, and a little hiss between, so that it is never deaf."""

    commands = (DOOR, OFF, ON)

    def __init__(self, folder):
        super().__init__()
        self.folder, self.model, self._feeding = folder, folder / "model.harken", threading.RLock()

    def __enter__(self):
        harken.enroll(takes_folder(self.folder / "takes", self.commands), self.folder / "fresh")
        shutil.copy(self.folder / "fresh", self.model)
        self.daemon = Listener(self.model, "--fast", "--name", "kitchen").ready()
        self.callback(lambda: self.daemon.__exit__())
        self.server = self.enter_context(serving_web(self.folder, self.daemon.endpoint))
        self.link = f"{self.server.url}#{self.server.token}"
        (murmur := threading.Thread(target=self._murmur, args=(ended := threading.Event(),))).start()
        self.callback(murmur.join)
        self.callback(ended.set)
        return self

    def _murmur(self, ended):
        while not ended.wait(2):
            with self._feeding:
                self.daemon.write(hiss(0.08, -65))

    def ask(self, command, **arguments):
        return self.daemon.ask(command, **arguments)

    def entry(self, label):
        return store.read(self.model).catalogue.entries.get(label)

    def feed(self, audio):
        with self._feeding:
            return self.daemon.feed(audio)

    def say(self, text, take=4):
        until(lambda: self.ask("status")["state"] != "paused")
        return self.feed(scene(said(text, take), gap=1.0))

    def restart(self):
        with self._feeding:
            self.daemon.__exit__()
            self.daemon = Listener(self.model, "--fast", "--name", "kitchen", endpoint=self.daemon.endpoint).ready()

    def reset(self):
        self.ask("cancel")
        with contextlib.suppress(ControlError):  # a test that failed may have left it damaged
            self.ask("reload")  # which waits for any change that is under way
        shutil.copy(self.folder / "fresh", self.folder / "next")
        (self.folder / "next").replace(self.model)
        self.ask("reload")
        self.ask("resume")
        self.ask("sensitivity", value=0.5)
        until(lambda: self.ask("status")["state"] == "listening")  # after a clip that was played


def button(within, name):
    return within.get_by_role("button", name=name, exact=isinstance(name, str))


def press(within, name):
    button(within, name).click()


def sheet(page):
    return page.get_by_role("dialog")


def notice(page):
    return page.locator("#notice")


def quoted(label):
    return f"“\u2068{label}\u2069”"


def choose(within, title):
    """Press a row, by its first line."""
    press(within, re.compile(f"^{re.escape(title)}"))


def open_command(page, label):
    choose(page.locator("#commands"), label)
    return sheet(page)


def start_new(page, way):
    press(page, "New command")
    choose(sheet(page), way)


def hear(page, home, text, take=4):
    """Say it, and open its row."""
    assert home.say(text, take)
    row = page.locator("#heard li").first
    expect(row).to_have_attribute("data-clip", home.daemon.detections[-1].clip)
    row.locator(".opener").click()
    return sheet(page)


def record(page, play, *takes):
    """Each of the takes is audio, which `play` hands to the daemon."""
    for audio in takes:
        count = page.locator("#takes li").count()
        press(page, re.compile("^Record a (take|clip)$"))
        expect(page.locator("#prompt.live")).to_be_visible()
        play(audio)
        expect(page.locator("#takes li")).to_have_count(count + 1)


def takes_of(text, *numbers):
    return [scene(said(text, number), gap=0.5) for number in numbers]


def look(page, name):
    """The view must pass audit.js on the narrowest screen, light and dark."""
    own, folder = page.viewport_size, os.environ.get("HARKEN_SCREENSHOTS")
    sizes = {"desktop": DESKTOP, "phone": PHONE} if folder else {}
    for size, viewport in (sizes | {"narrow": NARROW}).items():
        page.set_viewport_size(viewport)
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            if folder:
                page.screenshot(path=Path(folder, f"{name}-{size}-{scheme}.png"), full_page=not sheet(page).count())
            assert not (faults := page.evaluate(_AUDIT)), f"{name}, {size}, {scheme}: {faults}"
    page.set_viewport_size(own)
