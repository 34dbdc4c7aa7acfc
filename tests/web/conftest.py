"""The page in Chromium, on a phone's screen. The tests share a browser and a daemon, which are slow to start."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support.pages import (
    PHONE,
    Home,
)
from support.processes import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, beside which no other test could start one."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs a browser: apt install chromium")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield started
        started.close()


@pytest.fixture
def phone(browser):
    """A tab in a browser that has never been here. No script may fail in it, or in any other that it opens."""
    faults, fetched = [], []
    with browser.new_context(viewport=PHONE, has_touch=True, locale="en-GB") as context:
        context.set_default_timeout(1000 * PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on("request", lambda request: fetched.append(request.url))
        (tab := context.new_page()).fetched = fetched
        yield tab
    assert faults == []


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("home")) as started:
        yield started


@pytest.fixture
def home(shared_home):
    shared_home.reset()
    return shared_home


@pytest.fixture
def page(phone, home):
    """Signed in, with the commands shown."""
    phone.goto(home.link)
    expect(phone.locator("#state")).to_have_text("Listening")
    expect(phone.locator("#commands li")).to_have_count(len(home.commands))
    return phone
