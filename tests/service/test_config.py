import dataclasses
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harken.errors import HarkenError
from harken.service import endpoints
from harken.service.config import Config, load
from support.processes import run

SETTINGS = [field.name for field in dataclasses.fields(Config)]
ODD = [
    "nan",
    "-inf",
    "1979-05-27",
    "[]",
    "{a = 1}",
    '"~nobody-at-all/x"',
    '"tcp://*:1"',
    '"tcp://[::1]:99999"',
    "1e999",
]
values = st.sampled_from(ODD) | (st.booleans() | st.integers() | st.floats(0, 2) | st.text()).map(json.dumps)
lines = st.dictionaries(st.sampled_from(SETTINGS) | st.text("abc_-", min_size=1), values, max_size=3)
files = st.binary() | lines.map(lambda table: "\n".join(f"{key} = {value}" for key, value in table.items()).encode())


def loaded(folder, text, **flags):
    (folder / "config.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load(folder / "config.toml", **flags)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(data=files)
def test_any_file_gives_safe_settings_or_an_error(tmp_path_factory, data):
    try:
        config = loaded(tmp_path_factory.getbasetemp(), data)
    except HarkenError:
        return
    assert 0 <= config.sensitivity <= 1
    assert config.model.is_absolute()
    assert config.keys or (endpoints.is_local(config.publish) and config.control_endpoint.startswith("ipc:"))


def test_every_error_comes_at_once(tmp_path):
    with pytest.raises(HarkenError) as raised:
        loaded(tmp_path, 'devise = "USB"\nsensitivity = 70\npublish = "tcp://0.0.0.0:1"\nname = 3\n[audio]\nx = 1')
    for words in ("did you mean 'device'?", "from 0 to 1", "needs `keys`", "name is '3'", "no section [audio]"):
        assert words in str(raised.value)


def test_flags_override_the_file_and_its_paths_are_relative_to_it(tmp_path):
    config = loaded(tmp_path, '\ufeffname = "hall"\r\nsensitivity = 1\r\nmodel = "m"\r\n', sensitivity=0.0, name=None)
    assert (config.name, config.sensitivity, config.model) == ("hall", 0.0, tmp_path / "m")


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(HarkenError, match="cannot read the configuration"):
        load(tmp_path / "absent.toml")


def test_other_commands_use_the_configured_model(model, tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text(f'model = "{model.name}"')
    monkeypatch.setenv("HARKEN_CONFIG", str(tmp_path / "config.toml"))
    assert "Wrote 9 recordings" in run("export", tmp_path / "out").stdout


@pytest.mark.parametrize("host", ["*", "0.0.0.0", "[::]", "eth0", "192.168.1.2", "127.0.0.1.example.com", "0"])
def test_addresses_that_need_keys(tmp_path, host):
    with pytest.raises(HarkenError, match="needs `keys`"):
        loaded(tmp_path, "", publish=f"tcp://{host}:5577")


@pytest.mark.parametrize("endpoint", ["tcp://localhost:1", "tcp://127.0.0.2:1", "tcp://[::1]:1", "ipc:///run/x"])
def test_addresses_that_do_not(tmp_path, endpoint):
    assert loaded(tmp_path, "", publish=endpoint).publish == endpoint
