"""What every way of storing numbers is asked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from numpy.typing import NDArray

from embexplore._support.arrays import Float32
from embexplore.vectors.rows import Rows

Arrays = dict[str, NDArray[Any]]


class Codec(ABC):
    """The class is a way to store vectors in fewer bytes. An instance is that way, fitted to some rows."""

    name: ClassVar[str]
    is_lossless: ClassVar[bool] = False

    def __init__(self, dims: int, tables: Arrays | None = None) -> None:
        self.dims = dims
        self.tables = tables or {}  # What the fit found. A file stores them once, for all its words.

    @classmethod
    @abstractmethod
    def sizes(cls, dims: int) -> Sequence[int]:
        """The bytes a word that it can take for vectors of this width, rising. Most codecs have one size."""

    @classmethod
    def fit(cls, rows: Rows, bytes_per_word: int) -> Self:
        return cls(rows.dims)

    @classmethod
    def can_hold(cls, rows: Rows) -> bool:
        return True

    @abstractmethod
    def encode(self, block: Float32) -> Arrays:
        """Named arrays, each with one entry for each row. A row's entry does not depend on the other rows."""

    @abstractmethod
    def decode(self, codes: Arrays) -> Float32: ...

    def round(self, block: Float32) -> Float32:
        """The rows as they come back from a file."""
        return self.decode(self.encode(block))
