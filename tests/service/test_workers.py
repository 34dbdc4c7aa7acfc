import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from harken.model import store
from harken.sources import PACKAGE
from support.daemons import ON, Listener, until
from support.processes import PATIENCE


def children(pid):
    return list(map(int, subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()))


def has_ended(pid):
    try:
        return ") Z" in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


def is_working(worker):
    return Path(f"/proc/{worker}/oom_score_adj").read_text() == "500\n"


@contextmanager
def held_up(model, request):
    """The request's worker waits for the model's lock until the block ends."""
    with ThreadPoolExecutor(1) as aside, store.edit(model):
        yield aside.submit(request)


def correct(daemon):
    assert daemon.say(ON) == [ON]
    return daemon.ask("keep", clips=[daemon.detections[-1].clip])["added"]


def test_the_forker_holds_nothing_of_the_daemons_and_leaves_no_worker(daemon):
    (forker,) = children(daemon.process.pid)
    assert correct(daemon) == 1
    until(lambda: not children(forker))
    assert children(daemon.process.pid) == [forker]
    held = {int(path.name): str(path.readlink()) for path in Path(f"/proc/{forker}/fd").iterdir()}
    assert (held[0], len(held)) == (os.devnull, 4)


def test_a_killed_worker_is_reported_and_the_next_one_works(daemon, model):
    (forker,) = children(daemon.process.pid)
    with held_up(model, lambda: daemon.refused("set", label=ON, sensitivity=0.9)) as refusal:
        (worker,) = until(lambda: children(forker))
        until(lambda: is_working(worker))
        assert os.getpriority(os.PRIO_PROCESS, worker) > os.getpriority(os.PRIO_PROCESS, daemon.process.pid)
        os.kill(worker, signal.SIGKILL)
    assert "enough free memory" in str(refusal.result())
    assert store.read(model).catalogue.entry(ON).sensitivity != 0.9
    assert correct(daemon) == 1


def test_a_killed_forker_costs_no_correction(daemon):
    (forker,) = children(daemon.process.pid)
    os.kill(forker, signal.SIGKILL)
    until(lambda: has_ended(forker))
    assert correct(daemon) == 1


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_both_end_with_the_daemon(daemon, model, number):
    (forker,) = children(daemon.process.pid)
    with held_up(model, lambda: daemon.control.request("set", timeout=3, label=ON, sensitivity=0.9)):
        (worker,) = until(lambda: children(forker))
        daemon.process.send_signal(number)
        assert daemon.process.wait(PATIENCE) == (0 if number == signal.SIGTERM else -number)
        until(lambda: has_ended(forker) and has_ended(worker))
    assert "Traceback" not in daemon.log


def test_a_frozen_forker_does_not_hold_up_the_exit(daemon):
    os.kill(*children(daemon.process.pid), signal.SIGSTOP)
    daemon.process.terminate()
    assert daemon.process.wait(PATIENCE) == 0


def test_ctrl_c_quietly_ends_a_worker_that_is_a_new_interpreter(model):
    with Listener(model, "--fast", start_new_session=True) as daemon:
        (forker,) = children(daemon.ready().process.pid)
        os.kill(forker, signal.SIGKILL)
        until(lambda: has_ended(forker))
        with held_up(model, lambda: daemon.control.request("set", timeout=3, label=ON, sensitivity=0.9)):
            (worker,) = until(lambda: set(children(daemon.process.pid)) - {forker})
            until(lambda: is_working(worker))
            os.killpg(daemon.process.pid, signal.SIGINT)
            until(lambda: has_ended(worker))
        assert (daemon.process.wait(PATIENCE), "Traceback" in daemon.log) == (0, False)


def test_after_an_upgrade_a_worker_is_a_new_interpreter(model, tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "installed/harken")
    os.utime(package / "api.py", (2**32, 2**32))  # as from a Pi whose clock was wrong
    with Listener(model, "--fast", env={"PYTHONPATH": str(package.parent)}) as daemon:
        daemon.ready()
        edit = package / "editing/arranging.py"
        edit.write_text(edit.read_text() + "\n\ndef configure(*_):\n    raise KeyError('upgraded')\n")
        assert "upgraded" in str(daemon.refused("set", label=ON, sensitivity=0.9))
        assert "in configure" in daemon.log
