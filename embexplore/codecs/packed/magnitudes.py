"""A table of the values that a length may have: even steps in the logarithm, wherever some word is."""

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64

_FINEST_STEP = 2**-16
_NEXT_STEP = 2**0.25


def fit(values: Float64, step: float, most_bits: int) -> Float32:
    """A rising table whose size is a power of two. Its steps are as fine as `step`, if `most_bits` allow.

    Empty stretches cost nothing, so one huge value does not coarsen the rest. Zero stays zero.
    """
    logs = np.log(values[values > 0])
    if not len(logs):
        return np.zeros(1, np.float32)
    zero = [0.0] if len(logs) < len(values) else []
    # Measured from the median, values that are all but equal fall inside one step, and take no bits.
    finest, places = np.unique(np.rint((logs - np.median(logs)) / _FINEST_STEP), return_inverse=True)

    def entries_at(step: float) -> NDArray[np.intp]:
        return np.unique(np.rint(finest * _FINEST_STEP / step), return_inverse=True)[1]

    def count_at(step: float) -> int:
        return len(zero) + int(entries_at(step)[-1]) + 1

    step = max(step, _FINEST_STEP)
    while count_at(step) > 2**most_bits:
        step *= _NEXT_STEP
    size = 1 << (count_at(step) - 1).bit_length()
    while step > _FINEST_STEP and count_at(step / _NEXT_STEP) <= size:
        step /= _NEXT_STEP
    entries = entries_at(step)[places]
    table = np.append(zero, np.exp(np.bincount(entries, logs) / np.bincount(entries))).astype(np.float32)
    return np.pad(table, (0, size - len(table)), mode="edge")


def bits_of(table: Float32) -> int:
    return len(table).bit_length() - 1


def nearest(table: Float32, values: Float64) -> NDArray[np.uint16]:
    """The place of the entry that is nearest to each value, by ratio."""
    borders = np.sqrt(table[:-1].astype(np.float64) * table[1:])
    return np.searchsorted(borders, values).astype(np.uint16)
