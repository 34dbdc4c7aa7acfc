"""What the scripts that train on a reel have in common: their folders, and going on after an interruption."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any


def once(path: Path, make: Callable[[Path], Any]) -> Path:
    if not path.exists():
        make(partial := path.with_name(f"partial-{path.name}"))
        partial.replace(path)
    return path


def parser_of_folders(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--speech", type=Path, nargs="+", required=True, help="folders of speech, with any text")
    parser.add_argument("--noise", type=Path, nargs="+", required=True, help="folders of noise")
    parser.add_argument("--music", type=Path, nargs="+", required=True, help="folders of music without words")
    parser.add_argument("--rooms", type=Path, nargs="+", required=True, help="folders of impulse responses")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints; it needs 15 GB")
    return parser
