"""The daemon's settings, from one TOML file and the flags that override it. docs/configuration.md lists them."""

import os
import socket
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from msgspec import Meta

from harken.errors import HarkenError
from harken.service import endpoints
from harken_client.endpoints import DEFAULT_ENDPOINT, control_endpoint
from harken_client.settings import MustBe, Name, did_you_mean, read_toml, sift

DEFAULT_MODEL = platformdirs.user_data_path("harken") / "model.harken"
DEFAULT_FILE = platformdirs.user_config_path("harken") / "config.toml"
DEFAULT_KEYS = DEFAULT_FILE.with_name("keys")

_Short = Annotated[Name, Meta(max_length=200)]
_PATH = MustBe("text in quotes, and not empty")
_SHORT = MustBe("text in quotes, not empty, and at most 200 characters of UTF-8", str.encode)
_SWITCH = MustBe("true or false, without quotes")
_ENDPOINT = MustBe(
    f"like {DEFAULT_ENDPOINT}, or ipc://PATH with at most {endpoints.LONGEST_PATH} characters", endpoints.is_valid
)


@dataclass(frozen=True)
class Config:
    model: Annotated[Path, _PATH] = DEFAULT_MODEL
    device: Annotated[_Short | None, _SHORT] = None
    channel: Annotated[Annotated[int, Meta(ge=0, lt=64)] | None, MustBe("a whole number from 0, without quotes")] = None
    wait_for_device: Annotated[bool, _SWITCH] = False
    name: Annotated[_Short, _SHORT] = field(default_factory=socket.gethostname)
    sensitivity: Annotated[float, Meta(ge=0, le=1), MustBe("a number from 0 to 1, without quotes")] = 0.5
    publish: Annotated[_Short, _ENDPOINT] = DEFAULT_ENDPOINT
    control: Annotated[_Short | None, _ENDPOINT] = None
    keys: Annotated[Path | None, _PATH] = None
    log_detections: Annotated[bool, _SWITCH] = False

    @property
    def control_endpoint(self) -> str:
        return self.control or control_endpoint(self.publish)


def load(path: Path | None = None, **flags: Any) -> Config:
    """Flags that are None were not given. Only the default file may be absent. One error names every problem."""
    path = path or (Path(named) if (named := os.environ.get("HARKEN_CONFIG")) else None)
    file = path or DEFAULT_FILE
    given = {key: value for key, value in flags.items() if value is not None}
    settings: dict[str, Any] = {}
    problems = []
    for origin, table, folder in ((f"{file}: ", _table(file, path is None), file.parent), ("--", given, Path())):
        if type(table.get("device")) is int:
            table["device"] = str(table["device"])
        good, bad = sift(table, Config)
        settings |= {key: _within(folder, value) if isinstance(value, Path) else value for key, value in good.items()}
        problems += [origin + _problem(key, table[key], must_be) for key, must_be in bad.items()]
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
        return read_toml(file, 'name = "kitchen"')
    except OSError as error:
        raise HarkenError(f"cannot read the configuration {file}: {error.strerror}: check the path") from None
    except ValueError as error:
        raise HarkenError(str(error)) from None


def _within(folder: Path, path: Path) -> Path:
    return (folder / os.path.expanduser(path)).absolute()  # noqa: PTH111 - Path's raises for an unknown user


def _problem(key: str, value: Any, must_be: str | None) -> str:
    if must_be:
        return f"{key} is {str(value)[:60]!r}, but must be {must_be}"
    if isinstance(value, dict):
        return f"there is no section [{key[:60]}]: put every setting at the top level"
    return f"there is no setting {key[:60]!r}: {did_you_mean(key, (setting.name for setting in fields(Config)))}"
