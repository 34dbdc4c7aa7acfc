import json

import numpy as np
import pytest
from typer.testing import CliRunner

from harken.classifiers.methods import EMBEDDINGS, METHODS
from harken.cli.main import application
from harken.errors import HarkenError
from naive_sequences import hiss, knocks, whistle, write_clips

ODD = "=1+<script>$طرق$ [b]"


def run(*arguments):
    return CliRunner().invoke(application(), ["evaluate", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.fixture
def root(tmp_path):
    for name, make in ((ODD, knocks), ("whistle", whistle)):
        write_clips(tmp_path / "clips" / name, make, 3)
    for junk in (".DS_Store", "whistle/._0.wav", "whistle/notes.txt", "__MACOSX/0.wav"):
        (tmp_path / "clips" / junk).parent.mkdir(exist_ok=True)
        (tmp_path / "clips" / junk).write_text("junk")
    return tmp_path / "clips"


def test_json_has_every_method(root):
    result = json.loads(run(root, "--json"))
    assert list(result["accuracy"]) == list(METHODS)
    assert result["accuracy"]["fusion"] == 1
    assert result["classes"] == [ODD, "whistle"]
    assert result["confusion"]["fusion"] == [[3, 0], [0, 3]]


def test_the_report_keeps_labels_as_text(root):
    assert "100.0%" in run(root, "--method", "min-dtw,svm-stat", "--report", root / "report.html")
    page = (root / "report.html").read_text("utf-8")
    assert "<script>" not in page
    assert "=1+&lt;script&gt;$طرق$ [b]" in page
    assert page.count("<img") == 2


def test_the_binary_protocol_has_a_model_for_each_word(root):
    others = write_clips(root.parent / "others", hiss, 3)
    result = json.loads(run(root, "--other", others, "--json"))
    assert list(result["f_measure"]) == list(EMBEDDINGS)
    assert result["f_measure"]["min-dtw"] > 0.9
    assert np.sum(result["confusion"]["min-dtw"]) == 12
    assert "F-measure" in run(root / "whistle", "--other", others, "--method", "2d-dtw", "--report", root / "r.html")
    assert (root / "r.html").read_text("utf-8").count("<img") == 4


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda root: (root / "whistle/0.wav").unlink(), r"'whistle' has too few clips \(2\)"),
        (lambda root: (root / "empty").mkdir(), r"'empty' has too few clips \(0\)"),
        (lambda root: (root / "whistle/9.wav").touch(), r"9\.wav: the file is empty"),
        (lambda root: (root / "whistle/9.wav").write_text("text"), r"9\.wav: not audio"),
        (lambda root: (root / ODD).rename(root / ".hidden"), "holds one class"),
        (lambda root: root.rename(root.parent / "gone"), "No such file"),
        (lambda root: [(root / str(n)).mkdir() for n in range(50)], "at most 50 classes"),
    ],
)
def test_bad_folders_are_explained(root, damage, message):
    damage(root)
    with pytest.raises(HarkenError, match=message):
        run(root)


@pytest.mark.parametrize("option", [("--method", "best"), ("--features", "best"), ("--report", "best/x.html")])
def test_bad_options_are_named(root, option):
    with pytest.raises(HarkenError, match="best"):
        run(root, *option)
