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
from embexplore.feedback import progress
from embexplore.vectors.rows import MOST_ONE_BY_ONE, Estimate, Rows, cosine_margin

# Making the copy costs about as much as it saves in this many searches.
SEARCHES_BEFORE_SKETCHING = 24
_FEWEST_VALUES = 2**20
_FEWEST_VALUES_FOR_THREADS = 2**24
_VALUES_IN_A_PART = 2**26  # A part is held twice while it is laid out.
_VALUES_AT_ONCE = 2**18
_LANES = 64  # numkong is several times as quick on rows that fill its registers.
_LEAST_PEAK = 1e-10  # Only a zero vector's largest coordinate is smaller.
_ROOM_FOR_ROUNDING = 1.01  # The errors are summed in float32.
# Scoring a row exactly costs about as much as reading this many.
_COST_OF_SCORING = 24
# Savings are counted in readings of all rows. A new sketch has some credit, so that one hard query does not end it.
_SAVED_BY_A_SEARCH, _FIRST_CREDIT = 0.75, 4.0


def _rounded(directions: Floats) -> tuple[NDArray[np.int8], Float32, Float32]:
    """Unit vectors as int8 values and scales, and how far each lands from the true direction."""
    count, dims = directions.shape
    steps = directions.astype(np.float32)
    scales = np.maximum(np.abs(steps).max(axis=1), _LEAST_PEAK) / np.float32(127)
    steps /= scales[:, None]
    whole = np.rint(steps)
    steps -= whole
    values = np.zeros((count, dims + -dims % _LANES), np.int8)
    values[:, :dims] = whole
    return values, scales, np.sqrt(np.vecdot(steps, steps)) * scales * _ROOM_FOR_ROUNDING


class _Sketch:
    def __init__(self, rows: Rows) -> None:
        self._scales, self._errors = np.empty((2, rows.count), np.float32)
        workers = worker_count() if rows.count * rows.dims >= _FEWEST_VALUES_FOR_THREADS else 1
        parts = spans(rows.count, min(math.ceil(rows.count / workers), _VALUES_IN_A_PART // rows.dims))
        self._parts = []
        with progress("Indexing", len(parts)) as advance:
            for part in parts:
                self._parts.append((part, self._packed(rows, part)))
                advance(1)
        self._largest_error = float(self._errors.max())

    def _packed(self, rows: Rows, part: slice) -> Any:
        """These rows, rounded and laid out for numkong's product."""
        import numkong

        inverse_lengths = rows.inverse_lengths[part, None]

        def round_span(span: slice) -> NDArray[np.int8]:
            own = slice(part.start + span.start, part.start + span.stop)
            values, self._scales[own], self._errors[own] = _rounded(rows[own] * inverse_lengths[span])
            return values

        blocks = spans(len(inverse_lengths), max(1, _VALUES_AT_ONCE // rows.dims))
        return numkong.dots_pack(np.concatenate(list(in_parallel(round_span, blocks))), dtype="int8")

    def estimate(self, direction: Float64) -> Estimate:
        import numkong

        query, (scale,), (error,) = _rounded(direction[None])
        # u·q − ũ·q̃ = (u − ũ)·q + ũ·(q − q̃), and ‖ũ‖ ≤ 1 + its error.
        shared = float(error) * (1 + self._largest_error) + 2 * cosine_margin(0, np.float32)
        cosines, margins = np.empty((2, len(self._scales)), np.float32)

        def multiply(part: tuple[slice, Any]) -> None:
            span, packed = part
            cosines[span] = np.asarray(numkong.dots_packed(query, packed))[0]
            cosines[span] *= self._scales[span]
            cosines[span] *= scale
            np.add(self._errors[span], shared, out=margins[span])

        list(in_parallel(multiply, self._parts))
        return Estimate(cosines, margins)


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
