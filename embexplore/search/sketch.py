"""An int8 copy of the rows' directions, for a space that is asked one query after another.

A single query is bound by how fast memory can be read, and the copy is a quarter of the bytes. Each row's rounding
error is known, so the shortlist still holds every true neighbour.
"""

import math
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64, Floats
from embexplore._support.parallel import in_parallel, spans, worker_count
from embexplore.codecs.int8 import Int8Codec
from embexplore.vectors.metrics import directions_of, lengths_of
from embexplore.vectors.rows import MOST_ONE_BY_ONE, Estimate, Rows, cosine_margin

# Making the copy costs about as much as it saves in this many searches.
SEARCHES_BEFORE_SKETCHING = 24
_FEWEST_VALUES = 2**20
_FEWEST_VALUES_FOR_THREADS = 2**24
# Scoring a row exactly costs about as much as reading this many.
_COST_OF_SCORING = 24
# Savings are counted in readings of all rows. A new sketch has some credit, so that one hard query does not end it.
_SAVED_BY_A_SEARCH, _FIRST_CREDIT = 0.75, 4.0


def _rounded(vectors: Floats) -> tuple[NDArray[Any], Float32, Float32]:
    """Unit vectors as int8 values and scales, and how far each lands from the true direction."""
    directions = directions_of(vectors).astype(np.float32)
    codec = Int8Codec(directions.shape[1])
    codes = codec.encode(directions)
    return codes["vectors"], codes["scales"], lengths_of(directions - codec.decode(codes)).astype(np.float32)


class _Sketch:
    def __init__(self, rows: Rows) -> None:
        self._values = np.empty((rows.count, rows.dims), np.int8)
        self._scales, self._errors = np.empty((2, rows.count), np.float32)
        parts = rows.map_blocks(_rounded, "Indexing")
        for part, span in zip(parts, spans(rows.count, rows.block_size), strict=True):
            self._values[span], self._scales[span], self._errors[span] = part
        self._largest_error = float(self._errors.max())

    def estimate(self, direction: Float64) -> Estimate:
        import numkong

        query, (scale,), (error,) = _rounded(direction[None])
        count = len(self._values)
        products = np.empty((count, 1), np.float32)

        def multiply(span: slice) -> None:
            numkong.cdist(self._values[span], query, "dot", out=products[span])
            products[span, 0] *= self._scales[span]
            products[span] *= scale

        workers = worker_count() if self._values.size >= _FEWEST_VALUES_FOR_THREADS else 1
        list(in_parallel(multiply, spans(count, math.ceil(count / workers))))
        # u·q − ũ·q̃ = (u − ũ)·q + ũ·(q − q̃), and ‖ũ‖ ≤ 1 + its error.
        shared = float(error) * (1 + self._largest_error) + 2 * cosine_margin(0, np.float32)
        return Estimate(products[:, 0], self._errors + shared)


class Sketcher:
    """Decides, from how a space is used, whether its estimates come from a sketch."""

    def __init__(self) -> None:
        self._searches = 0
        self._sketch: _Sketch | None = None
        self._savings = 0.0

    def estimates(self, rows: Rows, directions: Float64) -> Iterator[Estimate]:
        if len(directions) > MOST_ONE_BY_ONE:
            return rows.estimate_cosines(directions)
        self._searches += 1
        if self._searches == SEARCHES_BEFORE_SKETCHING and rows.count * rows.source_dims >= _FEWEST_VALUES:
            self._sketch, self._savings = _Sketch(rows), _FIRST_CREDIT
        sketch = self._sketch  # Another thread may give it up meanwhile.
        if sketch is None:
            return rows.estimate_cosines(directions)
        return map(sketch.estimate, directions)

    def record_search(self, share_scored: float) -> None:
        """Give the sketch up where it cannot tell the rows apart, as in very few dimensions."""
        self._savings += _SAVED_BY_A_SEARCH - _COST_OF_SCORING * share_scored
        if self._savings < 0:
            self._sketch = None


_sketchers: WeakKeyDictionary[Rows, Sketcher] = WeakKeyDictionary()


def sketcher_of(rows: Rows) -> Sketcher:
    return _sketchers.setdefault(rows, Sketcher())
