"""What every way of storing numbers is asked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32
from embexplore._support.checks import whole_number
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.vectors.rows import Rows

Arrays = dict[str, NDArray[Any]]


class Codec(ABC):
    """The class is a way to store vectors in fewer bytes. An instance is that way, fitted to some rows.

    A reader makes the instance again from `dims` and `tables` alone, so the tables must say all that the fit
    found. Raise ValueError in ``__init__`` if they make no sense, and the file is reported as damaged.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1  # Of the stored layout. A file of another version is refused.
    is_lossless: ClassVar[bool] = False
    is_slow: ClassVar[bool] = False  # To encode, so that codes are worth keeping.
    # Its codes are "vectors", and perhaps "scales" to multiply them by. A file then needs no codec's name.
    is_plain: ClassVar[bool] = False
    # Where its codes are one matrix that other tools use as it is, the type of that matrix.
    matrix_type: ClassVar[type[np.generic] | None] = None

    def __init__(self, dims: int, tables: Arrays | None = None) -> None:
        self.dims = dims
        self.tables = tables or {}  # What the fit found. A file stores them once, for all its words.

    @classmethod
    @abstractmethod
    def sizes(cls, dims: int) -> Sequence[int]:
        """The bytes a word that it can take for vectors of this width, rising. Most codecs have one size."""

    @classmethod
    def default_size(cls, dims: int) -> int:
        return cls.sizes(dims)[0]

    @classmethod
    def checked_size(cls, dims: int, bytes_per_word: int | None) -> int:
        """The size that was asked for, if it is one of `sizes`, or else the default for None."""
        if bytes_per_word is None:
            return cls.default_size(dims)
        sizes = cls.sizes(dims)
        if whole_number("bytes", bytes_per_word, 1) not in sizes:
            allowed = f"{sizes[0]:,} to {sizes[-1]:,} bytes" if len(sizes) > 1 else counted(sizes[0], "byte")
            raise OptionError(
                f"is {bytes_per_word:,}, but {cls.name} takes {allowed} a word at {counted(dims, 'dimension')}.",
                option="bytes",
            )
        return int(bytes_per_word)

    @classmethod
    def table_bytes_for(cls, dims: int, bytes_per_word: int) -> int:
        """The most that `table_bytes` can be, without a fit."""
        return 0

    @classmethod
    def fit(cls, rows: Rows, bytes_per_word: int) -> Self:
        return cls(rows.dims)

    @classmethod
    def can_hold(cls, rows: Rows) -> bool:
        return True

    @abstractmethod
    def encode(self, block: Float32) -> Arrays:
        """Named arrays of numbers, each with one entry for each row of `block`."""

    @abstractmethod
    def decode(self, codes: Arrays) -> Float32:
        """A row must come out the same to the last bit, whatever other rows are decoded with it."""

    def example_codes(self) -> Arrays:
        """The codes of one row, which show the arrays' names, types and shapes."""
        return self.encode(np.ones((1, self.dims), np.float32))

    @property
    def bytes_per_word(self) -> int:
        return sum(array.nbytes for array in self.example_codes().values())

    @property
    def table_bytes(self) -> int:
        return sum(array.nbytes for array in self.tables.values())
