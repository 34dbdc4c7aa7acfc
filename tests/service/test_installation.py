import re
import shutil
import subprocess

import pytest

from harken.service.installation import UNITS
from support.processes import refusal, run


def analyse(*arguments, folder):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed: apt install systemd")
    env = {"PATH": "/usr/bin:/bin", "XDG_RUNTIME_DIR": str(folder), "HOME": str(folder)}
    result = subprocess.run(["systemd-analyze", *map(str, arguments)], capture_output=True, text=True, env=env)
    assert result.returncode == 0, result.stderr
    return result.stdout + result.stderr


@pytest.mark.parametrize("user", [False, True])
def test_the_shipped_and_the_installed_units_verify(model, tmp_path, user):
    (odd := tmp_path / '100% "odd" $HOME').mkdir()
    scope, unit = ["--user"] * user, tmp_path / "units/harken.service"
    run("service", "install", *scope, "--model", shutil.copy(model, odd), "--folder", unit.parent)
    for file in (UNITS / ("harken-user.service" if user else "harken.service"), unit):
        assert "harken" not in analyse(*scope, "verify", "--recursive-errors=no", file, folder=tmp_path)
    assert r"100%% \"odd\" $$HOME" in (unit.parent / "harken.service.d/installation.conf").read_text()
    if not user:
        report = analyse("security", "--offline=true", unit, folder=tmp_path)
        assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.5


def test_no_unit_is_installed_without_a_model(tmp_path):
    assert "harken record" in refusal("service", "install", "--model", tmp_path / "none", "--folder", tmp_path)
    assert not list(tmp_path.iterdir())
