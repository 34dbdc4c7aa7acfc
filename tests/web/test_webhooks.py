"""What a command does."""

import json
import re

import httpx
from playwright.sync_api import expect

from support.daemons import DOOR, ON, until
from support.pages import (
    button,
    choose,
    look,
    notice,
    open_command,
    press,
)
from support.processes import PATIENCE, run, running
from support.web import serving_web
from support.webhooks import webhook_server


def test_a_webhook_runs_and_follows_a_rename_and_its_undoing(page, home):
    with webhook_server() as server:
        opened = open_command(page, DOOR)
        for address in ("kitchen/lights", f"{server.url}/door"):
            if not opened.get_by_label("Address").is_visible():
                opened.get_by_text("Add a webhook").click()
            opened.get_by_label("Address").fill(address)
            press(opened, "Add")
            expect(opened).to_contain_text("Has not run yet" if "//" in address else "starts with http://")
            if "//" not in address:
                look(page, "webhook-form")
        home.say(DOOR)
        assert json.loads(server.next()[2])["label"] == DOOR
        expect(page.locator("#actions")).to_contain_text("Ran ")
        look(page, "command")

        press(opened, "Rename")
        opened.get_by_label("Name").fill(ON)
        press(opened, "Rename")
        expect(opened.get_by_role("alert")).to_contain_text("already a command with that name")
        look(page, "rename")
        opened.get_by_label("Name").fill("door")
        press(opened, "Rename")
        expect(opened.get_by_role("heading", level=2)).to_have_text("door")
        expect(page.locator("#actions")).to_contain_text("Ran ")
        assert home.say(DOOR) == ["door"]
        assert json.loads(server.next()[2])["label"] == "door"
        press(page, "Close")
        choose(page, "Changes")
        look(page, "changes")
        press(opened.locator("li", has_text="Renamed"), "Undo")
        expect(button(opened, "Redo")).to_be_visible()
        press(page, "Close")

        choose(open_command(page, DOOR), "Delete webhook")
        expect(page.locator("#actions li")).to_have_count(0)
        press(notice(page), "Undo")
        choose(opened, "Delete webhook")
        expect(page.locator("#actions li")).to_have_count(0)
        assert json.loads((home.folder / "web-hooks.json").read_text())["webhooks"] == []


def test_the_actions_file_is_shown_with_how_it_went_and_without_its_secrets(page, home):
    (file := home.folder / "actions.toml").write_text('[[action]]\nlabel = "*"\nrun = ["false", "secret"]\n')
    open_command(page, ON)
    expect(actions := page.locator("#actions")).to_contain_text("Not in use")
    with (home.folder / "log").open("w") as log, running("actions", home.daemon.endpoint, "--file", file, stderr=log):
        until(lambda: "listens for" in (home.folder / "log").read_text())
        home.say(ON)
        expect(actions).to_contain_text(re.compile("Run false.*Failed .*Exit status 1$"))
    expect(actions).to_contain_text("Not in use")
    look(page, "actions-file")
    assert "secret" not in page.request.post(f"{home.server.url}api/actions", headers=home.server.signed).text()
    assert actions.get_by_role("button").count() == 0
    file.unlink()


def test_a_webhook_stays_with_its_command_whoever_renames_it_and_whenever(home, tmp_path):
    def ask(web, request, **fields):
        return httpx.post(f"{web.url}api/{request}", headers=web.signed, json=fields, trust_env=False, timeout=PATIENCE)

    def await_label(web, label):
        until(lambda: [row["labels"] for row in ask(web, "actions").json()["actions"]] == [[label]])

    with webhook_server() as server:
        with serving_web(tmp_path, home.daemon.endpoint) as web:
            ask(web, "hook", label=DOOR, webhook=server.url).raise_for_status()
            until(lambda: json.loads((tmp_path / "web-hooks.json").read_text())["taught"])
            run("rename", DOOR, "door", "--model", home.model)
            await_label(web, "door")
        home.ask("rename", label="door", to="*")  # which in an actions file stands for every command
        home.ask("rename", label=ON, to="door")
        with serving_web(tmp_path, home.daemon.endpoint) as web:
            await_label(web, "*")
            assert (home.say(ON), home.say(DOOR)) == (["door"], ["*"])
            assert json.loads(server.next()[2])["label"] == "*"
