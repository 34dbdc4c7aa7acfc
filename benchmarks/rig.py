"""What the benchmarks of the running daemon share."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import harken
import harken_data
from harken_client.control import Control, ControlError, control_endpoint

STREAM = harken_data.FOLDER / "demo/stream.opus"


def demo_model(path: Path) -> Path:
    harken.enroll(harken_data.FOLDER / "demo/takes", path)
    return path


@contextmanager
def daemon(
    model: Path, endpoint: str, *flags: str, **options: Any
) -> Iterator[tuple[subprocess.Popen[bytes], Control]]:
    """`harken listen`, once it is listening."""
    command = [sys.executable, "-m", "harken", "listen", "--model", str(model), "--publish", endpoint, *flags]
    control = Control(control_endpoint(endpoint))
    with subprocess.Popen(command, **options) as process:
        try:
            while process.poll() is None:
                with suppress(ControlError):
                    control.request("status")
                    break
                time.sleep(0.1)
            yield process, control
        finally:
            process.terminate()


def resident_mib(pid: int) -> float:
    """With what its children hold and do not share with it."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return _mib(pid, "Rss") + sum(_mib(int(child), "Private_Dirty", "Private_Clean") for child in children)


def _mib(pid: int, *kinds: str) -> float:
    text = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return sum(int(text.split(f"\n{kind}:")[1].split()[0]) for kind in kinds) / 1024


def cpu_seconds(pid: int) -> float:
    """Of the threads that it has now."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def descriptors(pid: int) -> int:
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))
