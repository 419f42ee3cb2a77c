"""The neighbours of many words in several reductions, from one pass over the rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from embexplore.arrays import Float32, Float64, Ids
from embexplore.feedback import progress
from embexplore.metrics import RIVALS
from embexplore.parallel import spans
from embexplore.precision import encode
from embexplore.projection import Projection
from embexplore.rows import Rows
from embexplore.search.hits import NO_ROW
from embexplore.search.tiles import TileSearch, run_searches

_VALUES_AT_ONCE = 2**23


class Sweep:
    """`rows` under several projections of one fit, stored as `dtype`. With no projections, `rows` as they are."""

    def __init__(self, rows: Rows, projections: Sequence[Projection] = (), dtype: str = "float32") -> None:
        self._rows = rows
        self._projections = projections
        self._dtype = dtype

    def __len__(self) -> int:
        return len(self._projections) or 1

    def vectors(self, ids: Ids) -> Iterator[Float32]:
        """These words' vectors in each space."""
        return self._views(self._rows[ids])

    def neighbors(self, ids: Ids, depth: int) -> Iterator[tuple[slice, list[Ids]]]:
        """For each batch of `ids`, and each space in it: neighbours (metric, word, depth) by cosine and distance."""
        widths = [projection.dims for projection in self._projections] or [self._rows.dims]
        values_each = max(self._rows.source_dims, sum(widths) + 8 * depth * len(widths))
        batches = spans(len(ids), max(1, _VALUES_AT_ONCE // values_each))
        with progress("Searching", len(batches)) as advance:
            for batch in batches:
                searches = [TileSearch(points, RIVALS, depth + 1) for points in self.vectors(ids[batch])]
                run_searches(self._rows, searches, self._views)
                own = ids[batch, None]
                yield (
                    batch,
                    [np.array([hits.without(own, depth).ids for hits in one.hits]) for one in searches],
                )
                advance(1)

    def all_neighbors(self, ids: Ids, depth: int) -> list[Ids]:
        batches = [found for _, found in self.neighbors(ids, depth)]
        return [np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True)]

    def _views(self, block: Float32) -> Iterator[Float32]:
        if not self._projections:
            yield encode(block, self._dtype).decode()
            return
        # A fit's widths are nested: each is the first columns of the widest.
        coordinates = max(self._projections, key=lambda projection: projection.dims).coordinates(block)
        for projection in self._projections:
            yield encode(projection.finish(coordinates, block).astype(np.float32), self._dtype).decode()


def shared_share(first: Ids, second: Ids) -> Float64:
    """The share of each list in `first` (…, k) that is also in its partner in `second` (…, any)."""
    merged = np.sort(np.concatenate([first, second], axis=-1), axis=-1)
    twice = (merged[..., 1:] == merged[..., :-1]) & (merged[..., 1:] != NO_ROW)
    share: Float64 = np.count_nonzero(twice, axis=-1) / first.shape[-1]
    return share
