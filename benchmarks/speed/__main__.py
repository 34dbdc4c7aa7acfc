"""Harken and its peers, side by side in one run. It prints the tables of docs/speed.md. Run it on an idle machine:

PYTHONPATH=benchmarks:tests uv run --group peers python -m speed CORPUS [PART...]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # everyone gets one core
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program does not compile its source at each start

from speed import clients, commands, corrections, daemon, delay, detector, encoder, matching, streams
from speed.inputs import Inputs

PARTS = {
    "enrolment": commands.enrolment,  # first, since the others use the models that it makes
    "detector": detector.beside_peers,
    "encoder": encoder.beside_onnxruntime,
    "dtw": matching.cells,
    "pruning": matching.pruning,
    "delay": delay.to_the_subscriber,
    "daemon": daemon.live,
    "corrections": corrections.until_in_use,
    "commands": commands.everyday,
    "wyoming": streams.on_one_core,
    "clients": clients.each,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--keep", type=Path, help="a folder in which models stay from one run to the next")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(args.corpus.resolve(), (args.keep or Path(folder)).resolve())
        for part in args.parts or PARTS:
            began = time.monotonic()
            print(f"| `{part}` | Measured | Target |\n|---|---|---|")
            for what, figure, *target in PARTS[part](inputs):
                print(f"| {what} | {figure} | {''.join(target)} |", flush=True)
            print(flush=True)
            print(f"({part} took {time.monotonic() - began:.0f} s)", file=sys.stderr)


main()
