"""Audacity label files: on each line a start, an end and a label, with tabs between them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from harken.errors import HarkenError
from harken.model.catalogue import spelling

_SUFFIXES = (".txt", ".tsv")
_LARGEST = 20_000_000  # bytes
_TIME = r"\"?(\d+(?:[.,]\d*)?|\.\d+)\"?"  # Audacity writes a decimal comma in some languages
_LINE = re.compile(rf"{_TIME}[\s;]+{_TIME}(?:[\s;]+(.*))?")


class Item(NamedTuple):
    start: float
    end: float
    label: str


def labels_for(audio: Path) -> list[Item]:
    """From the label file beside an audio file, in the order of time."""
    for path in (audio.with_suffix(end) for suffix in _SUFFIXES for end in (suffix, suffix.upper())):
        if path.is_file():
            return read_labels(path)
    raise HarkenError(f"{audio} has no {audio.stem}.txt beside it: export its labels, or put --background before it")


def read_labels(path: Path) -> list[Item]:
    try:
        data = path.read_bytes() if path.stat().st_size <= _LARGEST else None
    except OSError as error:
        raise HarkenError(f"{path}: {error.strerror}: check its permissions") from None
    text = data and charset_normalizer.from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if not text:
        raise HarkenError(f"{path} is empty, over {_LARGEST // 10**6} MB or not text: export the labels from Audacity")
    items = []
    for number, line in enumerate(map(str.strip, str(text).splitlines()), 1):
        if not line or line.startswith("\\"):  # a backslash starts the frequencies of a spectral selection
            continue
        fields = _LINE.fullmatch(line) if not re.match(r"[\d.,]+ [^\t]*\d\t", line) else None  # a grouped "1 005,5"
        start, end = (float(time.replace(",", ".")) for time in fields.group(1, 2)) if fields else (1, 0)
        if not fields or end < start:
            raise HarkenError(
                f"{path}, line {number}: {line[:40]!r} is not a start, a later end and a label, with tabs"
            )
        label = next(csv.reader([fields[3] or '""'], delimiter="\t"))[0]  # a spreadsheet may have quoted it
        items.append(Item(start, end, spelling(label)))
    return sorted(items)
