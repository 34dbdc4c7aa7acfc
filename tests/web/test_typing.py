"""Typed commands."""

from playwright.sync_api import expect

from support.pages import (
    FOR_A_TERMINAL,
    NARROW,
    choose,
    look,
    open_command,
    press,
    quoted,
    sheet,
    start_new,
)


def test_a_sentence_is_typed_mended_in_place_and_heard_with_its_slots(page, home):
    start_new(page, "Type a command")
    page.get_by_label("Name").fill("dim")
    page.get_by_label("What you will say").fill("set the {room} lights to {100..0:level} percent")
    page.get_by_label("What {room} can be").fill("kitchen, living room,")
    page.set_viewport_size(NARROW)
    page.get_by_label("What you will say").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("a range runs from 100 down to 0")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.9)
    look(page, "typing")
    page.get_by_label("What you will say").fill("set the {room} lights to {0..100:level} percent")
    press(page, "Save and try it")
    expect(page.locator("#prompt")).to_have_text("Say it now.")
    home.say("typed", "set the kitchen lights to fifty percent")
    expect(sheet(page).locator(".slot")).to_have_text(["room kitchen", "level 50"])
    look(page, "trial-typed")
    press(page, "Choose what it does")
    expect(sheet(page).get_by_text("Add a webhook")).to_be_visible()
    look(page, "command-typed")
    press(page, "Close")
    expect(page.locator("#heard li").first.locator(".slot")).to_have_count(2)
    look(page, "main-typed")
    press(open_command(page, "dim"), "Add a sentence")
    page.get_by_label("What you will say").fill("dim the {room}")
    expect(page.get_by_label("What {room} can be")).to_have_value("kitchen, living room")
    press(page, "Close")

    choose(open_command(page, "dim"), "Edit")
    page.get_by_label("What you will say").fill("set the {room} lights to {0..50:level} percent")
    page.get_by_label("What {room} can be").fill("kitchen, garage")
    look(page, "editing")
    press(page, "Save and try it")
    expect(page.locator(".template")).to_have_text(["set the {room} lights to {0..50:level} percent"])
    assert home.ask("commands")["lists"] == {"room": ["kitchen", "garage"]}
    press(page, "Close")

    start_new(page, "Type a command")
    page.get_by_label("What you will say").fill("licht in der {room} an")
    expect(sheet(page)).to_contain_text(f"A change here also holds for {quoted('dim')}")
    page.get_by_label("Language").fill("de")
    press(page, "Save and try it")
    expect(page.locator("#prompt")).to_have_text("Say it now.")


def test_each_fault_in_a_sentence_is_told_in_the_pages_words(page):
    start_new(page, "Type a command")
    for sentence, language, told in (
        (" ", "en", "Type what you will say."),
        ("lights (on|off", "en", "is missing: pair the brackets."),
        ("dim the {room}", "en", "give its values."),
        ("lights on", "English", "use one such as en"),
    ):
        page.get_by_label("What you will say").fill(sentence)
        page.get_by_label("Language").fill(language)
        press(page, "Save and try it")
        expect(page.get_by_role("alert")).to_contain_text(told)
        assert not FOR_A_TERMINAL.search(page.get_by_role("alert").inner_text())
