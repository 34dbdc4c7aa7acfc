"""`harken web` in a real process."""

import contextlib
import re
import subprocess

from support.processes import PATIENCE, running


@contextlib.contextmanager
def serving_web(folder, endpoint, *options):
    """Gives the process, with its `url` and `token`. It must stop cleanly, and never log the token."""
    arguments = "--publish", endpoint, "--port", 0, "--token-file", folder / "token", *options
    with running("web", *arguments, stderr=subprocess.PIPE, text=True) as server:
        greeting = server.stderr.readline()
        assert greeting.startswith("Open "), greeting + server.stderr.read()
        server.url, server.token = re.search(r"http\S+", greeting)[0], (folder / "token").read_text().strip()
        yield server
        server.terminate()
        assert server.wait(PATIENCE) == 0
        assert server.token not in greeting
        assert server.stderr.read() == ""
