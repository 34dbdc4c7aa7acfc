"""The actions file."""

import difflib
import re
import shutil
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

FIELDS = ("label", "kind", "daemon", "source", "confidence", "distance", "level", "start", "end", "time", "clip")
PLACEHOLDER = re.compile(r"\{(" + "|".join(FIELDS) + r")\}")

_METHODS = ("POST", "GET", "PUT", "PATCH", "DELETE")
_INTERPRETER = re.compile(r"(a|ba|da|fi|k|z)?sh|python[\d.]*|node|perl|ruby")
_CODE_FOLLOWS = re.compile(r"-[a-z]*[ce]|--eval|--command")


class RulesError(ValueError):
    """Its message has one line for each thing that is wrong with the file."""


@dataclass(frozen=True, eq=False)
class Action:
    label: str
    run: list[str] = field(default_factory=list)
    webhook: str = field(default="", repr=False)  # its path and headers are often secret
    method: str = "POST"
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    body: str | None = field(default=None, repr=False)
    cooldown: float = 1.0
    timeout: float = 10.0
    after: str | None = None
    within: float = 5.0
    daemon: str | None = None

    @property
    def target(self) -> str:
        """What it does, in words that are safe to log."""
        return f"run {self.run[0]}" if self.run else f"{self.method} to {httpx.URL(self.webhook).host}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), 1, 0.7)
    return f": did you mean {close[0]!r}?" if close else ""


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_name(value: Any) -> bool:
    return _is_text(value) and bool(value.strip())


def _is_seconds(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 86_400


def _is_url(value: Any) -> bool:
    try:
        url = httpx.URL(value)
        return url.scheme in ("http", "https") and bool(url.host) and 0 <= (url.port or 0) < 1 << 16
    except (httpx.InvalidURL, TypeError, ValueError):
        return False


def _is_headers(value: object) -> bool:
    return isinstance(value, dict) and all(
        re.fullmatch(r"[\w-]+", name, re.ASCII) and isinstance(text, str) and re.fullmatch(r"[!-~]([ -~]*[!-~])?", text)
        for name, text in value.items()
    )


_SPAN = (lambda value: _is_seconds(value) and value > 0), "a number of seconds above 0 and up to 86400, without quotes"
_KEYS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "label": (_is_name, "a command's name, in quotes"),
    "run": (
        lambda value: isinstance(value, list) and bool(value) and all(map(_is_text, value)),
        'a list of the program and its arguments, each in quotes, such as ["mpc", "volume", "+5"]',
    ),
    "webhook": (_is_url, "an address that starts with http:// or https://"),
    "method": (lambda value: value in _METHODS, f"one of {', '.join(_METHODS)}"),
    "headers": (_is_headers, 'a table of ASCII text, such as { Authorization = "Bearer abc" }'),
    "body": (_is_text, "text, in quotes"),
    "cooldown": (_is_seconds, "a number of seconds from 0 to 86400, without quotes"),
    "timeout": _SPAN,
    "after": (_is_name, "a wake word's name, in quotes"),
    "within": _SPAN,
    "daemon": (_is_name, "a daemon's name, in quotes"),
}
_NEEDS = {"within": "after", "method": "webhook", "headers": "webhook", "body": "webhook"}


def read_actions(path: Path) -> list[Action]:
    """Raises RulesError, with all the file's faults at once."""
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise RulesError(f"cannot read {path}: {error.strerror}: write it as docs/actions.md shows") from None
    except UnicodeError:
        raise RulesError(f"{path} is not UTF-8 text: save it with that encoding") from None
    except tomllib.TOMLDecodeError as error:
        remedy = 'retype that line like label = "lights on", with plain quotes and spaces'
        raise RulesError(f"{path} is not TOML: {error}: {remedy}") from None
    tables = document.pop("action", [])
    faults = [f"{key!r} is outside any action: start each with the line [[action]]" for key in document]
    if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
        faults, tables = faults[:1] or ["there are no actions: start each with the line [[action]]"], []
    for number, table in enumerate(tables, 1):
        faults += [f"action {number}: {fault}" for fault in _faults(table)]
    if faults:
        raise RulesError("\n".join(f"{path}: {fault}" for fault in faults))
    return [_action(table) for table in tables]


def _action(table: dict[str, Any]) -> Action:
    for key in table.keys() & {"label", "after"}:  # spelt as enrolment spells them
        table[key] = " ".join(unicodedata.normalize("NFC", table[key]).split())
    return Action(**table)


def _faults(table: dict[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if key not in _KEYS:
            yield f"unknown key {key!r}" + (did_you_mean(key, _KEYS) or f": use {', '.join(_KEYS)}")
        elif not _KEYS[key][0](value):
            yield f"{key} must be {_KEYS[key][1]}"
        elif key in _NEEDS and _NEEDS[key] not in table:
            yield f"{key} means nothing without {_NEEDS[key]}: add that, or remove it"
        elif key == "run":
            yield from _program_faults(value)
        elif key in ("webhook", "body") and PLACEHOLDER.search(value):
            yield f"{key} takes no placeholders: leave out body, and the event is sent as JSON"
    if "label" not in table:
        yield 'it has no label: add one, such as label = "lights on"'
    if ("run" in table) == ("webhook" in table):
        yield "it needs either run or webhook: for both, write two actions"


def _program_faults(words: list[str]) -> Iterator[str]:
    if not shutil.which(words[0]):
        yield f"there is no program {words[0]!r} to run: give its full path, and each argument in quotes of its own"
    for word in words:
        for name in re.findall(r"(?<!\$)\{(\w+)\}", word):
            if name not in FIELDS and (hint := did_you_mean(name, FIELDS)):
                yield f"unknown placeholder {{{name}}}{hint}"
    # In the script of `sh -c`, a field would stop being text.
    interpreter = next((n for n, word in enumerate(words) if _INTERPRETER.fullmatch(Path(word).name)), len(words))
    for option, script in zip(words[interpreter + 1 :], words[interpreter + 2 :], strict=False):
        if _CODE_FOLLOWS.fullmatch(option) and (found := PLACEHOLDER.search(script)):
            yield f"{found[0]} in a script would be run as code: read the variable HARKEN_{found[1].upper()} instead"
