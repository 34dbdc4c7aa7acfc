import os
import shutil
import stat
import subprocess
import sys

import pytest

from harken.service import keys
from harken.service.sockets import Sockets
from harken_client.control import Control, ControlError
from support.daemons import ON, Listener, subscribe
from support.processes import PATIENCE, free_endpoint, refusal, run


def test_only_listed_keys_get_events_or_control(model, tmp_path):
    folder, control = tmp_path / "keys", free_endpoint()
    assert "keys =" in run("keys", "laptop", "--keys", folder).stdout
    laptop, admin = folder / "clients/laptop", keys.make(folder, "admin", control=True)
    stranger = shutil.copytree(keys.make(folder, "stranger", control=True), tmp_path / "stranger")
    keys.revoke(folder, "stranger")
    (folder / "allowed/broken.key").write_text("public-key =")
    assert not any(path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*.key_secret")))

    with Listener(model, "--fast", "--keys", folder, "--control", control, keys=laptop) as daemon:
        daemon.ready().control = Control(control, keys=admin)
        with subscribe(daemon.endpoint) as keyless, subscribe(daemon.endpoint, keys=stranger) as unlisted:
            with subscribe(daemon.endpoint, keys=keys.make(folder, "later", control=False)) as later:
                assert later.poll(1000 * PATIENCE)
            assert daemon.say(ON) == [ON]
            assert not keyless.poll(500)
            assert not unlisted.poll(0)
        for client in (None, stranger, laptop):
            with pytest.raises(ControlError):
                Control(control, keys=client).request("pause")
        assert daemon.ask("status")["state"] == "listening"


def test_an_open_address_is_refused_without_keys(model, tmp_path):
    assert "harken keys" in refusal("listen", "--model", model, "--publish", "tcp://*:5577")
    assert "harken keys" in refusal("listen", "--model", model, "--publish", free_endpoint(), "--keys", tmp_path)


def test_a_name_for_keys_is_never_a_path(tmp_path):
    assert "cannot name" in refusal("keys", "../x", "--keys", tmp_path / "keys")
    assert not list(tmp_path.iterdir())


def test_a_control_file_is_for_its_owner_whatever_the_umask(tmp_path):
    sockets, umask = Sockets(None), os.umask(0)
    try:
        sockets.control(f"ipc://{tmp_path}/c")
        assert stat.S_IMODE((tmp_path / "c").stat().st_mode) == 0o600
    finally:
        os.umask(umask)
        sockets.close()
    assert not (tmp_path / "c").exists()


def test_the_default_control_socket_greets_only_its_owner(shared_daemon):
    if os.geteuid():
        pytest.skip("only root can try the socket as another user")
    probe = """
import os, socket, sys
os.setuid(int(sys.argv[2]))
client = socket.socket(socket.AF_UNIX)
client.connect("\\0" + sys.argv[1].removeprefix("ipc://@"))
print(len(client.recv(1)))"""
    greetings = [
        subprocess.check_output([sys.executable, "-c", probe, shared_daemon.control.endpoint, user], timeout=PATIENCE)
        for user in ("0", "65534")
    ]
    assert greetings == [b"1\n", b"0\n"]
