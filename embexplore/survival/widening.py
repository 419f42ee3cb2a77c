"""The control that undoes both of a projection's side effects: uneven shortening, and narrowed angles.

For each query, the word at reduced cosine rank r takes the cosine that rank r had in the original space, and every
word takes its original length. The order of the angles is then the reduction's, and all else is as it was.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from embexplore._support.arrays import Float32, Float64, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.feedback import progress
from embexplore.queries.sets import QuerySet
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import EUCLIDEAN, directions_of, lengths_of
from embexplore.vectors.rows import Rows

# A short word can be a neighbour from any rank, so a query needs its cosine with every word.
_COSINES_AT_ONCE, _FEWEST_QUERIES_AT_ONCE = 2**24, 32
_FIRST_DEPTH = 256


def widened_neighbors(original: BaseSpace, reduced: Sequence[BaseSpace], queries: QuerySet, k: int) -> Ids:
    """(space, query, k): the nearest by distance under the control, for widths of one nested projection."""
    widest = max(reduced, key=lambda space: space.dims).rows.matrix()
    batches = spans(len(queries), max(_FEWEST_QUERIES_AT_ONCE, _COSINES_AT_ONCE // len(original)))
    found = np.empty((len(reduced), len(queries), k), np.int64)
    with progress("Finding the causes", len(batches) * len(reduced)) as advance:
        for batch in batches:
            asked = queries[batch]
            lengths = lengths_of(asked.points(original))
            by_rank = _cosines(original.rows, original, asked)
            list(in_parallel(np.ndarray.sort, list(by_rank)))
            for lists, space in zip(found, reduced, strict=True):
                cosines = _cosines(widest[:, : space.dims], space, asked)
                nearest = partial(_nearest_to_each, original.rows, by_rank[:, ::-1], cosines, lengths, k)
                lists[batch] = np.concatenate(list(in_parallel(nearest, spans(len(asked), 8))))
                advance(1)
    return found


def _cosines(vectors: Rows | Float32, space: BaseSpace, queries: QuerySet) -> Float64:
    """(query, word) in `space`, whose `vectors` these are. A row that a query leaves out gets −∞."""
    directions, inverse_lengths = directions_of(queries.points(space)), space.rows.inverse_lengths
    cosines = np.empty((len(queries), len(space)))

    def fill(span: slice) -> None:
        np.multiply(directions @ vectors[span].astype(np.float64).T, inverse_lengths[span], cosines[:, span])

    list(in_parallel(fill, spans(len(space), min(1024, space.rows.block_size))))
    np.put_along_axis(cosines, queries.excluded(), -np.inf, axis=1)
    return cosines


def _nearest_to_each(
    rows: Rows, by_rank: Float64, cosines: Float64, lengths: Float64, k: int, queries: slice
) -> Ids:
    each = zip(by_rank[queries], cosines[queries], lengths[queries], strict=True)
    return np.array([_nearest(rows, *query, k) for query in each])


def _nearest(rows: Rows, by_rank: Float64, cosines: Float64, length: Float64, k: int) -> Ids:
    """Ranks only as many words as can matter. `by_rank` holds the original cosines, falling."""
    shortest, longest = rows.length_range
    shortest = 0.0 if len(rows.zero_ids) else shortest
    depth = min(max(_FIRST_DEPTH, k), rows.count - 1)
    while True:
        ids = np.flatnonzero(cosines >= np.partition(cosines, -depth)[-depth])
        ids = ids[np.argsort(-cosines[ids], kind="stable")]
        keys = EUCLIDEAN.keys_at(by_rank[: len(ids)], rows.lengths[ids], length)
        floor = np.partition(keys, -k)[-k]
        # A word needs at least this cosine to be among these k, whatever its length.
        least = EUCLIDEAN.least_cosines(np.array([floor]), np.array(shortest), np.array(longest), length)
        depth = rows.count - int(np.searchsorted(by_rank[::-1], max(least[0], -2.0)))
        if depth <= len(ids):
            ids, keys = ids[keys >= floor], keys[keys >= floor]
            return ids.take(np.lexsort((ids, -keys))[:k])
