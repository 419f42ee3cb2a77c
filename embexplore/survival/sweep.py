"""The neighbours of many queries in several spaces, from one pass over the rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.feedback import progress
from embexplore.queries.sets import QuerySet
from embexplore.reduction.projection import ProjectedRows
from embexplore.search.tiles import TileSearch, run_searches
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import RIVALS
from embexplore.vectors.rows import MatrixRows
from embexplore.vectors.store import Store

_VALUES_AT_ONCE, _MOST_VALUES_HELD = 2**24, 2**26
_ROWS_AT_ONCE = 512


class Sweep:
    """Any spaces that have the same words in the same order."""

    def __init__(self, spaces: Sequence[BaseSpace]) -> None:
        self.spaces = spaces

    def vectors(self, which: slice | Ids) -> list[Float32]:
        """These words' vectors in each space."""
        return [space.rows[which] for space in self.spaces]

    def neighbors(self, queries: QuerySet, depth: int) -> Iterator[tuple[slice, list[Ids]]]:
        """For each batch of queries, and each space: neighbours (metric, query, depth) by cosine and distance."""
        values_each = self.spaces[0].rows.source_dims + sum(space.dims + 20 * depth for space in self.spaces)
        batches = spans(len(queries), max(1, _VALUES_AT_ONCE // values_each))
        with progress("Searching", len(batches)) as advance:
            for batch in batches:
                yield batch, self._search(queries[batch], depth)
                advance(1)

    def _search(self, queries: QuerySet, depth: int) -> list[Ids]:
        excluded = queries.excluded()
        searches = [
            TileSearch(space.rows, queries.points(space), RIVALS, depth + excluded.shape[1])
            for space in self.spaces
        ]
        found = run_searches(searches, self.vectors, order_only=True)
        return [np.array([hits.without(excluded, depth).ids for hits in by_metric]) for by_metric in found]


class NestedSweep(Sweep):
    """Widths of one projection, each the first columns of the widest. A block is projected only once."""

    def vectors(self, which: slice | Ids) -> list[Float32]:
        members = [space.rows for space in self.spaces if isinstance(space.rows, ProjectedRows)]
        if len(members) < len(self.spaces):
            return super().vectors(which)
        widest = max(members, key=lambda rows: rows.dims)
        block = widest.parent[which]
        coordinates = widest.projection.coordinates(block)
        return [rows.projection.finish(coordinates, block).astype(np.float32) for rows in members]


def nested_sweep(spaces: Sequence[BaseSpace]) -> Sweep:
    """A study reads a row again for each of its pairs and lists. Where all rows fit, they are projected once."""
    sweep, count = NestedSweep(spaces), len(spaces[0])
    if count * sum(space.dims for space in spaces) > _MOST_VALUES_HELD:
        return sweep
    matrices = [np.empty((count, space.dims), np.float32) for space in spaces]

    def fill(span: slice) -> None:
        for matrix, block in zip(matrices, sweep.vectors(span), strict=True):
            matrix[span] = block

    list(in_parallel(fill, spans(count, _ROWS_AT_ONCE)))
    rows = [MatrixRows(matrix, Store()) for matrix in matrices]
    return Sweep([replace(space, rows=own) for space, own in zip(spaces, rows, strict=True)])


def neighbor_lists(space: BaseSpace, queries: QuerySet, depth: int) -> Ids:
    """(metric, query, depth), by cosine and by distance."""
    return np.concatenate([found for _, (found,) in Sweep([space]).neighbors(queries, depth)], axis=1)
