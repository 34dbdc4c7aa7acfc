"""The `harken` command in real processes."""

import contextlib
import socket
import subprocess
import sys
import time

HARKEN = [sys.executable, "-m", "harken"]
PATIENCE = 120  # seconds; only a failing test waits this long


def run(*arguments, check=True, **options):
    result = subprocess.run([*HARKEN, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert not check or result.returncode == 0, result.stderr
    return result


def refusal(*arguments, **options):
    """The one line with which a command fails."""
    result = run(*arguments, check=False, **options)
    lines = [line for line in result.stderr.splitlines() if line.startswith("harken: ")]
    assert result.returncode != 0
    assert len(lines) == 1, result.stderr
    assert result.stderr.splitlines()[-1] == lines[0]
    return lines[0]


@contextlib.contextmanager
def running(*arguments, **options):
    with subprocess.Popen([*HARKEN, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def free_endpoint():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


def expect(subscriber, kind, **fields):
    """The next message of a kind that has these fields."""
    deadline = time.monotonic() + PATIENCE
    while message := subscriber.receive(deadline - time.monotonic()):
        if isinstance(message, kind) and all(getattr(message, name) == value for name, value in fields.items()):
            return message
        if time.monotonic() > deadline:
            break
    raise AssertionError(f"no {kind.__name__} with {fields} came")
