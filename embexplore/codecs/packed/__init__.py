"""packed: a trellis code of any whole number of bytes a word.

A vector is its length and its direction. The direction is the mean direction, plus a step whose size is the
radius and whose own direction is the heading. Length and radius are each an index into a table.

The heading takes the rest of the row, as one stream of bits. Each axis takes its share of the stream in turn,
and its coordinate is looked up by the last 8 to 10 bits so far. Since a bit then bears on several axes, the
encoder can choose the stream whose errors are smallest over them all, which beats rounding each axis alone.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64
from embexplore.codecs.codec import Arrays, Codec
from embexplore.codecs.packed import tables
from embexplore.errors import OptionError
from embexplore.vectors.metrics import directions_of
from embexplore.vectors.rows import Rows

if TYPE_CHECKING:
    from embexplore.codecs.packed.encoding import Encoder

_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class PackedCodec(Codec):
    name = "packed"
    is_slow = True

    def __init__(self, dims: int, stored: Arrays | None = None) -> None:
        super().__init__(dims, stored)
        self._tables = tables.checked(self.tables, dims)

    @classmethod
    def sizes(cls, dims: int) -> range:
        """Up to the size at which the axes can use no more bits."""
        return range(1, tables.WIDEST_WINDOW * dims // 8 + 4)

    @classmethod
    def default_size(cls, dims: int) -> int:
        """Four bits a dimension, and a byte for the length."""
        return (dims + 1) // 2 + 1

    @classmethod
    def table_bytes_for(cls, dims: int, bytes_per_word: int) -> int:
        most = tables.Ceilings.at(dims, 8 * bytes_per_word)
        return tables.size_of(
            dims, most.axes, 2**tables.WIDEST_WINDOW, 2**most.radius_bits, 2**most.length_bits
        )

    @classmethod
    def can_hold(cls, rows: Rows) -> bool:
        return rows.length_range[1] <= _LARGEST_FLOAT32

    @classmethod
    def fit(cls, rows: Rows, bytes_per_word: int) -> Self:
        from embexplore.codecs.packed import fitting

        if not cls.can_hold(rows):
            raise OptionError(
                "Some vectors are too long for packed, which stores float32 lengths: use --normalize."
            )
        return cls(rows.dims, fitting.fit(rows, 8 * bytes_per_word)._asdict())

    def example_codes(self) -> Arrays:
        return {"bits": np.zeros((1, self._tables.ends[-1] // 8), np.uint8)}

    def encode(self, block: Float32) -> Arrays:
        return {"bits": self._encoder.bits(block)}

    def decode(self, codes: Arrays) -> Float32:
        fit = self._tables
        windows = _windows(codes["bits"], fit.ends)
        # The fit leaves few enough digits in the tables that this product has no rounding at all.
        headings = directions_of(fit.levels_at(windows[:, :-2]) @ self._basis)
        directions = directions_of(fit.mean + headings * fit.radii[windows[:, -2:-1] % len(fit.radii)])
        rows: Float32 = (directions * fit.lengths[windows[:, -1:] % len(fit.lengths)]).astype(np.float32)
        return rows

    @cached_property
    def _basis(self) -> Float64:
        return self._tables.basis()

    @cached_property
    def _encoder(self) -> "Encoder":
        from embexplore.codecs.packed.encoding import Encoder

        return Encoder(self._tables)


def _windows(codes: NDArray[np.uint8], ends: NDArray[np.uint32]) -> NDArray[np.uint16]:
    """(rows, ends): the 16 bits before each end, as a number. Zeros come before the first bit."""
    padded = np.pad(codes, ((0, 0), (2, 1))).astype(np.uint32)
    three_bytes = (padded[:, :-2] << 16) | (padded[:, 1:-1] << 8) | padded[:, 2:]
    windows: NDArray[np.uint16] = (three_bytes.take(ends // 8, axis=1) >> (8 - ends % 8)).astype(np.uint16)
    return windows
