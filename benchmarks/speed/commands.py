"""The command line, as a user waits for it."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from speed.inputs import Inputs, Rows, run


def _wait(*arguments: object, repeats: int = 1) -> str:
    return f"{np.median([run(*arguments).wall for _ in range(repeats)]):.2f} s"


def everyday(inputs: Inputs) -> Rows:
    yield "`harken --help`", _wait("--help", repeats=9)
    scene = inputs.ten.parent
    take = next((inputs.corpus / "scenes/digits-1/enroll").iterdir())
    with tempfile.TemporaryDirectory() as folder:
        for count in (10, 100):
            model = shutil.copy(inputs.model(count), folder)
            yield f"`list`, {count} commands", _wait("list", "-m", model)
            yield f"`export`, {count} commands", _wait("export", Path(folder, str(count)), "-m", model)
            yield f"`evaluate`, 4.5 minutes, {count} commands", _wait("evaluate", scene / "quiet.opus", "-m", model)
            yield f"`add` one command to {count}", _wait("add", "new", *take.iterdir(), "-m", model)
            yield f"`set`, {count} commands", _wait("set", "new", "--sensitivity", 0.6, "-m", model)
            yield f"`wrong`, {count} commands", _wait("wrong", "new", next(inputs.ten.glob("*/*")), "-m", model)
            yield f"`remove`, {count} commands", _wait("remove", "new", "-m", model)
            yield f"`background`, 6 minutes, {count} commands", _wait("background", inputs.wav(6), "-m", model)


def enrolment(inputs: Inputs) -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        for count in (10, 30, 100, 300):
            result = run("enroll", inputs.takes(count), "-m", Path(folder, str(count)))
            yield f"`enroll`, {count} commands of 3 takes", f"{result.wall:.1f} s, {result.mebibytes:.0f} MiB"
