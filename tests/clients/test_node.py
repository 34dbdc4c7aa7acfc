import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.daemons import until
from support.rooms import real_room
from support.speech import said, scene

EXAMPLE = Path(__file__).parents[2] / "clients/node"


@pytest.mark.skipif(
    not (shutil.which("node") and (EXAMPLE / "node_modules").is_dir()),
    reason="needs Node.js, and `npm ci --prefix clients/node`",
)
def test_node_hears_one_label_from_a_real_daemon(shared_model, tmp_path):
    output = tmp_path / "output"
    with real_room(shared_model, "küche") as room, output.open("w") as file:
        node = subprocess.Popen(["node", EXAMPLE / "subscribe.js", room.endpoint, "lights"], stdout=file)
        try:
            room.hear(scene(said("lights off"), said("lights"), gap=1.0))
            first = until(output.read_text).splitlines()[0]
        finally:
            node.kill()
            node.wait()
    start, confidence = map(float, re.fullmatch(r'küche heard "lights" at (.+) s, confidence (.+)', first).groups())
    assert 3 < start < 5
    assert 0.5 <= confidence <= 1
