"""The command line, as a user waits for it."""

import shutil
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from speed.inputs import Inputs, Rows, run

_BUILT = {
    "10": "`enroll`, 10 commands of 3 takes",
    "100": "`enroll`, 100 commands",
    "100-room": "`background`, 59 minutes, which recomputes those 100",
    "sounds": "`enroll`, 4 kinds of sound",
    "typed-orders-1": "`enroll`, the grammar of `orders-1`",
    "house": "`enroll`, a house of 20 rooms and 124,000 sentences",
    "mansion": "`enroll`, 200 rooms and 1.2 million sentences",
}


def _wait(*commands: Sequence[object]) -> str:
    return f"{np.median([run(*arguments).wall for arguments in commands]):.2f} s"


def enrolment(inputs: Inputs) -> Rows:
    inputs.build("10")  # a first run compiles the kernels
    for name, what in _BUILT.items():
        built = inputs.build(name)
        yield what, f"{built.wall:.1f} s, {built.mebibytes:.0f} MiB"


def everyday(inputs: Inputs) -> Rows:
    yield "`--help`", _wait(*[["--help"]] * 5)
    takes = list(next((inputs.corpus / "scenes/digits-1/enroll").iterdir()).iterdir())
    with tempfile.TemporaryDirectory() as folder:
        models = [shutil.copy(inputs.model(name), folder) for name in ("10", "100", "everything")]

        def row(*commands: Sequence[object]) -> str:
            return ", ".join(_wait(*([*arguments, "-m", model] for arguments in commands)) for model in models)

        yield "`list`, with 10 commands, with 100, and with 10, sounds and the house", row(*[["list"]] * 3), "0.5 s"
        exports = (_wait(*(["export", f"{model}.{n}", "-m", model] for n in range(3))) for model in models)
        yield "`export`", ", ".join(exports), "0.5 s"
        yield "`add` a command", row(["add", "new", *takes])
        yield "`set`", row(*(["set", "new", "--sensitivity", value] for value in (0.7, 0.4, 0.6))), "0.5 s"
        yield (
            "`rename`",
            row(*(["rename", *labels] for labels in pairwise(["new", "new 2", "new 3", "newer"]))),
            "0.5 s",
        )
        yield "`wrong`", row(["wrong", "newer", next(inputs.ten.glob("*/*"))])
        yield "`remove`", row(["remove", "newer"])
        yield "`evaluate`, 4.5 minutes", row(["evaluate", inputs.ten.parent / "quiet.opus"])
        for classes, clips in ((4, 5), (10, 20)):
            examples = _examples(inputs, Path(folder, f"{classes}"), classes, clips)
            unknown = max(inputs.corpus.glob("sounds/*/5-*"))
            yield f"`classify` a clip, from {classes * clips} examples", _wait(["classify", examples, unknown])


def _examples(inputs: Inputs, folder: Path, classes: int, clips: int) -> Path:
    for kind in sorted(path for path in (inputs.corpus / "sounds").iterdir() if path.is_dir())[:classes]:
        (folder / kind.name).mkdir(parents=True)
        for clip in sorted(kind.iterdir())[:clips]:
            shutil.copy(clip, folder / kind.name)
    return folder
