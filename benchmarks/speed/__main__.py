"""Harken and its peers, side by side in one run. Run it on an idle machine:

PYTHONPATH=benchmarks:tests uv run --group peers python -m speed CORPUS [PART...]
"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # everyone gets one core

from harken.cli.display import table
from speed import commands, daemon, detector, matching
from speed.inputs import Inputs

PARTS = {
    "detector": detector.beside_peers,
    "dtw": matching.cells,
    "pruning": matching.pruning,
    "commands": commands.everyday,
    "enrolment": commands.enrolment,
    "daemon": daemon.live,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which models stay from one run to the next")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(args.corpus, args.keep or Path(folder))
        for part in args.parts or PARTS:
            table([part, "Measured"], list(PARTS[part](inputs)))
            print(flush=True)


main()
