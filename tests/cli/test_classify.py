import json

import numpy as np
import pytest
from typer.testing import CliRunner

from harken.audio.files import write_wav
from harken.cli.main import application
from harken.errors import HarkenError
from naive_sequences import knocks, whistle, write_clips


def run(*arguments):
    return CliRunner().invoke(application(), ["classify", *map(str, arguments)], catch_exceptions=False)


def verdicts(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").stdout.splitlines()]


@pytest.fixture
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clips(tmp_path / "known/knock", knocks, 8)
    write_clips(tmp_path / "known/口笛", whistle, 4)
    return [write_clips(tmp_path / name, make, 1) / "0.wav" for name, make in (("new", knocks), ("newer", whistle))]


def test_names_the_class(takes):
    assert [verdict["label"] for verdict in verdicts("known", *takes)] == ["knock", "口笛"]


def test_references_alone_give_typicality_and_a_caution(takes):
    same, different = verdicts("known/knock", *takes)
    assert (same["typical"], different["typical"], different["typicality"]) == (True, False, 0)
    result = run("known/knock", *takes)
    assert "0%" in result.stdout
    assert "not a diagnosis" in result.stderr


def test_others_give_a_threshold(takes):
    same, different = verdicts("known/knock", *takes, "--other", "known/口笛")
    assert (same["label"], different["label"]) == ("reference", "other")
    assert same["distance"] < same["threshold"] < different["distance"]


def test_a_kernel_needs_two_classes(takes):
    with pytest.raises(HarkenError, match="fisher needs two classes"):
        run("known/knock", *takes, "--method", "fisher")


@pytest.mark.parametrize(("samples", "message"), [(np.zeros(8000), "is silent"), (np.ones(100), "is shorter")])
def test_a_useless_clip_is_named(takes, samples, message):
    with takes[0].open("wb") as file:
        write_wav(file, samples)
    with pytest.raises(HarkenError, match=rf"0\.wav {message}"):
        run("known", *takes)
