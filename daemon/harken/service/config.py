"""The daemon's settings, from one TOML file and the flags that override it. docs/configuration.md lists them."""

import difflib
import os
import socket
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from harken.errors import HarkenError
from harken.service import endpoints
from harken_client.control import control_endpoint
from harken_client.wire import DEFAULT_ENDPOINT

DEFAULT_MODEL = platformdirs.user_data_path("harken") / "model.harken"
DEFAULT_FILE = platformdirs.user_config_path("harken") / "config.toml"
DEFAULT_KEYS = DEFAULT_FILE.with_name("keys")
_LARGEST_FILE = 1 << 16


@dataclass(frozen=True)
class Config:
    model: Path = DEFAULT_MODEL
    device: str | None = None
    wait_for_device: bool = False
    name: str = field(default_factory=socket.gethostname)
    sensitivity: float = 0.5
    publish: str = DEFAULT_ENDPOINT
    control: str | None = None
    keys: Path | None = None
    log_detections: bool = False

    @property
    def control_endpoint(self) -> str:
        return self.control or control_endpoint(self.publish)


def load(path: Path | None = None, **flags: Any) -> Config:
    """Flags that are None were not given. Only the default file may be absent. One error names every problem."""
    path = path or (Path(named) if (named := os.environ.get("HARKEN_CONFIG")) else None)
    file = path or DEFAULT_FILE
    given = {key: value for key, value in flags.items() if value is not None}
    settings: dict[str, Any] = {}
    problems, known = [], [setting.name for setting in fields(Config)]
    for origin, table, folder in ((f"{file}: ", _table(file, path is None), file.parent), ("--", given, Path())):
        for key, value in table.items():
            if key not in known:
                problems.append(origin + _unknown(key, value, known))
                continue
            try:
                settings[key] = _checked(key, value, folder)
            except ValueError as error:
                problems.append(f"{origin}{key} is {str(value)[:60]!r}, but must be {error}")
    config = Config(**settings)
    if not config.keys:
        if not endpoints.is_local(config.publish):
            problems.append(f"other machines can reach {config.publish}, so it needs `keys`: run `harken keys NAME`")
        if config.control_endpoint.startswith("tcp:"):
            problems.append(f"other users can reach {config.control}, so it needs `keys`: run `harken keys NAME`")
    if problems:
        later = (problem.removeprefix(f"{file}: ") for problem in problems[1:])
        raise HarkenError("; ".join([problems[0], *later]))
    return config


def _table(file: Path, may_be_absent: bool) -> dict[str, Any]:
    if may_be_absent and not os.path.lexists(file):
        return {}
    try:
        with file.open("rb") as opened:
            data = opened.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise ValueError("it is over 64 KiB")
        return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise HarkenError(f"cannot read the configuration {file}: {error.strerror}: check the path") from None
    except UnicodeDecodeError:
        raise HarkenError(f"{file} is not UTF-8 text: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise HarkenError(f'{file} is not valid TOML: {error}: write lines like name = "kitchen"') from None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(word.lower(), choices, 1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"


def _unknown(key: str, value: Any, known: list[str]) -> str:
    if isinstance(value, dict):
        return f"there is no section [{key[:60]}]: put every setting at the top level"
    return f"there is no setting {key[:60]!r}: {did_you_mean(key, known)}"


def _checked(key: str, value: Any, folder: Path) -> Any:
    """Raises ValueError with what the value must be."""
    if key in ("wait_for_device", "log_detections"):
        if not isinstance(value, bool):
            raise ValueError("true or false, without quotes")
        return value
    if key == "sensitivity":
        if type(value) not in (int, float) or not 0 <= value <= 1:
            raise ValueError("a number from 0 to 1, without quotes")
        return float(value)
    text = str(value) if isinstance(value, Path) or (key == "device" and type(value) is int) else value
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise ValueError("text in quotes, and not empty")
    if key in ("model", "keys"):
        return (folder / os.path.expanduser(text)).absolute()  # noqa: PTH111 - Path's raises for an unknown user
    if len(text) > 200 or text != text.encode(errors="replace").decode():
        raise ValueError("at most 200 characters of UTF-8")
    if key in ("publish", "control") and not endpoints.is_valid(text):
        raise ValueError(f"like {DEFAULT_ENDPOINT}, or ipc://PATH with at most {endpoints.LONGEST_PATH} characters")
    return text
