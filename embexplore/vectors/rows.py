"""Rows of vectors, read by block or by id. Search, reduction and the writers need nothing more."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.vectors.metrics import directions_of, inverse_of, lengths_of
from embexplore.vectors.store import Store

Outcome = TypeVar("Outcome")
Array = TypeVar("Array", bound=NDArray[Any])

# A matrix product first copies the matrix into panels, which pays only for more queries than this.
MOST_ONE_BY_ONE = 3
_VALUES_PER_BLOCK = 2**19
_DIRECTIONS_KEPT = 4  # An expression has two, in each of two spaces.
_PRODUCTS_AT_ONCE = 2**23
# Between these lengths, a row's float32 products with a unit vector neither overflow nor underflow.
_SHORTEST_SAFE, _LONGEST_SAFE = 1e-20, 1e30
_UNIT_TOLERANCE = 1e-3  # Unit rows that were stored as float16, or with four decimals, still count.


def cosine_margin(dims: int, dtype: type[np.floating[Any]]) -> float:
    """A bound on the error of a cosine formed in `dtype`, in whatever order its terms are summed."""
    return 1.1 * (dims + 8) * float(np.finfo(dtype).eps / 2 + 2 * np.finfo(np.float64).eps)


def checked_lengths(lengths: Float64) -> Float64:
    if not np.isfinite(lengths).all():
        raise OptionError("Some vectors grow past what float32 can hold: use --normalize.")
    return lengths


class Estimate(NamedTuple):
    """Each row's cosine with one direction lies within `margin` of `cosines`. A zero row's is 0."""

    cosines: Floats
    margin: float | Floats

    def of(self, which: slice | Ids) -> "Estimate":
        return Estimate(
            self.cosines[which], self.margin[which] if isinstance(self.margin, np.ndarray) else self.margin
        )

    def edge(self, side: int, which: slice | Ids) -> Floats:
        """The highest (+1) or lowest (−1) cosines that these rows may have."""
        cosines, margin = self.of(which)
        return cosines + margin if side > 0 else cosines - margin


class Rows(ABC):
    def __init__(self, count: int, dims: int, store: Store, *, source_dims: int = 0) -> None:
        self.count = count
        self.dims = dims
        self.store = store
        self._remembered: dict[str, Any] = {}
        self.source_dims = max(dims, source_dims)  # The widest that a block gets on its way here.

    @abstractmethod
    def __getitem__(self, which: slice | Ids) -> Float32:
        """(rows, dims). It may be a view, so do not write to it."""

    @property
    def block_size(self) -> int:
        return max(64, _VALUES_PER_BLOCK // self.source_dims)

    def map_blocks(self, work: Callable[[Float32], Outcome], label: str) -> Iterator[Outcome]:
        """`work` on each block, in row order, on all cores and with progress."""
        blocks = spans(self.count, self.block_size)
        with progress(label, len(blocks)) as advance:
            for outcome in in_parallel(lambda span: work(self[span]), blocks):
                advance(1)
                yield outcome

    def remembered(self, name: str, compute: Callable[[], Array]) -> Array:
        """A fit, made once for these rows even where the store keeps nothing."""
        if name not in self._remembered:
            self._remembered[name] = self.store.array(name, compute)
        array: Array = self._remembered[name]
        return array

    def remembers(self, name: str) -> bool:
        return name in self._remembered or self.store.has(name)

    def matrix(self) -> Float32:
        """All rows at once, read-only."""
        whole = np.empty((self.count, self.dims), np.float32)
        blocks = self.map_blocks(lambda block: block, "Computing vectors")
        for block, span in zip(blocks, spans(self.count, self.block_size), strict=True):
            whole[span] = block
        whole.flags.writeable = False
        return whole

    @cached_property
    def lengths(self) -> Float64:
        return self.store.array(
            "lengths", lambda: checked_lengths(np.hstack(list(self.map_blocks(lengths_of, "Measuring"))))
        )

    @cached_property
    def inverse_lengths(self) -> Float64:
        return inverse_of(self.lengths)

    @cached_property
    def zero_ids(self) -> Ids:
        return np.flatnonzero(self.lengths == 0)

    @cached_property
    def length_range(self) -> tuple[float, float]:
        """The shortest length above zero, and the longest."""
        longest = float(self.lengths.max())
        return float(self.lengths.min(where=self.lengths > 0, initial=longest)), longest

    @property
    def has_equal_lengths(self) -> bool:
        """Whether all rows lie on one sphere, where cosine and distance rank alike."""
        shortest, longest = self.length_range
        spread = (longest - shortest) / (2 * _UNIT_TOLERANCE)
        # Far from the origin all lengths look alike, so judge them against the gaps between rows.
        return not len(self.zero_ids) and spread <= longest and spread**2 <= self.variance

    @property
    def suits_float32(self) -> bool:
        shortest, longest = self.length_range
        return shortest > _SHORTEST_SAFE and longest < _LONGEST_SAFE

    @cached_property
    def mean(self) -> Float64:
        def average() -> Float64:
            sums = self.map_blocks(lambda block: block.sum(axis=0, dtype=np.float64), "Averaging")
            return sum(sums, np.zeros(self.dims)) / self.count

        return self.store.array("mean", average)

    @property
    def variance(self) -> float:
        """The mean squared distance from the mean."""
        return max(0.0, float(np.square(self.lengths).mean() - self.mean @ self.mean))

    def estimate_cosines(self, directions: Float64) -> Iterator[Estimate]:
        """An estimate for each unit vector in `directions` (count, dims)."""
        for group in self._groups_of(directions):
            blocks = self.map_blocks(lambda block, group=group: group @ directions_of(block).T, "Searching")  # type: ignore[misc]
            for cosines in np.concatenate(list(blocks), axis=1):
                yield Estimate(cosines, cosine_margin(self.dims, np.float64))

    def _groups_of(self, directions: Float64) -> list[Float64]:
        return [directions[span] for span in spans(len(directions), max(1, _PRODUCTS_AT_ONCE // self.count))]


class MatrixRows(Rows):
    """Rows that are in memory, or mapped from the cache."""

    def __init__(self, matrix: Float32, store: Store) -> None:
        super().__init__(matrix.shape[0], matrix.shape[1], store)
        self._matrix = matrix
        self._recent: list[tuple[bytes, Float32]] = []

    def __getitem__(self, which: slice | Ids) -> Float32:
        return self._matrix[which]

    def matrix(self) -> Float32:
        return self._matrix

    def estimate_cosines(self, directions: Float64) -> Iterator[Estimate]:
        if not self.suits_float32:
            yield from super().estimate_cosines(directions)
            return
        for group in self._groups_of(directions):
            narrow = group.astype(np.float32)
            together = len(group) > MOST_ONE_BY_ONE
            for cosines in self._cosines(narrow) if together else map(self._cosines_of_one, narrow):
                yield Estimate(cosines, cosine_margin(self.dims, np.float32))

    def _cosines(self, directions: Float32) -> Float32:
        """For one direction or several."""
        cosines = directions @ self._matrix.T
        cosines *= self._narrow_inverse_lengths
        return cosines

    def _cosines_of_one(self, direction: Float32) -> Float32:
        """The last few are kept: a figure asks again what its lists did, and each new width does so too."""
        key = direction.tobytes()
        recent = dict(self._recent)  # A copy, since threads may ask at once.
        cosines = recent.pop(key) if key in recent else self._cosines(direction)
        cosines.flags.writeable = False
        self._recent = [*recent.items(), (key, cosines)][-_DIRECTIONS_KEPT:]
        return cosines

    @cached_property
    def _narrow_inverse_lengths(self) -> Float32:
        def narrowed() -> Float32:
            return self.inverse_lengths.astype(np.float32)

        return self.store.array("inverse-lengths", narrowed)


class SubsetRows(Rows):
    """Some of another space's rows, in the order of `ids`."""

    def __init__(self, parent: Rows, ids: Ids) -> None:
        super().__init__(len(ids), parent.dims, Store(), source_dims=parent.source_dims)
        self._parent = parent
        self._ids = ids

    def __getitem__(self, which: slice | Ids) -> Float32:
        return self._parent[self._ids[which]]

    def estimate_cosines(self, directions: Float64) -> Iterator[Estimate]:
        # Gathering rows costs far more each than reading straight through them all.
        if self.count * 16 < self._parent.count:
            yield from super().estimate_cosines(directions)
            return
        for estimate in self._parent.estimate_cosines(directions):
            yield estimate.of(self._ids)
