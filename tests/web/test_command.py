"""A command's sheet: its takes, its settings and its name."""

import re

from playwright.sync_api import expect

from support.daemons import DOOR, OFF, ON, until
from support.pages import (
    FOR_A_TERMINAL,
    button,
    hear,
    look,
    notice,
    open_command,
    press,
    quoted,
    record,
    sheet,
    takes_of,
)
from support.processes import run


def test_a_command_gets_a_wake_word_and_its_other_settings(page, home):
    opened = open_command(page, ON)
    for title, value, told in (
        ("Wake word", DOOR, "only after"),
        ("Time to say it", "30", "within 30"),
        ("Who can say it", "enrolled", "only for the voices in its takes"),
        ("It counts", "alone", "counts only between pauses"),
    ):
        opened.get_by_role("combobox", name=re.compile(f"^{title}")).select_option(value)
        expect(notice(page)).to_contain_text(told)
    entry = home.entry(ON)
    assert (entry.after, entry.within, entry.voices, entry.placement) == (DOOR, 30, "enrolled", "alone")
    opened.get_by_text("Delete command").scroll_into_view_if_needed()
    look(page, "settings")
    press(page, "Close")
    assert (home.say(ON), home.say(DOOR)) == ([], [DOOR])
    expect(page.locator("#state")).to_have_text("Go ahead")
    home.ask("set", label=DOOR, sensitivity=0)
    expect(page.locator("#commands li").last).to_contain_text("Its wake word is switched off")
    press(open_command(page, ON), "Try it")
    expect(page.locator("#prompt")).to_have_text("Its wake word is switched off, so it cannot fire.")
    press(page, "Close")
    for label in (ON, OFF):
        home.ask("set", label=label, sensitivity=0)
    expect(page.locator("#state")).to_have_text("Ignoring everything")
    look(page, "switched-off")
    press(open_command(page, DOOR), "Delete command")
    expect(notice(page)).to_contain_text(f"{quoted(DOOR)} is the wake word of {quoted(ON)}")
    assert not FOR_A_TERMINAL.search(notice(page).inner_text())


def swipe(slider, start, right, up):
    """`start` and `right` are shares of its width, and `up` is in pixels."""
    slider.scroll_into_view_if_needed()
    box, screen = slider.bounding_box(), slider.page.context.new_cdp_session(slider.page)
    x, y = box["x"] + start * box["width"], box["y"] + box["height"] / 2
    for step in range(7):
        point = {"x": x + right * box["width"] * step / 6, "y": y - up * step / 6}
        screen.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": [point]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_a_swipe_over_a_slider_scrolls_and_keys_keep_its_focus(page, home):
    page.set_viewport_size({"width": 375, "height": 500})
    slider = open_command(page, ON).get_by_role("slider")
    swipe(slider, 0.05, 0, -90)
    page.wait_for_timeout(1000)  # for a save that must not come
    expect(slider).to_have_value("0.5")
    assert (home.entry(ON).sensitivity, notice(page).inner_text()) == (0.5, "")
    for value in (0.55, 0.6):
        slider.focus() if value == 0.55 else expect(slider).to_be_focused()
        page.keyboard.press("ArrowRight")
        expect(notice(page)).to_contain_text(f"sensitivity {value}.")
    assert home.entry(ON).sensitivity == 0.6
    press(page, "Close")

    swipe(page.get_by_label("Overall sensitivity"), 0.5, -0.52, 0)
    expect(page.locator("#state")).to_have_text("Ignoring everything")
    assert home.ask("status")["sensitivity"] == 0
    press(notice(page), "Undo")
    expect(page.locator("#state")).to_have_text("Listening")


def test_a_clip_that_plays_fires_nothing_and_leaves_a_pause_alone(page, home):
    opened = open_command(page, ON)
    press(opened, "Play take 1")
    expect(page.locator("#state")).to_have_text("Playing a clip")
    home.ask("pause")  # somebody else's, while that plays
    press(opened, "Play take 2")
    expect(button(opened, "Stop take 2")).to_be_visible()
    expect(page.locator(".playing")).to_have_count(0)
    page.wait_for_timeout(3200)  # past the hush
    assert home.ask("status").items() >= {"state": "paused", "paused": True}.items()
    press(page, "Close")
    look(page, "paused")


def test_names_count_by_character_and_stay_whole_on_a_narrow_screen(page, home):
    page.set_viewport_size({"width": 320, "height": 568})
    opened, long = open_command(page, ON), "Wohnzimmerbeleuchtung ausschalten"
    press(opened, "Rename")
    for name, fault in (
        ("\u200b", "Give it a name."),
        ("\u200d \u3164", "Give it a name."),
        ("💡" * 101, "at most 100"),
        (DOOR.upper(), "already a command with that name"),
    ):
        opened.get_by_label("Name").fill(name)
        press(opened, "Rename")
        expect(opened.get_by_role("alert")).to_contain_text(fault)
    for name in ("💡" * 100, long):
        opened.get_by_label("Name").fill(name)
        press(opened, "Rename")
        expect(opened.get_by_role("heading", level=2)).to_have_text(name)
        button(notice(page), "Undo").click(trial=True)  # nothing lies over it
        look(page, "narrow-command")
        press(opened, "Rename")
    press(page, "Close")
    hear(page, home, ON)
    look(page, "narrow-correction")
    press(page, "Close")
    look(page, "narrow")


def test_a_slanting_swipe_where_nothing_scrolls_changes_nothing_and_a_screen_reader_still_can(page, home):
    page.set_viewport_size({"width": 390, "height": 2000})
    swipe(slider := page.get_by_label("Overall sensitivity"), 0.9, -0.1, 120)
    page.wait_for_timeout(1000)  # for a save that must not come
    assert (slider.input_value(), home.ask("status")["sensitivity"]) == ("0.5", 0.5)
    slider.fill("0.7")  # with no pointer and no key
    until(lambda: home.ask("status")["sensitivity"] == 0.7)


def test_rows_sheets_and_unsaved_takes_follow_a_rename_that_is_made_elsewhere(page, home):
    hear(page, home, DOOR)
    press(page, "Close")
    press(open_command(page, DOOR), "Add takes")
    record(page, home.feed, *takes_of(DOOR, 5))
    run("rename", DOOR, "constructor", "--model", home.model)
    expect(sheet(page).get_by_role("heading")).to_have_text(f"Add to {quoted('constructor')}")
    expect(page.locator("#takes li")).to_have_count(1)
    press(page, "Close")
    expect(page.locator(".unsaved")).to_contain_text(quoted("constructor"))
    expect((row := page.locator("#heard li").first).locator(".label")).to_have_text("constructor")

    press(opened := open_command(page, "constructor"), "Rename")
    opened.get_by_label("Name").fill("Constructor")
    press(opened, "Rename")
    expect(opened.get_by_role("heading", level=2)).to_have_text("Constructor")
    press(notice(page), "Undo")
    expect(opened.get_by_role("heading", level=2)).to_have_text("constructor")
    page.keyboard.press("Escape")
    row.locator(".opener").click()
    press(page, "Right")
    expect(row).to_contain_text("Marked right")
    assert len(home.entry("constructor").takes) == 4
    expect(row.locator(".opener")).to_be_focused()
