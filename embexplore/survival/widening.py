"""The control that undoes both of a projection's side effects: uneven shortening, and narrowed angles.

For each query, the word at reduced cosine rank r takes the cosine that rank r had in the original space, and every
word takes its original length. The order of the angles is then the reduction's, and all else is as it was.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.feedback import progress
from embexplore.queries.sets import QuerySet
from embexplore.search.hits import NO_ROW
from embexplore.search.prefilter import FloatType
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import EUCLIDEAN, directions_of, lengths_of
from embexplore.vectors.rows import Rows, cosine_margin

# A short word can be a neighbour from any rank, so a query needs its cosine with every word.
_COSINES_AT_ONCE, _FEWEST_QUERIES_AT_ONCE = 2**22, 48
_QUERIES_PER_TASK, _ROWS_PER_TASK = 2, 4096
_FIRST_DEPTH = 256


def widened_neighbors(original: BaseSpace, reduced: Sequence[BaseSpace], queries: QuerySet, k: int) -> Ids:
    """(space, query, k): the nearest by distance under the control, in no order.

    `reduced` are widths of one nested projection.
    """
    widest = max(reduced, key=lambda space: space.dims).rows.matrix()
    found = np.full((len(reduced), len(queries), k), NO_ROW)
    with progress("Finding the causes", 1):
        if original.rows.suits_float32:
            found = _search(original, reduced, widest, queries, k, np.float32)
        doubtful = np.flatnonzero((found == NO_ROW).any(axis=(0, 2)))
        found[:, doubtful] = _search(original, reduced, widest, queries[doubtful], k, np.float64)
    return found


def _search(
    original: BaseSpace,
    reduced: Sequence[BaseSpace],
    widest: Float32,
    queries: QuerySet,
    k: int,
    dtype: FloatType,
) -> Ids:
    """With the original cosines in `dtype`. A list that float32 cannot settle is left as NO_ROW."""
    margin = cosine_margin(original.dims, dtype) if dtype is np.float32 else 0.0
    size = min(len(queries), max(_FEWEST_QUERIES_AT_ONCE, _COSINES_AT_ONCE // len(original)))
    old, new = np.empty((size, len(original)), dtype), np.empty((size, len(original)))
    found = np.empty((len(reduced), len(queries), k), np.int64)
    with progress("Finding the causes", len(queries)) as advance:
        for batch in spans(len(queries), max(1, size)):
            asked = queries[batch]
            lengths, tasks = lengths_of(asked.points(original)), spans(len(asked), _QUERIES_PER_TASK)
            _fill_with_cosines(old[: len(asked)], original.rows, original, asked)
            list(in_parallel(np.ndarray.sort, [old[task] for task in tasks]))
            for lists, space in zip(found, reduced, strict=True):
                _fill_with_cosines(new[: len(asked)], widest[:, : space.dims], space, asked)
                nearest = partial(_nearest_to_each, original.rows, old, new, lengths, k, margin)
                lists[batch] = np.concatenate(list(in_parallel(nearest, tasks)))
            advance(len(asked))
    return found


def _fill_with_cosines(cosines: Floats, vectors: Rows | Float32, space: BaseSpace, queries: QuerySet) -> None:
    """(query, word) in `space`, whose `vectors` these are. A row that a query leaves out gets −∞."""
    directions = directions_of(queries.points(space)).astype(cosines.dtype)
    inverse_lengths = space.rows.inverse_lengths.astype(cosines.dtype)

    def fill(span: slice) -> None:
        np.matmul(directions, vectors[span].astype(cosines.dtype, copy=False).T, out=cosines[:, span])
        cosines[:, span] *= inverse_lengths[span]

    list(in_parallel(fill, spans(len(space), _ROWS_PER_TASK)))
    np.put_along_axis(cosines, queries.excluded(), -np.inf, axis=1)


def _nearest_to_each(
    rows: Rows, old: Floats, new: Float64, lengths: Float64, k: int, margin: float, queries: slice
) -> Ids:
    each = zip(old[queries], new[queries], lengths[queries], strict=True)
    return np.array([_nearest(rows, *query, k, margin) for query in each])


def _nearest(rows: Rows, old: Floats, new: Float64, length: Float64, k: int, margin: float) -> Ids:
    """Ranks only as many words as can matter. `old` holds the original cosines, rising, each within `margin`."""
    shortest = np.array(0.0 if len(rows.zero_ids) else rows.length_range[0])
    longest = np.array(rows.length_range[1])
    depth = min(max(_FIRST_DEPTH, k), rows.count - 1)
    while True:
        ids = np.flatnonzero(new >= np.partition(new, -depth)[-depth])
        ids = ids[np.argsort(-new[ids], kind="stable")]
        cosines, lengths = old[::-1][: len(ids)].astype(np.float64), rows.lengths[ids]
        floor = np.partition(EUCLIDEAN.keys_at(cosines - margin, lengths, length), -k)[-k]
        # A word needs at least this cosine to be among these k, whatever its length.
        (least,) = EUCLIDEAN.least_cosines(np.array([floor]), shortest, longest, length)
        depth = rows.count - int(np.searchsorted(old, old.dtype.type(max(least - 2 * margin, -2.0))))
        if depth <= len(ids):
            break
    keys = EUCLIDEAN.keys_at(cosines + margin, lengths, length)
    ids, keys = ids[keys >= floor], keys[keys >= floor]
    if margin and len(ids) > k:
        return np.full(k, NO_ROW)
    return np.asarray(ids[np.lexsort((ids, -keys))[:k]])
