"""Correcting what was heard."""

from playwright.sync_api import expect

from support.daemons import DOOR, OFF, ON
from support.pages import (
    FOR_A_TERMINAL,
    button,
    hear,
    look,
    notice,
    press,
    quoted,
    sheet,
)


def test_i_said_something_else(page, home):
    opened = hear(page, home, ON)
    opened.get_by_text("I said something else").click()
    opened.get_by_label("What you said").select_option(OFF)
    look(page, "correction")
    press(page, "Keep as that")
    expect(page.locator("#heard li").first).to_contain_text(f"Kept as {quoted(OFF)}")
    assert (len(home.entry(ON).takes), len(home.entry(OFF).takes)) == (3, 4)


def test_a_new_detection_moves_no_verdict_under_the_finger_and_a_mark_can_be_undone(page, home):
    box = button(hear(page, home, DOOR), "Wrong").bounding_box()
    home.say(ON)
    rows = page.locator("#heard li")
    expect(rows.first).to_have_attribute("data-clip", home.daemon.detections[-1].clip)
    assert button(page.locator("main"), "Wrong").count() == 0
    page.touchscreen.tap(box["x"] + 10, box["y"] + 10)
    expect(rows.nth(1)).to_contain_text("Marked wrong")
    assert (len(home.entry(DOOR).wrong), home.entry(ON).wrong) == (1, [])
    look(page, "main")
    press(notice(page), "Undo")
    expect(rows.nth(1)).not_to_contain_text("Marked wrong")
    assert home.entry(DOOR).wrong == []


def test_wrong_says_so_if_the_clip_still_fires(page, home):
    home.ask("sensitivity", value=1)
    press(hear(page, home, ON, take=1), "Wrong")  # the very audio of a take
    expect(notice(page)).to_contain_text(f"It still fires {quoted(ON)}, because it is too like take 1")
    assert not FOR_A_TERMINAL.search(notice(page).inner_text())
    look(page, "still-fires")


def test_a_double_tap_presses_nothing_that_its_first_half_has_brought(page, home):
    box = button(hear(page, home, DOOR), "Wrong").bounding_box()
    page.mouse.move(box["x"] + 20, box["y"] + 20)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert (sheet(page).count(), notice(page).inner_text()) == (1, "")
