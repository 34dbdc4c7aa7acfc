import subprocess
import sys

import pytest
from typer.testing import CliRunner

from harken.cli.main import COMMANDS, application


@pytest.mark.parametrize("command", ["", *COMMANDS, "service install"])
def test_every_command_has_help(command):
    result = CliRunner().invoke(application(), [*command.split(), "--help"])
    assert (result.exit_code, result.exception) == (0, None)
    assert "Usage:" in result.output


@pytest.mark.parametrize("command", ["set stop --sensitivity 0.6", "rename stop halt", "list", "export backup"])
def test_a_quick_command_loads_no_other_and_nothing_heavy(model, command, tmp_path):
    program = f"""
import atexit, sys
from harken.cli.main import main
atexit.register(lambda: print(*sorted(sys.modules.keys() & {{"numpy", "zmq", "harken.cli.web", "harken.cli.manage"}})))
sys.argv[1:] = *{command.split()}, "--model", {str(model)!r}
main()"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True, cwd=tmp_path)
    assert printed.splitlines()[-1] == "harken.cli.manage"
