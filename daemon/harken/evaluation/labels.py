"""Audacity label files: on each line a start, an end, a label and perhaps slots in JSON, with tabs between them."""

import csv
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from harken.errors import HarkenError
from harken.model.catalogue import spelling
from harken.text import decoded

_SUFFIXES = (".txt", ".tsv")
_LARGEST = 20_000_000  # bytes
# Audacity writes a decimal comma in some languages, and a spreadsheet may group the thousands.
_TIME = r"\"?(\d{{1,3}}(?:[{group}]\d{{3}})+(?:[.,]\d*)?|\d+(?:[.,]\d*)?(?:[eE][-+]?\d\d?)?|\.\d+)\"?"
_MARKS = ".,'’\u00a0\u2009\u202f"
_IN_COLUMNS = re.compile("{0}{1}{0}(?:{1}(.*))?".format(_TIME.format(group=_MARKS + " "), r" *[\t;][\s;]*"))
_SPACED = re.compile("{0}{1}{0}(?:{1}(.*))?".format(_TIME.format(group=_MARKS), r"[\s;]+"))
# Where spaces part the fields too, "1 005,5" and "1 105,5 1 106,1" could be more than one thing.
_AMBIGUOUS = re.compile(r"\"?\d{1,3}\s(0\d\d\b|\d{3}\b\S*[\s;]+\"?\d{1,3}\s\d{3}\b)")


class Item(NamedTuple):
    start: float
    end: float
    label: str
    slots: dict[str, Any] | None = None  # None if any will do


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
    text = data and decoded(data)
    if not text:
        raise HarkenError(f"{path} is empty, over {_LARGEST // 10**6} MB or not text: export the labels from Audacity")
    items = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("\\"):  # a backslash starts the frequencies of a spectral selection
            continue
        fields = _IN_COLUMNS.fullmatch(line) or (None if _AMBIGUOUS.match(line) else _SPACED.fullmatch(line))
        start, end = _seconds(fields[1], fields[2]) if fields else (1, 0)
        if not fields or end < start:
            raise HarkenError(
                f"{path}, line {number}: {line[:40]!r} is not a start, a later end and a label, with tabs"
            )
        delimiter = ";" if "\t" not in line and ";" in line[: fields.start(2)] else "\t"
        label, *rest = next(csv.reader([fields[3] or '""'], delimiter=delimiter))  # a spreadsheet may have quoted it
        try:
            slots = json.loads(rest[0]) if rest and rest[0].lstrip().startswith("{") else None
        except (ValueError, RecursionError):
            raise HarkenError(
                f'{path}, line {number}: the slots are not JSON: write them like {{"level": 5}}'
            ) from None
        items.append(Item(start, end, spelling(label), slots))
    return sorted(items, key=lambda item: item[:3])


def _seconds(*times: str) -> list[float]:
    """A point or a comma is a decimal mark, unless one of the times has it before another."""
    grouping = "".join(found[0] for time in times for found in re.finditer(r"[.,](?=.*[.,])", time))
    return [float(re.sub(rf"[ '’\u00a0\u2009\u202f{grouping}]", "", time).replace(",", ".")) for time in times]
