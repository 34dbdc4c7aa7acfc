"""Checksums of this package's own code, for the caches that a change of code must empty."""

import functools
import re
import zlib
from pathlib import Path

PACKAGE = Path(__file__).parent

_IMPORT = re.compile(r"^ *from harken\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


@functools.cache
def _source(path: Path) -> tuple[int, list[Path]]:
    """A checksum of a file, and the files of this package that it imports from."""
    text, imported = path.read_bytes(), []
    for module, names in _IMPORT.findall(text.decode()):
        place = PACKAGE.joinpath(*module.split("."))
        imported += [place.with_suffix(".py"), place / "__init__.py"]
        imported += [place / f"{name}.py" for name in re.findall(r"[a-z_]+", names) if place.is_dir()]
    return zlib.crc32(text), [file for file in dict.fromkeys(imported) if file.is_file()]


def checksums(path: Path) -> list[int]:
    """Of a file, and of all that it imports from this package, directly or not. Nothing is imported to find out."""
    files, seen = [path], {path}
    for file in files:
        files += (new := [other for other in _source(file)[1] if other not in seen])
        seen.update(new)
    return [_source(file)[0] for file in files]
