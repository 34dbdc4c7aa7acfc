import json

import soundfile

from harken.audio import SAMPLE_RATE
from harken.service import checks
from support.processes import refusal, run
from support.sentences import typed
from support.speech import scene


def test_a_typed_line_is_listed_detected_and_evaluated_with_its_slots(tmp_path):
    model, audio = ("--model", tmp_path / "model"), tmp_path / "said.wav"
    sentence = "set the {room} lights to {0..100:level} percent"
    assert (
        "typed: 204 sentences" in run("type", sentence, "--label", "dim", "--list", "room=kitchen, hall", *model).stdout
    )
    assert json.loads(run("list", "--json", *model).stdout)["sentences"] == [sentence]
    assert "Wrote 0 recordings and 1 typed command" in run("export", tmp_path / "out", *model).stdout

    spoken = typed("set the kitchen lights to fifty percent")
    soundfile.write(audio, scene(spoken, spoken, gap=1), SAMPLE_RATE)
    event = json.loads(run("detect", "--json", audio, *model).stdout.splitlines()[0])
    assert (event["label"], event["kind"], event["slots"]) == ("dim", "command", {"room": "kitchen", "level": 50})
    assert event["text"] == "set the kitchen lights to fifty percent"

    second = 2 + len(spoken) / SAMPLE_RATE
    lines = [(1, '{"room": "kitchen", "level": 50}'), (second, '{"room": "kitchen", "level": 15}')]
    audio.with_suffix(".txt").write_text("".join(f"{at}\t{at + 3}\tdim\t{slots}\n" for at, slots in lines))
    figures = json.loads(run("evaluate", audio, "--json", *model).stdout)
    assert (figures["miss"], figures["labels"]["dim"]["taken_for"]) == (0.5, {"other slots": 1})


def test_pronounce_needs_no_model(tmp_path):
    assert "/katsə/" in run("pronounce", "Katze", "--language", "de", "--model", tmp_path / "none").stdout
    assert "/twɛni/" in run("pronounce", "twenty", "--model", tmp_path / "none").stdout


def test_a_faulty_file_gets_one_line_and_makes_no_model(tmp_path):
    (tmp_path / "x.yaml").write_text("language: en\nintents:\n  a:\n    data:\n    - sentences:\n      - go {where}\n")
    assert "x.yaml, line 6: there is no list {where}" in refusal(
        "enroll", tmp_path / "x.yaml", "--model", tmp_path / "m"
    )
    assert not (tmp_path / "m").exists()


def test_the_doctor_asks_for_no_takes_of_a_typed_command(tmp_path):
    run("type", "good night", "--model", tmp_path / "model")
    assert [found.verdict for found in checks.model(tmp_path / "model")] == ["ok"]
