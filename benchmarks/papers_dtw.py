"""All-pairs DTW beside dtaidistance's matrix, on the same sequences and threads. It needs dtaidistance installed.

python benchmarks/papers_dtw.py [--threads 1]
"""

import argparse
import importlib
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np

from harken.cli.display import table
from harken.dtw.pairwise import Cost, pairwise

SIZES = ((60, 60, 12), (100, 50, 32), (60, 50, 82), (30, 300, 32))  # sequences, their mean length, dimensions


def timed(work: Callable[[], Any], clock: Callable[[], float]) -> float:
    times = []
    for _ in range(3):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=1)
    threads = parser.parse_args().threads
    os.environ["OMP_NUM_THREADS"] = str(threads)  # dtaidistance reads it as it loads
    peer = importlib.import_module("dtaidistance.dtw_ndim")
    clock = time.process_time if threads == 1 else time.perf_counter
    rng, rows = np.random.default_rng(0), []
    for count, length, width in SIZES:
        lengths = rng.integers(length // 2, length * 3 // 2, count)
        doubles = [rng.standard_normal((n, width)) for n in lengths]
        singles = [x.astype(np.float32) for x in doubles]
        matrix = partial(peer.distance_matrix_fast, doubles, parallel=threads > 1)
        np.testing.assert_allclose(np.sqrt(pairwise(singles, cost="squared")), matrix(), rtol=1e-4)
        cells, theirs = (lengths.sum() ** 2 - (lengths**2).sum()) / 2, timed(matrix, clock)
        ours = [timed(partial(pairwise, singles, cost=cost, threads=threads), clock) for cost in get_args(Cost)]
        rows.append(
            [f"{count} x {length} x {width}", f"{cells / theirs / 1e6:.0f}", *(f"{theirs / t:.1f}x" for t in ours)]
        )
    table(["Sequences x frames x dimensions", "dtaidistance, million cells a second", *get_args(Cost)], rows)


if __name__ == "__main__":
    main()
