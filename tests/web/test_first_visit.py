"""Signing in, and the way from an empty model to a command that is heard."""

import re

from playwright.sync_api import expect

from support.daemons import DOOR, Listener
from support.pages import (
    FOR_A_TERMINAL,
    MARKUP,
    choose,
    look,
    notice,
    press,
    record,
    takes_of,
)
from support.speech import said, scene
from support.web import serving_web


def test_a_first_visit_leads_to_a_command_that_is_heard_and_a_pause_holds(phone, microphone, tmp_path):
    """In real time, through PortAudio, so that the microphone can be taken away."""
    page, state, model = phone, phone.locator("#state"), tmp_path / "new/model"
    with Listener(model, microphone=microphone) as daemon, serving_web(tmp_path, daemon.endpoint) as server:
        daemon.ready()
        page.goto(f"{server.url}#{server.token}")
        expect(page.locator("#welcome")).to_be_visible()
        expect(page.locator("#level")).to_have_text(re.compile(r"−\d+ dBFS"))
        assert (page.url, page.locator("#detail").inner_text()) == (server.url, "Microphone: pulse")
        look(page, "welcome")
        choose(page, "Record a command")
        page.get_by_label("Name").fill(MARKUP)
        record(page, microphone.play, *takes_of(DOOR, 1, 2, 3))
        look(page, "recorder")
        press(page, "Save")
        expect(page.locator("#prompt")).to_have_text("Say it now.")
        microphone.play(scene(said(DOOR), gap=0.3))
        expect(page.locator("#prompt")).to_have_text("Heard. It works.")
        look(page, "trial")
        press(page, "Close")
        expect(page.locator("#heard .label")).to_have_text([MARKUP])
        assert page.locator("img").count() == 1

        microphone.kill()
        expect(state).to_have_text("Cannot hear")
        press(page, "Pause")
        expect(state).to_have_text("Paused, and cannot hear")
        assert not FOR_A_TERMINAL.search(page.locator("#health").inner_text())
        look(page, "deaf")
        daemon.process.kill()
        expect(state).to_have_text("Not connected")
        look(page, "away")
        assert not FOR_A_TERMINAL.search(page.locator("#health").inner_text())
        with Listener(model, "--fast", endpoint=daemon.endpoint) as again:
            expect(state).to_have_text("Paused")
            assert again.say(DOOR) == []
            press(page, "Resume")
            expect(state).to_have_text("Listening")
            assert again.say(DOOR) == [MARKUP]
        assert all(url.startswith(server.url) for url in page.fetched)
        assert not any(server.token in url for url in page.fetched)


def test_a_wrong_token_harms_no_tab_and_the_form_takes_a_link(phone, home):
    phone.goto(home.server.url)
    expect(phone.locator("#sign-in")).to_contain_text("~/.config/harken/web-token")
    phone.get_by_label("Token or link").fill("wröng")
    press(phone, "Open")
    expect(phone.get_by_role("alert")).to_have_text("That is not the token.")
    look(phone, "sign-in")
    phone.get_by_label("Token or link").fill(f" {home.link} ")
    press(phone, "Open")
    expect(phone.locator("#state")).to_have_text("Listening")
    (other := phone.context.new_page()).goto(f"{home.server.url}#wrong")
    expect(notice(other)).to_contain_text("That link has the wrong token.")
    home.ask("pause")
    for tab in (other, phone):
        expect(tab.locator("#state")).to_have_text("Paused")
    other.evaluate("localStorage.clear()")
    expect(other.locator("#sign-in")).to_be_visible()
    other.goto(home.link)
    expect(notice(other)).to_be_empty()
    expect(phone.locator("#state")).to_have_text("Paused")
    other.evaluate("localStorage.clear()")
    expect(phone.locator("#sign-in")).to_be_visible()


def test_seven_tabs_all_show_the_commands(page, home):
    for _ in range(6):
        (tab := page.context.new_page()).goto(home.server.url)
        expect(tab.locator("#commands .label")).to_have_text(list(home.commands))
    press(tab, "Pause")
    expect(page.locator("#state")).to_have_text("Paused")
