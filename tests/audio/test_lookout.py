import subprocess
import sys

from support.processes import PATIENCE


def test_it_ends_if_its_daemon_was_killed_before_it_started():
    """It then has another parent from the first, so it cannot wait for its parent to change."""
    with subprocess.Popen(["true"]) as daemon:
        pass
    command = [sys.executable, "-m", "harken.audio.lookout", str(daemon.pid), "no such microphone"]
    assert subprocess.run(command, timeout=PATIENCE).returncode == 0
