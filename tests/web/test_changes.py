"""The history, the backup and the repair."""

import re
import zipfile

from playwright.sync_api import expect

from harken.model import store
from support.daemons import ON, until
from support.pages import (
    choose,
    look,
    notice,
    open_command,
    press,
    sheet,
)


def test_a_backup_lacks_what_was_deleted_and_undo_brings_that_back(page, home):
    first, second, third = home.entry(ON).takes
    press(open_command(page, ON), "Delete take 2")
    expect(notice(page)).to_contain_text("Deleted take 2")
    press(page, "Close")
    with page.expect_download() as download:
        press(page, "Download a backup")
    backup = store.read(path := download.value.path())
    backup.check_recordings()
    assert backup.catalogue == store.read(home.model).catalogue
    assert backup.compiled is not None
    assert f"audio/{second.id}.wav" not in zipfile.ZipFile(path).namelist()
    assert re.fullmatch(r"kitchen-\d{4}-\d\d-\d\d\.harken", download.value.suggested_filename)
    expect(notice(page)).to_contain_text(download.value.suggested_filename)
    look(page, "backup")
    choose(page, "Changes")
    press(sheet(page).locator("li").first, "Undo")
    until(lambda: home.entry(ON).takes == [first, second, third])


def test_a_damaged_model_is_repaired_and_the_history_erased(page, home):
    home.model.write_bytes(home.model.read_bytes()[:-4096])
    expect(page.locator("#detail")).to_have_text("The file that holds your commands is damaged.")
    look(page, "damaged")
    press(page, "Repair it")
    expect(notice(page)).to_contain_text("Repaired.")
    assert len(home.entry(ON).takes) == 3
    page.once("dialog", lambda question: question.accept())
    choose(page, "Changes")
    press(page, "Erase them for good")
    expect(sheet(page)).to_contain_text("There is nothing to undo.")
    assert store.read(home.model).history.changes == []
