"""The lengths that a packed word may have: even steps in the logarithm, wherever some word is."""

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64

MOST_BITS = 12
_FINEST_STEP = 2**-16
_NEXT_STEP = 2**0.25


def most_bits(bits: int) -> int:
    """What the length may take of a word's `bits`."""
    return min(MOST_BITS, bits // 2)


def fit(lengths: Float64, step: float, bits: int) -> Float32:
    """A rising table whose size is a power of two. Its steps are as fine as `step`, if `bits` allow.

    Empty stretches cost nothing, so one huge vector does not coarsen the rest. Zero stays zero.
    """
    logs = np.log(lengths[lengths > 0])
    if not len(logs):
        return np.zeros(1, np.float32)
    zero = np.zeros(1 if len(logs) < len(lengths) else 0)
    middle = np.median(logs)  # Equal lengths then fall inside one step, and take no bits.
    distinct = np.unique(np.rint((logs - middle) / _FINEST_STEP)) * _FINEST_STEP

    def count_at(step: float) -> int:
        return len(zero) + 1 + int(np.count_nonzero(np.diff(np.rint(distinct / step))))

    step = max(step, _FINEST_STEP)
    while count_at(step) > 2 ** most_bits(bits):
        step *= _NEXT_STEP
    size = 1 << (count_at(step) - 1).bit_length()
    while step > _FINEST_STEP and count_at(step / _NEXT_STEP) <= size:
        step /= _NEXT_STEP
    steps = np.rint(np.rint((logs - middle) / _FINEST_STEP) * _FINEST_STEP / step)
    _, places, counts = np.unique(steps, return_inverse=True, return_counts=True)
    table = np.append(zero, np.exp(np.bincount(places, logs) / counts)).astype(np.float32)
    return np.pad(table, (0, size - len(table)), mode="edge")


def nearest(table: Float32, lengths: Float64) -> NDArray[np.uint16]:
    """The place of the entry that is nearest to each length, by ratio."""
    borders = np.sqrt(table[:-1].astype(np.float64) * table[1:])
    return np.searchsorted(borders, lengths).astype(np.uint16)
