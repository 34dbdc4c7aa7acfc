"""Commands on the machine of a daemon that is set up as docs/security.md says."""

import json
import os
import subprocess

import pytest

from harken.service import keys
from harken_client.control import Control
from support.daemons import Listener
from support.processes import free_endpoint, refusal, run, running


@pytest.fixture
def admin(tmp_path):
    return keys.make(tmp_path / "keys", "admin", control=True)


def test_a_control_socket_on_every_address_is_reached_through_loopback(model, tmp_path, admin):
    control, config = free_endpoint(), tmp_path / "config.toml"
    config.write_text(f'keys = "keys"\ncontrol = "{control.replace("127.0.0.1", "*")}"\n')
    with Listener(model, "--fast", "--keys", tmp_path / "keys", "--control", control, keys=admin) as daemon:
        daemon.ready().control = Control(control, keys=admin)
        assert json.loads(run("status", "--json", "--config", config, "--keys", admin).stdout)["state"] == "listening"
        assert "a key for control" in refusal("status", "--config", config)
        with running("doctor", "--json", "--config", config, "--keys", admin, stdout=subprocess.PIPE) as doctor:
            sockets = next(found for found in map(json.loads, doctor.stdout) if found["check"] == "Sockets")
        assert (sockets["verdict"], daemon.endpoint in sockets["text"]) == ("ok", True)


@pytest.mark.parametrize("has_key", [False, True])
def test_a_subscriber_is_told_at_once_if_it_lacks_a_key(tmp_path, admin, has_key):
    (config := tmp_path / "config.toml").write_text(f'keys = "keys"\npublish = "{free_endpoint()}"\n')
    env = os.environ | {"HARKEN_CONFIG": str(config)}
    with running("watch", *["--keys", admin] * has_key, env=env, stderr=subprocess.PIPE, text=True) as watch:
        assert ("--keys" in watch.stderr.readline()) != has_key
