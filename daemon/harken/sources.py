"""Checksums of this package's own code, for the caches that a change of code must empty."""

import functools
import re
import zlib
from pathlib import Path

PACKAGE = Path(__file__).parent

_IMPORT = re.compile(r"from harken\.([\w.]+) import (\([^)]*|.*)")


@functools.cache
def _file(module: str) -> list[Path]:
    """That of a module or a package below this one, if there is one. Most are asked for many times."""
    place = PACKAGE.joinpath(*module.split("."))
    return [file for file in (place.with_suffix(".py"), place / "__init__.py") if file.is_file()]


@functools.cache
def _source(path: Path) -> tuple[int, list[Path]]:
    """A checksum of a file, and the files of this package that it imports from."""
    text, imported = path.read_bytes(), []
    for module, names in _IMPORT.findall(text.decode()):
        imported += (own := _file(module))
        if own and own[0].name == "__init__.py":
            imported += [file for name in re.findall(r"[a-z_]+", names) for file in _file(f"{module}.{name}")]
    return zlib.crc32(text), list(dict.fromkeys(imported))


def checksums(path: Path) -> list[int]:
    """Of a file, and of all that it imports from this package, directly or not. Nothing is imported to find out."""
    files, seen = [path], {path}
    for file in files:
        files += (new := [other for other in _source(file)[1] if other not in seen])
        seen.update(new)
    return [_source(file)[0] for file in files]


def stamps() -> dict[Path, int]:
    """When each module was written. It is quick, and never cached."""
    return {path: path.stat().st_mtime_ns for path in PACKAGE.rglob("*.py")}
