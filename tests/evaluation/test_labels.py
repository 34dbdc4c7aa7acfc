import pytest

from harken import HarkenError
from harken.evaluation.labels import read_labels

CLEAN = "1.5\t2.25\tlumière on\n3.0\t3.0\t\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("1.5", "1.50E+00").encode(),
        CLEAN.encode("cp1252"),
        CLEAN.replace(".", ",").encode(),
        CLEAN.replace("è", "e\u0300").replace("\t", "  ").encode(),
        '\n3\t3\n\\\t100.0\t4000.0\n"1.5"\t"2.25"\t"lumière on"\t\n\t\t\n'.encode(),
    ],
)
def test_labels_as_people_save_them(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    assert [item[:3] for item in read_labels(tmp_path / "a.txt")] == [(1.5, 2.25, "lumière on"), (3, 3, "")]


@pytest.mark.parametrize(
    "line",
    [
        "1 005,5\t1 006\tstop",
        "1 005,5;1 006;stop",
        "1\u00a0005,5\t1\u202f006\tstop",
        "1\u00a0005,5;1\u00a0006;stop",
        "1.005,5\t1.006\tstop",
        '"1,005.5"\t"1,006"\tstop',
        "1'005.5 1'006 stop",
    ],
)
def test_thousands_may_be_grouped(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"120 121.5 3 minutes\n{line}\n", "utf-8")
    assert [item[:3] for item in read_labels(tmp_path / "a.txt")] == [(120, 121.5, "3 minutes"), (1005.5, 1006, "stop")]


@pytest.mark.parametrize(
    "line", ["stop\t1\t2", "2\t1\tstop", "0:01\t0:02\tstop", "1 005,5 1 006,1 stop", "1 105,5 1 106,1 stop", "1 005,5"]
)
def test_a_line_that_is_no_label_is_named(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"0\t1\tgo\n{line}\n")
    with pytest.raises(HarkenError, match="line 2"):
        read_labels(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("line", "label", "slots"),
    [
        ('1\t2\tdim\t{"level": 5}', "dim", {"level": 5}),
        ('1;2;dim;"{""level"": 5}"', "dim", {"level": 5}),
        ("1;2;stop;", "stop", None),
        ('1;2;"turn (on;it)"', "turn (on;it)", None),
        ("1\t2\tturn (on;it)", "turn (on;it)", None),
        ("1 2 turn (on;it)", "turn (on;it)", None),
    ],
)
def test_what_parts_the_times_also_parts_the_label_from_its_slots(tmp_path, line, label, slots):
    (tmp_path / "a.txt").write_text(line)
    assert read_labels(tmp_path / "a.txt") == [(1, 2, label, slots)]
