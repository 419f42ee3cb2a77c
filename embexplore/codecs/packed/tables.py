"""What a packed file stores once, for all its words. This is a stored layout: see docs/codes.md."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64
from embexplore.codecs.codec import Arrays

WIDEST_WINDOW = 10  # bits. 12 would take four times as long to encode, for 3% less error.


class Ceilings(NamedTuple):
    """The most that a fit may choose."""

    axes: int
    radius_bits: int
    length_bits: int

    @classmethod
    def at(cls, dims: int, bits: int) -> "Ceilings":
        return cls(min(dims, 2 * bits), min(8, bits // 4), min(12, bits // 2))


class Tables(NamedTuple):
    mean: Float32  # of the directions
    axes: NDArray[np.int8]
    scales: Float32  # An axis adds its level × its scale × itself to the heading.
    ends: NDArray[np.uint32]  # Where each axis's bits end in a row, then the radius's and the length's.
    multipliers: NDArray[np.uint16]  # A window's level is at window × multiplier + offset.
    offsets: NDArray[np.uint16]
    levels: NDArray[np.int16]
    radii: Float32
    lengths: Float32
    weights: Float32  # How much an error along each axis matters. Only the encoder needs them.

    def levels_at(self, windows: NDArray[np.uint16]) -> Float64:
        """For windows (…, axes)."""
        places = (windows * self.multipliers + self.offsets) & (len(self.levels) - 1)
        return self.levels.astype(np.float64).take(places)

    def basis(self) -> Float64:
        """(axes, dims): what each axis adds to the heading for a level of 1."""
        return self.axes.astype(np.float64) * self.scales[:, None]


def _layout(
    dims: int, axes: int, levels: int, radii: int, lengths: int
) -> dict[str, tuple[str, tuple[int, ...]]]:
    return {
        "mean": ("float32", (dims,)),
        "axes": ("int8", (axes, dims)),
        "scales": ("float32", (axes,)),
        "ends": ("uint32", (axes + 2,)),
        "multipliers": ("uint16", (axes,)),
        "offsets": ("uint16", (axes,)),
        "levels": ("int16", (levels,)),
        "radii": ("float32", (radii,)),
        "lengths": ("float32", (lengths,)),
        "weights": ("float32", (axes,)),
    }


def size_of(dims: int, axes: int, levels: int, radii: int, lengths: int) -> int:
    """The bytes of tables with this many axes, levels, radii and lengths."""
    layout = _layout(dims, axes, levels, radii, lengths)
    return sum(np.dtype(dtype).itemsize * math.prod(shape) for dtype, shape in layout.values())


def checked(arrays: Arrays, dims: int) -> Tables:
    tables = Tables(*(arrays[name] for name in Tables._fields))
    sizes = tables.levels.size, tables.radii.size, tables.lengths.size
    layout = _layout(dims, tables.scales.size, *sizes)
    for name, array in tables._asdict().items():
        if (array.dtype.name, array.shape) != layout[name] or not np.isfinite(array).all():
            raise ValueError(f"the table {name} has the wrong shape, type or values")
    if any(size.bit_count() != 1 or size > 2**16 for size in sizes):
        raise ValueError("its numbers of levels, radii and lengths are not powers of two")
    if (tables.ends[1:] < tables.ends[:-1]).any() or tables.ends[-1] % 8 or not tables.ends[-1]:
        raise ValueError("the table ends does not rise to a whole number of bytes")
    return tables
