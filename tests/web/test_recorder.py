"""Recording commands, sounds and the room."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from harken.model import store
from harken_client import ControlError
from support.daemons import DOOR, ON, until
from support.pages import (
    button,
    choose,
    hear,
    look,
    notice,
    open_command,
    press,
    quoted,
    record,
    sheet,
    start_new,
    takes_of,
)
from support.speech import said, scene


def test_a_sound_is_taught_and_tried(page, home):
    def tone(hertz):
        times = np.arange(8000, dtype=np.float32) / 16_000
        return 0.3 * np.sin(2 * np.pi * hertz * times) * np.exp(-3 * times)

    start_new(page, "Teach a sound")
    page.get_by_label("Name").fill("bell")
    bell = scene(np.concatenate([tone(880), tone(660), tone(990)]), gap=2.5)
    record(page, home.feed, bell, 0.7 * bell)
    look(page, "sound")
    press(page, "Save")
    expect(page.locator("#prompt")).to_have_text("Make the sound now.")
    home.feed(0.8 * bell)
    expect(page.locator("#prompt")).to_have_text("Heard. It works.")
    assert (home.entry("bell").kind, len(home.entry("bell").takes)) == ("sound", 2)


def test_the_room_is_recorded_although_the_page_is_closed(page, home):
    choose(page, "The room")
    press(page, "Record the room")
    expect(page.get_by_role("timer")).to_contain_text("to go")
    press(page, "Cancel")
    expect(notice(page)).to_contain_text("Cancelled. Nothing was kept.")
    assert page.get_by_role("alert").count() == 0
    press(page, "Record the room")
    expect(page.get_by_role("timer")).to_be_visible()
    look(page, "room")
    page.reload()
    expect(page.locator("#state")).to_have_text("Recording")
    home.feed(scene(*(said("sentences", number) for number in (1, 2, 3)), gap=15))
    choose(page, "The room")
    expect(sheet(page).locator("li")).to_have_count(1)
    assert [take.seconds for take in store.read(home.model).catalogue.background] == [60]
    assert all(clip["seconds"] < 60 for clip in home.ask("clips")["clips"])
    look(page, "room-recorded")

    press(page, "Play recording 1")
    expect(page.locator("#state")).to_have_text("Playing a clip")
    page.wait_for_timeout(3500)  # longer than one hush
    assert home.ask("status")["state"] == "paused"
    press(page, "Close")
    expect(page.locator("#state")).to_have_text("Listening", timeout=30_000)  # well before that minute is over
    choose(page, "The room")
    press(page, "Delete recording 1")
    expect(sheet(page).locator("li")).to_have_count(0)


def test_no_command_is_merged_doubled_or_brought_back_unasked(page, home):
    start_new(page, "Record a command")
    page.get_by_label("Name").fill(" Open the\u200b  door")
    record(page, home.feed, *takes_of(DOOR, 5))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Choose another.")
    look(page, "name-taken")
    assert len(home.entry(DOOR).takes) == 3
    press(page, "Add to it")
    expect(sheet(page)).to_contain_text(f"Add to {quoted(DOOR)}")
    assert sheet(page).get_by_role("textbox").count() == 0
    press(page, "Save")
    expect(notice(page)).to_contain_text("Saved 1 take")
    assert (len(home.entry(DOOR).takes), home.ask("status")["labels"]) == (4, list(home.commands))
    caption = open_command(page, DOOR).locator("li .muted").nth(3)
    expect(caption).to_have_text(re.compile(r"^\d\.\d s · \d+ \w+, \d+:\d\d$"))
    press(page, "Close")

    expect(button(opened := hear(page, home, DOOR), "Right")).to_be_visible()
    home.ask("remove", label=DOOR)
    expect(opened).to_contain_text("no longer a command of that name")
    assert button(opened, "Right").count() == 0


def test_unsaved_takes_stay_until_the_daemon_loses_them_and_a_late_failure_is_told(page, home):
    start_new(page, "Record a command")
    page.get_by_label("Name").fill("stop")
    record(page, home.feed, *takes_of("stop", 1, 2))
    press(page, "Close")
    press(open_command(page, ON), "Add takes")
    expect(page.locator("#takes li")).to_have_count(0)
    page.reload()
    expect(page.locator(".unsaved")).to_contain_text(f"2 unsaved takes of {quoted('stop')}")
    look(page, "unsaved")
    press(page, "Discard")
    expect(page.locator(".unsaved")).to_have_count(0)
    press(notice(page), "Undo")
    press(page, "Continue")
    expect(page.locator("#takes li")).to_have_count(2)

    held = []
    page.route("**/api/keep", lambda route: held.append(route), times=1)
    press(page, "Save")
    press(page, "Close")
    home.restart()
    until(lambda: page.wait_for_timeout(0) or held)[0].continue_()
    expect(notice(page)).to_contain_text("Not saved. Harken no longer has that recording.")
    expect(page.locator(".unsaved")).to_contain_text("lost in a restart")

    start_new(page, "Record a command")
    expect(sheet(page)).to_contain_text("no longer has 2 unsaved takes")
    record(page, home.feed, *takes_of("stop", 3))
    press(page, "Save")
    expect(notice(page)).to_contain_text(f"Saved 1 take of {quoted('stop')}")
    press(notice(page), "Undo")
    expect(sheet(page)).to_contain_text("There is no longer a command of this name.")


def test_a_recording_ends_with_its_page_and_any_can_be_stopped(page, home):
    for leave in (page.reload, lambda: press(page, "Close"), lambda: press(sheet(page), "Cancel")):
        start_new(page, "Record a command")
        press(page, "Record a take")
        expect(page.locator("#prompt.live")).to_be_visible()
        leave()
        expect(page.locator("#state")).to_have_text("Listening")
        assert home.say(ON) == [ON]
    expect(button(page, "Record a take")).to_be_enabled()
    assert page.get_by_role("alert").count() == 0
    press(page, "Record a take")
    expect(page.locator("#prompt.live")).to_be_visible()
    look(page, "recording")
    press(page, "Close")
    expect(page.locator("#state")).to_have_text("Listening")
    with pytest.raises(ControlError, match="did not answer"):  # another program's, which it leaves behind
        home.daemon.control.request("record", timeout=0.5)
    press(page, "Stop recording")
    expect(page.locator("#state")).to_have_text("Listening")


def test_takes_that_were_saved_during_a_reload_are_no_longer_a_draft(page, home):
    start_new(page, "Record a command")
    page.get_by_label("Name").fill("stop")
    record(page, home.feed, *takes_of("stop", 1))
    held = []
    page.route("**/api/keep", lambda route: held.append(route.request.post_data_json), times=1)
    press(page, "Save")
    until(lambda: page.wait_for_timeout(0) or held)
    page.reload()
    home.ask("keep", **held[0])
    expect(page.locator("#commands li")).to_have_count(4)
    press(page, "New command")
    look(page, "new")
    choose(sheet(page), "Record a command")
    expect(page.get_by_label("Name")).to_have_value("")
