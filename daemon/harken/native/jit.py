"""The one place that says how kernels are compiled."""

import io
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from harken.sources import checksums

Function = TypeVar("Function", bound=Callable[..., Any])

newly_cached: list[str] = []  # the kernels that this process had to compile, and that the next will not


class _Unpickler(pickle.Unpickler):
    """For each numpy function that a kernel uses, numba would import the module that implements it, for global names
    that machine code never looks up. Those modules bring in scipy.linalg, and take 20 MiB."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if (module, name) != ("numba.core.environment", "_rebuild_env"):
            return found
        return lambda home, *rest: found("numba" if home.startswith("numba.np.") else home, *rest)


class _CheckedFile(IndexDataCacheFile):  # type: ignore[misc]
    """A power cut can leave a file with a hole in it, and two processes can save different kernels under one name.
    Either would be run as machine code."""

    def save(self, key: Any, data: Any) -> None:
        pickled = self._dump(data)
        super().save(key, (self._checksum(key, pickled), pickled))

    def load(self, key: Any) -> Any:
        checksum, pickled = super().load(key) or (None, b"")
        return _Unpickler(io.BytesIO(pickled)).load() if checksum == self._checksum(key, pickled) else None

    def _checksum(self, key: Any, pickled: bytes) -> int:
        return zlib.crc32(pickled, zlib.crc32(repr((key, self._source_stamp)).encode()))


class _Cache(FunctionCache):  # type: ignore[misc]
    """The cache only saves time, so nothing that is wrong with it may stop the program."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # A kernel holds copies of the kernels and constants that it uses, but numba watches only its own file.
        stamp = checksums(Path(function.__code__.co_filename))
        self._cache_file = _CheckedFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba would first import its whole compiler, and scipy. Finished code needs only the runtime.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()  # so that the kernel can be saved afresh
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)
            newly_cached.append(self._name)


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the machine code on disk if there is anywhere to write.

    There is no fast-math: the order of every sum is the order in the source, so a frame's result does not depend on
    how many frames came with it.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the home folder is writable
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True)(function))
