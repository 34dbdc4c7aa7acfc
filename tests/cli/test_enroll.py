import json
import shutil
import unicodedata

import pytest

from harken.model import store
from support.encoding import save
from support.processes import refusal, run
from support.speech import COMMANDS, SPEECH, hiss, said, scene, silence, takes_folder


def listed(model):
    return {row["label"]: row for row in map(json.loads, run("list", "--json", "-m", model).stdout.splitlines())}


def test_a_folder_as_people_leave_it(tmp_path):
    label, model = "[b]éteins 灯 :bulb: 100%", tmp_path / "new/model"
    folder = tmp_path / "takes" / unicodedata.normalize("NFD", label)
    save(folder / "Take 1.WAV", said("lights off", 1), 44_100, 2)
    save(folder / "phone/New Recording.m4a", said("lights off", 2), 48_000)
    save(folder / "3.mp3", said("lights off", 3))
    save(folder / "silent.wav", silence(2))
    save(folder / "hiss.wav", hiss(2, -50))
    save(folder / "oops.wav", said("open the door"))
    shutil.copy(folder / "3.mp3", folder / "3 copy.mp3")
    (tmp_path / "takes/__MACOSX").mkdir()
    for junk in (".DS_Store", "._1.wav", "Thumbs.db", "notes.txt", "../.DS_Store", "../__MACOSX/1.wav", "broken.wav"):
        (folder / junk).write_bytes(b"\0\5\26\7 junk")
    result = run("enroll", tmp_path / "takes", "--model", model)
    assert "4 added, 1 already there, 3 skipped" in result.stdout
    assert f"Take oops.wav of “{label}” looks wrong" in result.stdout
    for complaint in ("silent.wav: the take is silent", "hiss.wav: the take is silent", "broken.wav: not audio"):
        assert complaint in result.stderr
    assert "Passed over 2 files" in result.stderr
    assert "._1" not in result.stderr
    stream = save(tmp_path / "in put.wav", scene(said("lights off")))
    (event,) = map(
        json.loads, run("detect", "-m", model, "--json", "./in put.wav", cwd=stream.parent).stdout.splitlines()
    )
    assert (event["source"], event["label"]) == ("./in put.wav", label)
    assert 0.5 < event["start"] < event["end"] < 2.2
    assert 0.5 < event["confidence"] <= 1


def test_add_set_remove_and_export(model, tmp_path):
    awkward = "../up/../../é"
    run("add", awkward, *(SPEECH / f"open the door to the garden/{n}.opus" for n in (1, 2)), "-m", model)
    run("set", "stop", "--fires", "anywhere", "--sensitivity", "0.7", "-m", model)
    removed = run("remove", "lights", "--take", store.read(model).catalogue.entry("stop").takes[0].id, "-m", model)
    assert "Removed the take 1.opus of “stop”; “lights”, with 3 takes." in removed.stdout
    rows = listed(model)
    assert set(rows) == {awkward, *COMMANDS} - {"lights"}
    assert (len(rows["stop"]["takes"]), rows["stop"]["fires"], rows["stop"]["sensitivity"]) == (2, "anywhere", 0.7)
    run("export", tmp_path / "a/b/out", "-m", model)
    assert {path.parents[1] for path in tmp_path.rglob("*.wav")} == {tmp_path / "a/b/out"}
    run("enroll", tmp_path / "a/b/out", "-m", tmp_path / "copy")
    assert store.read(tmp_path / "copy").compiled == store.read(model).compiled


def test_undo_works_from_one_run_to_the_next_until_erase(model):
    run("set", "stop", "--sensitivity", "0.7", "-m", model)
    assert "Undid: Set “stop”: sensitivity 0.7" in run("undo", "-m", model).stdout
    assert json.loads(run("history", "--json", "-m", model).stdout.splitlines()[0])["undone"]
    run("redo", "-m", model)
    run("erase", "--yes", "-m", model)
    assert "nothing to undo" in refusal("undo", "-m", model)
    assert store.read(model).catalogue.entry("stop").sensitivity == 0.7


@pytest.mark.parametrize(
    "command", [["list"], ["set", "stop", "--fires", "anywhere"], ["rename", "stop", "halt"], ["export", "out"]]
)
def test_what_needs_no_compiling_loads_no_compiler(model, tmp_path, monkeypatch, command):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = {line.split()[-1] for line in run(*command, "-m", model, cwd=tmp_path).stderr.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"numba", "av", "scipy", "sklearn"}


def test_a_change_to_one_command_shows_only_that_one(model):
    others = listed(model).keys() - {"stop"}
    for command in ["set", "stop", "--sensitivity", "0.7"], ["rename", "stop", " halt "]:
        table = run(*command, "-m", model).stdout.partition("Verdict")[2]
        rows = [line.split("  ")[0].strip() for line in table.splitlines()]
        assert others
        assert not others & set(rows)
        assert {"stop", "halt"} & set(rows)


def test_the_model_has_a_default_place(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    run("enroll", takes_folder(tmp_path / "takes", ["stop"]))
    assert (tmp_path / "harken/model.harken").stat().st_mode & 0o777 == 0o600
    assert "stop" in run("detect", save(tmp_path / "a.wav", scene(said("stop")))).stdout


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No such file"),
        ({"1.wav": 1}, "has no folders of takes"),
        ({"hush/1.wav": 1}, "is silent"),
        ({"long/1.wav": 61}, "limit of 60 s"),
        ({f"many/{n}.wav": 0 for n in range(501)}, "limit of 500 takes"),
        ({f"{n}/1.wav": 0 for n in range(2001)}, "at most 2000 commands"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_model_alone(model, tmp_path, files, cause):
    before = model.read_bytes()
    for name, seconds in files.items():
        save(tmp_path / "takes" / name, silence(seconds))
    assert cause in refusal("enroll", tmp_path / "takes", "-m", model)
    assert model.read_bytes() == before


def test_a_damaged_model_is_named_and_not_overwritten(model, tmp_path):
    model.write_bytes(damaged := model.read_bytes()[:-100])
    for command in (["enroll", takes_folder(tmp_path / "takes", ["stop"])], ["detect", SPEECH / "stop/4.opus"]):
        assert f"{model} is damaged" in refusal(*command, "-m", model)
    assert model.read_bytes() == damaged


def test_detect_goes_on_past_a_bad_file(shared_model, tmp_path):
    (tmp_path / "bad.wav").write_text("text")
    result = run("detect", "-m", shared_model, tmp_path / "bad.wav", SPEECH / "stop/4.opus", check=False)
    assert (result.returncode, "bad.wav: not audio" in result.stderr, "s  stop" in result.stdout) == (1, True, True)
