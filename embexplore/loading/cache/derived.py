"""Arrays that were worked out from an entry's matrix, and are kept beside it: lengths, fits, fitted rows.

Those that were slow to make and those that were quick each have a room of their own. So no number of
quick ones pushes out a fit that took minutes, and fits never leave a lookup without its row lengths.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore.loading.cache.arrays import map_array
from embexplore.loading.cache.eviction import evict, hold, trim
from embexplore.loading.cache.layout import PARTIAL, children, mark_used
from embexplore.vectors.store import Store

_QUICK, _SLOW = "derived", "derived-slow"
_SLOW_SECONDS = 5
_LEAST_ROOM = 256_000_000  # bytes


class EntryStore(Store):
    """Each room holds twice the matrix's file, and drops its least recently used arrays beyond that."""

    def __init__(self, folder: Path, matrix_bytes: int) -> None:
        self._folder = folder
        self._matrix_bytes = matrix_bytes
        self._room = max(_LEAST_ROOM, 2 * matrix_bytes)
        hold(folder, self)

    def __reduce__(self) -> tuple[type[Store], tuple[Path, int]]:
        return type(self), (
            self._folder,
            self._matrix_bytes,
        )  # Through __init__, so that a copy holds it too.

    def has(self, name: str) -> bool:
        return any(self._path(kind, name).exists() for kind in (_QUICK, _SLOW))

    def array(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        for kind in (_QUICK, _SLOW):
            path = self._path(kind, name)
            with suppress(OSError, ValueError):
                array = map_array(path)
                mark_used(path)
                return array
        start = perf_counter()
        array = compute()
        kind = _SLOW if perf_counter() - start >= _SLOW_SECONDS else _QUICK
        if array.nbytes <= self._room:
            with suppress(OSError):
                self._keep(kind, name, array)
        return array

    def _path(self, kind: str, name: str) -> Path:
        return self._folder / f"{kind}.{name}.npy"

    def _keep(self, kind: str, name: str, array: NDArray[Any]) -> None:
        path = self._path(kind, name)
        # If a killed process leaves this behind, it goes in its turn, as a quick array that nobody uses.
        partial = self._folder / f"{_QUICK}.{os.urandom(6).hex()}{PARTIAL}"
        try:
            with partial.open("wb") as file:
                np.save(file, array, allow_pickle=False)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        trim(children(self._folder, rf"{kind}\..+"), self._room, keep={path})
        evict()
