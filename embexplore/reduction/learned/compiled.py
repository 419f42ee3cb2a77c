"""How the fit's inner loops are compiled, and spread over the cores."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray

from embexplore._support.arrays import Float32
from embexplore._support.parallel import in_parallel
from embexplore.feedback import progress

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Lists = NDArray[np.int32]  # Row ids along the last axis, and NO_ROW in the places that are empty.

_LINE_BYTES = 64
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}


def compiled(function: Function) -> Function:
    """Machine code that frees the interpreter lock. It may reorder sums, and must never meet ∞ or NaN."""
    kernel: Any
    try:
        kernel = njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # No folder can be written, so each run compiles afresh.
        kernel = njit(**_OPTIONS)(function)
    return kernel  # type: ignore[no-any-return]


def inlined(function: Function) -> Function:
    """For a step that `compiled` code calls. As a call, it would round differently once it came from the cache."""
    return njit(inline="always", **_OPTIONS)(function)  # type: ignore[no-any-return]


def for_each(work: Callable[[Item], object], items: Iterable[Item], total: int | None = None) -> None:
    """Run tasks that write to separate places. Each one's end is a chance for the user to cancel."""
    with progress("Learning", total) as advance:
        for _ in in_parallel(work, items):
            advance(1)


def aligned_zeros(rows: int, columns: int) -> Float32:
    """The loops are fastest where each row fills whole cache lines, so further columns pad it to that."""
    per_line = _LINE_BYTES // np.dtype(np.float32).itemsize
    columns = -(-columns // per_line) * per_line
    room = np.zeros(rows * columns + per_line, np.float32)
    start = -room.ctypes.data % _LINE_BYTES // room.itemsize
    return room[start : start + rows * columns].reshape(rows, columns)
