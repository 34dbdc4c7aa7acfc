"""A damaged, outdated or unwritable cache of kernels does no harm. Tested on jit.py and two small kernels."""

import os
import shutil
import subprocess
import sys

import pytest

from harken import sources
from harken.native import jit


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "harken/native").mkdir(parents=True)
    shutil.copy(jit.__file__, folder)
    shutil.copy(sources.__file__, folder.parent)
    (folder.parent / "__init__.py").touch()
    head = "from harken.native.jit import kernel\n"
    (folder / "inner.py").write_text(f"{head}@kernel\ndef inner(): return 1")
    (folder / "outer.py").write_text(
        f"{head}from harken.native.inner import inner\n@kernel\ndef outer(): return inner()"
    )
    return folder


def call(package, **env):
    """The outer kernel's result, and how many kernels were saved."""
    program = "from harken.native import jit, outer; print(outer.outer(), len(jit.newly_cached))"
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | env
    output = subprocess.check_output([sys.executable, "-B", "-c", program], cwd=package.parent.parent, env=env)
    return tuple(map(int, output.split()))


def test_a_broken_or_outdated_cache_is_replaced(package):
    assert call(package) == (1, 2)
    (index,), (code,) = package.glob("*/inner*.nbi"), package.glob("*/outer*.nbc")
    index.write_bytes(b"")
    data = code.read_bytes()
    code.write_bytes(data[:500] + bytes(500) + data[1000:])
    assert call(package) == (1, 2)
    assert call(package) == (1, 0)
    (package / "inner.py").write_text((package / "inner.py").read_text().replace("1", "7"))
    assert call(package) == (7, 2)


def test_the_real_kernels_come_from_the_cache_without_numbas_compiler(shared_model):
    """jit.py leans on numba's private parts and hides their errors, so a new numba could silently cost each start."""
    program = f"""
import sys, harken
from numba.core import event
with event.install_recorder("numba:compile") as compiling:
    harken.Detector(harken.load({str(shared_model)!r})).warm_up()
print(len(compiling.buffer), "numba.np.linalg" in sys.modules or "numba.np.arrayobj" in sys.modules)"""
    _, again = (subprocess.check_output([sys.executable, "-c", program], text=True) for _ in range(2))
    assert again.split() == ["0", "False"]


def test_kernels_run_with_nowhere_to_write(package):
    (package / "__pycache__").touch()  # permissions would not stop root
    assert call(package, HOME="/dev/null/home", XDG_CACHE_HOME="/dev/null/cache") == (1, 0)
