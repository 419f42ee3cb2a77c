"""The neighbours of many words in several reductions, from one pass over the rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import spans
from embexplore.codecs import encode
from embexplore.feedback import progress
from embexplore.reduction.projection import Projection
from embexplore.search.hits import NO_ROW, Hits
from embexplore.search.nested import NestedSearches
from embexplore.search.tiles import TileSearch, run_searches
from embexplore.vectors.metrics import RIVALS
from embexplore.vectors.rows import Rows

_VALUES_AT_ONCE = 2**24


class Sweep:
    """`rows` under several projections of one fit, stored as `dtype`. With no projections, `rows` as they are."""

    def __init__(self, rows: Rows, projections: Sequence[Projection] = (), dtype: str = "float32") -> None:
        self._rows = rows
        self._projections = projections
        self._dtype = dtype
        self._widest = max(projections, key=lambda projection: projection.dims, default=None)
        self._with_source = False

    def with_source(self, rotation: Projection) -> "Sweep":
        """A sweep whose last space is `rows` themselves. `rotation` is the fit at full width, and keeps angles."""
        sweep = Sweep(self._rows, self._projections)
        sweep._widest, sweep._with_source = rotation, True
        return sweep

    def __len__(self) -> int:
        return (len(self._projections) or 1) + self._with_source

    def vectors(self, ids: Ids) -> list[Float32]:
        """These words' vectors in each space."""
        return self._views(self._rows[ids])[1]

    def neighbors(self, ids: Ids, depth: int) -> Iterator[tuple[slice, list[Ids]]]:
        """For each batch of `ids`, and each space in it: neighbours (metric, word, depth) by cosine and distance."""
        values_each = self._rows.source_dims + sum(p.dims for p in self._projections) + 20 * depth * len(self)
        batches = spans(len(ids), max(1, _VALUES_AT_ONCE // values_each))
        with progress("Searching", len(batches)) as advance:
            for batch in batches:
                found, own = self._search(ids[batch], depth + 1), ids[batch, None]
                yield batch, [np.array([hits.without(own, depth).ids for hits in space]) for space in found]
                advance(1)

    def all_neighbors(self, ids: Ids, depth: int) -> list[Ids]:
        batches = [found for _, found in self.neighbors(ids, depth)]
        return [np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True)]

    def _search(self, ids: Ids, k: int) -> list[list[Hits]]:
        alone = [Sweep(self._rows, [projection], self._dtype) for projection in self._projections]
        alone += [Sweep(self._rows, (), self._dtype)] * (len(self) - len(alone))
        coordinates, spaces = self._views(self._rows[ids])
        searches = [
            TileSearch(one._only_vectors, points, RIVALS, k)
            for one, points in zip(alone, spaces, strict=True)
        ]
        # Rounding to fewer bits turns the vectors, so such spaces share nothing.
        widths = [points.shape[1] if self._dtype == "float32" else 0 for points in spaces]
        nested = NestedSearches(searches, widths, coordinates)
        return run_searches(
            self._rows,
            searches,
            lambda block, block_ids: nested.scan(*self._views(block), block_ids),
            order_only=True,
        )

    def _only_vectors(self, ids: Ids) -> Float32:
        return self.vectors(ids)[0]

    def _views(self, block: Float32) -> tuple[Floats, list[Float32]]:
        """The fit's coordinates, of which each width takes the first columns, and the block in each space."""
        if self._widest is None:
            return block, [encode(block, self._dtype).decode()]
        coordinates = self._widest.coordinates(block)
        spaces = [
            projection.finish(coordinates, block).astype(np.float32) for projection in self._projections
        ]
        return coordinates, [encode(space, self._dtype).decode() for space in spaces] + [
            block
        ] * self._with_source


def overlap(first: Ids, second: Ids) -> Float64:
    """The share of each list in `first` (…, k) that is also in its partner in `second` (…, any)."""
    merged = np.sort(np.concatenate([first, second], axis=-1), axis=-1)
    twice = (merged[..., 1:] == merged[..., :-1]) & (merged[..., 1:] != NO_ROW)
    share: Float64 = np.count_nonzero(twice, axis=-1) / first.shape[-1]
    return share
