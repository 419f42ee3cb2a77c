"""Tries a recipe on each query's nearest few dozen rows, which is far less work than a search of all rows.

A row from beyond the shortlist can only push a true neighbour out, so the share that is kept here is never too low.
"""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.queries.sets import QuerySet
from embexplore.search.hits import NO_ROW, overlap
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import RIVALS, dots_of, inverse_of, lengths_of

_HEAD = 2 / 3  # of a shortlist. The rest is its tail.
_VALUES_AT_ONCE = 2**18


class Shares(NamedTuple):
    """Each is (metric, query)."""

    kept: Float64
    lost_to_tail: Float64  # If the end of a shortlist still takes neighbours' places, so will rows beyond it.


class Shortlists:
    """`lists` (metric, query, depth) are the queries' nearest in the original space, the `k` true ones first."""

    def __init__(self, queries: QuerySet, lists: Ids, k: int, within: int) -> None:
        self._queries, self._true, self._within = queries, lists[..., :k], within
        # (query, slot): the rows of both lists, each once. In row order, so that ties fall as in a search.
        listed = np.sort(np.hstack(list(lists)), axis=1)
        listed[:, 1:][listed[:, 1:] == listed[:, :-1]] = NO_ROW
        by_gaps_last = np.argsort(listed == NO_ROW, axis=1, kind="stable")
        self._listed = np.take_along_axis(listed, by_gaps_last, axis=1)
        self.ids = np.unique(listed[listed != NO_ROW])
        self._places = np.searchsorted(self.ids, self._listed)
        heads = np.hstack(list(lists[..., : round(_HEAD * lists.shape[2])]))
        own_numbers = np.arange(len(listed))[:, None] * (self.ids[-1] + 2)
        self._is_in_head = np.isin(self._listed + own_numbers, heads + own_numbers)

    def shares(self, space: BaseSpace, rows: Float32) -> Shares:
        """`rows` are those of `ids` in `space`."""
        points = self._queries.points(space)
        lengths = np.concatenate([lengths_of(rows[span]) for span in _blocks(len(rows), space.dims)])

        def measure(part: slice) -> Float64:
            filled = np.count_nonzero(self._listed[part] != NO_ROW, axis=1).max()
            slots = np.s_[part, :filled]
            keys = _keys(rows[self._places[slots]], lengths[self._places[slots]], points[part])
            keys[:, self._listed[slots] == NO_ROW] = -np.inf
            kept, by_head = (
                overlap(self._true[:, part], _best(some, self._listed[slots], self._within))
                for some in (keys, np.where(self._is_in_head[slots], keys, -np.inf))
            )
            return np.array([kept, by_head - kept])

        parts = _blocks(len(points), self._listed.shape[1] * space.dims // 4)
        return Shares(*np.concatenate(list(in_parallel(measure, parts)), axis=-1))


def _blocks(count: int, values_each: int) -> list[slice]:
    return spans(count, max(1, _VALUES_AT_ONCE // max(1, values_each)))


def _keys(rows: Float32, lengths: Float64, points: Floats) -> Floats:
    """(metric, query, slot), from rows (query, slot, dims)."""
    point_lengths = lengths_of(points)[:, None]
    sizes = lengths * point_lengths
    cosines = dots_of(rows, points[:, None]) * inverse_of(sizes)
    keys = np.array([metric.keys_at(cosines, lengths, point_lengths) for metric in RIVALS])
    for metric, own in zip(RIVALS, keys, strict=True):
        if metric.needs_direction:
            own[sizes == 0] = -np.inf
    return keys


def _best(keys: Floats, listed: Ids, count: int) -> Ids:
    """(metric, query, count), with NO_ROW where too few rows have a key."""
    order = np.argsort(-keys, axis=-1, kind="stable")[..., :count]
    ids = np.take_along_axis(listed[None], order, axis=-1)
    return np.where(np.take_along_axis(keys, order, axis=-1) > -np.inf, ids, NO_ROW)
