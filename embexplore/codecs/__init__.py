"""Fewer bytes for each number: float16, or int8 with one scale for each word."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Ids
from embexplore._support.checks import one_of
from embexplore.errors import OptionError
from embexplore.vectors.rows import Rows

DTYPES = ("float32", "float16", "int8")
FLOAT16_MAX = float(np.finfo(np.float16).max)


class Encoded(NamedTuple):
    values: NDArray[Any]
    scales: Float32 | None = None  # For int8: a row is its values times its scale.

    def decode(self) -> Float32:
        rows = self.values.astype(np.float32, copy=False)
        return rows if self.scales is None else rows * self.scales[:, None]


def encode(block: Float32, dtype: str) -> Encoded:
    if dtype == "int8":
        scales = np.abs(block).max(axis=1) / np.float32(127)
        steps = block / np.where(scales > 0, scales, np.float32(1))[:, None]
        return Encoded(np.clip(np.rint(steps, out=steps), -127, 127, out=steps).astype(np.int8), scales)
    if dtype == "float16" and (largest := np.abs(block).max(initial=0)) > FLOAT16_MAX:
        raise OptionError(f"The value {largest:g} is too large for float16: use int8 or float32.")
    return Encoded(block.astype(dtype, copy=False))


def bytes_per_word(dims: int, dtype: str) -> int:
    return dims * np.dtype(dtype).itemsize + (4 if dtype == "int8" else 0)


class RoundedRows(Rows):
    """The rows as they come back from a file that stores them in `dtype`."""

    def __init__(self, parent: Rows, dtype: str) -> None:
        self.dtype = one_of("dtype", dtype, DTYPES)
        self.parent = parent
        super().__init__(
            parent.count, parent.dims, parent.store.within(dtype), source_dims=parent.source_dims
        )

    def __getitem__(self, which: slice | Ids) -> Float32:
        return encode(self.parent[which], self.dtype).decode()
