"""Many queries at once. Each block of rows is multiplied by the queries once, and all metrics use that tile."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans, worker_count
from embexplore.feedback import progress
from embexplore.search.candidates import Candidates
from embexplore.search.hits import NO_ROW, Hits
from embexplore.search.prefilter import FloatType, SortedBlock, Tile, block_lengths, prefilter, tile_buffer
from embexplore.search.top_k import Fetch, TopK
from embexplore.vectors.metrics import Metric, directions_of, lengths_of
from embexplore.vectors.rows import MatrixRows, Rows, cosine_margin

BLOCK_ROWS = 8192
TILE_QUERIES = 256
_BLOCK_VALUES = 2**22
_WIDE = 128  # From this width, BLAS takes long enough to repack a block that larger tiles pay.


class BatchSearch:
    """Fills the lists of many queries from tiles. `rows` and `points` fetch vectors; `lengths` are the queries'."""

    def __init__(
        self, rows: Fetch, points: Fetch, lengths: Float64, dims: int, metrics: Sequence[Metric], k: int
    ) -> None:
        self.top_k = TopK(rows, points, len(lengths), metrics, k)
        self.k = k
        # In a plane, thousands of rows lie within float32's rounding of any direction.
        self.dtype: FloatType = np.float32 if dims > 2 else np.float64
        self._lengths, self._dims, self._metrics = lengths, dims, metrics
        self._angle_metrics = np.flatnonzero([metric.needs_direction for metric in metrics])

    def prefilter(self, tile: Tile, queries: Ids) -> Candidates:
        """`queries` are the numbers of the tile's columns, or NO_ROW for those to pass over."""
        lengths, floors = self._lengths[queries], self.top_k.floors(queries)
        floors[queries == NO_ROW] = np.inf
        floors[np.flatnonzero(lengths == 0)[:, None], self._angle_metrics] = np.inf
        found = prefilter(tile, self._metrics, floors, lengths, self.k)
        columns, which = np.divmod(found.lists, len(self._metrics))
        found = found._replace(lists=queries[columns] * len(self._metrics) + which)
        if len(found.ids) <= floors.size * (64 + 2 * self.k):
            return found
        if tile.cosines.dtype == np.float64:
            return self.top_k.best_by_exact_keys(found)  # They really tie, and must not pile up.
        self.dtype = np.float64  # float32 cannot tell these rows apart, as happens far from the origin.
        return found

    def multiply_and_filter(
        self, block: SortedBlock, queries: Ids, directions: Callable[[FloatType], Floats]
    ) -> tuple[Tile, Candidates]:
        """Repeats the product in float64 if the filter, here or in another thread, finds float32 too coarse."""
        while True:
            dtype = self.dtype
            rows = block.directions(dtype)
            cosines = np.matmul(rows, directions(dtype).T, out=tile_buffer(len(rows), len(queries), dtype))
            tile = Tile.of(cosines, block.bands, cosine_margin(self._dims, dtype))
            found = self.prefilter(tile, queries)
            if dtype is self.dtype:
                return tile, found


class TileSearch(BatchSearch):
    """The `k` nearest rows to each of `points` under each of `metrics`."""

    def __init__(self, rows: Rows, points: Floats, metrics: Sequence[Metric], k: int) -> None:
        super().__init__(rows.__getitem__, points.__getitem__, lengths_of(points), rows.dims, metrics, k)
        self.rows = rows
        # Rows that are computed as they are read would need a pass of their own to give their lengths.
        self._row_lengths = rows.lengths if isinstance(rows, MatrixRows) else None
        self._points = points
        self._float32_directions = directions_of(points).astype(np.float32)

    def scan(self, rows: Float32, ids: Ids) -> Candidates:
        lengths = block_lengths(rows) if self._row_lengths is None else self._row_lengths[ids]
        block = SortedBlock(rows, ids, lengths, self.k)
        size = TILE_QUERIES if self.rows.dims < _WIDE else 2 * TILE_QUERIES
        return Candidates.joined([self._scan_chunk(block, chunk) for chunk in spans(len(self._points), size)])

    def _scan_chunk(self, block: SortedBlock, chunk: slice) -> Candidates:
        def directions(dtype: FloatType) -> Floats:
            return (
                self._float32_directions[chunk] if dtype is np.float32 else directions_of(self._points[chunk])
            )

        return self.multiply_and_filter(block, np.arange(chunk.start, chunk.stop), directions)[1]


def run_searches(
    searches: Sequence[TileSearch], read: Callable[[slice], Sequence[Float32]], *, order_only: bool = False
) -> list[list[Hits]]:
    """Run several searches of the same words in one pass. For a span of rows, `read` gives a block for each."""

    def scan(span: slice) -> list[Candidates]:
        ids = np.arange(span.start, span.stop)
        return [search.scan(block, ids) for search, block in zip(searches, read(span), strict=True)]

    blocks = even_spans(searches[0].rows, BLOCK_ROWS)
    with progress("Searching", len(blocks)) as advance:
        for found in in_parallel(scan, blocks):
            for search, candidates in zip(searches, found, strict=True):
                search.top_k.admit(candidates)
            advance(1)
        return [search.top_k.hits(order_only=order_only) for search in searches]


def even_spans(rows: Rows, largest: int) -> list[slice]:
    """Spans of one size that keep every worker busy to the end."""
    largest = max(1, min(largest, _BLOCK_VALUES // rows.source_dims))
    if rows.count <= largest // 4:
        return spans(rows.count, rows.count)
    rounds = math.ceil(rows.count / (largest * worker_count()))
    return spans(rows.count, math.ceil(rows.count / (rounds * worker_count())))
