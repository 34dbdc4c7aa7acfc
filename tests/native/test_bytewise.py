import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from harken.native import bytewise
from harken.native.jit import kernel


@kernel
def apply(*arguments):
    bytewise.apply(*arguments)


def naive(x, weights, bias, floor):
    steps = abs(weights).max(axis=0) / 127
    least, step = x.min(axis=1, keepdims=True), np.ptp(x, axis=1, keepdims=True) / 127
    return np.maximum((np.rint((x - least) / step) * step + least) @ (np.rint(weights / steps) * steps) + bias, floor)


@pytest.mark.parametrize(("inputs", "outputs", "floor"), [(32, 32, -np.inf), (160, 320, 0.0), (384, 160, -np.inf)])
def test_gives_the_product_of_the_rounded_values(inputs, outputs, floor):
    rng = np.random.default_rng(inputs)
    x, weights, bias = (rng.standard_normal(s, np.float32) for s in ((4, inputs), (inputs, outputs), outputs))
    x[3], weights[:, 0] = np.arange(inputs) > 0, 1  # the largest sums that there are
    out = np.empty((4, outputs), np.float32)
    apply(x, *bytewise.pack(weights, bias), floor, bytewise.scratch(416), out)
    np.testing.assert_allclose(out, naive(x, weights, bias, floor), atol=1e-3)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 features")
@pytest.mark.parametrize("features", ["+avx,+avx2,+fma", "+sse2"])
def test_gives_the_same_on_older_processors(features, tmp_path):
    settings = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_gives_the_product_of_the_rounded_values"
    subprocess.run([sys.executable, "-m", "pytest", "-q", test], env=os.environ | settings, check=True)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 features")
@pytest.mark.parametrize("features", ["+avx2,+avxvnni", "+avx512f,+avx512vl,+avx512bw,+avx512vnni"])
def test_compiles_to_whole_dot_products_for_newer_processors(features):
    """This processor may be unable to run them."""
    program = """
import numba, numpy as np
from harken.native import bytewise
x, product = np.zeros((4, 32), np.float32), numba.njit(lambda *given: bytewise.apply(*given))
given = x, *bytewise.pack(np.ones((32, 32)), x[0]), 0.0, bytewise.scratch(32), x
product.compile((numba.typeof(given),))
print(*product.inspect_asm().values())"""
    env = os.environ | {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": features}
    code = subprocess.check_output([sys.executable, "-c", program], env=env, text=True)
    assert ("vpdpbusd" in code, "vpmaddwd" in code) == (True, False)
