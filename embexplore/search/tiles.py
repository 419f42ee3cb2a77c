"""Many queries at once, through tiles of matrix products that all metrics share.

A block's rows are sorted by length and scaled to unit length, so that one product gives cosines and a group of
consecutive rows has nearly one length. A group's best cosine then bounds its best key under *every* metric.
One pass of maxima over the tile rules out nearly all groups, and float64 scores the few rows that remain.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from embexplore.arrays import Float32, Floats, Ids
from embexplore.feedback import progress
from embexplore.metrics import Metric, directions_of, lengths_of
from embexplore.parallel import in_parallel, spans, worker_count
from embexplore.rows import Rows, cosine_margin
from embexplore.search.hits import NO_ROW, Hits, slightly_below

_BLOCK_ROWS = 16384
_BLOCK_VALUES = 2**23
_TILE_QUERIES = 256
_GROUP_ROWS = 64
_VALUES_SCORED_AT_ONCE = 2**16
_CACHE_LINE = 64

_scratch = threading.local()


def _tile_buffer(shape: tuple[int, int], dtype: np.dtype[Any]) -> Floats:
    """This thread's reusable tile. BLAS fills it twice as fast when it starts on a cache line."""
    size = shape[0] * shape[1] * dtype.itemsize
    if len(getattr(_scratch, "bytes", ())) < size + _CACHE_LINE:
        _scratch.bytes = np.empty(size + _CACHE_LINE, np.uint8)
    start = -_scratch.bytes.ctypes.data % _CACHE_LINE
    buffer: Floats = _scratch.bytes[start : start + size].view(dtype).reshape(shape)
    return buffer


class _SortedBlock:
    """The rows that have a direction, laid out as (member, group): each group is a run of similar lengths."""

    def __init__(self, rows: Float32, k: int) -> None:
        self.rows = rows
        parts = spans(len(rows), max(1, _VALUES_SCORED_AT_ONCE // rows.shape[1]))
        lengths = np.concatenate([lengths_of(rows[part]) for part in parts])
        self.zero_ids = np.flatnonzero(lengths == 0)[:k]
        by_length = np.argsort(lengths)[np.count_nonzero(lengths == 0) :]
        # A floor comes from the k best groups, so there must be many more groups than k.
        members = int(np.clip(len(by_length) // (8 * k), 1, _GROUP_ROWS))
        places = np.arange(-(-len(by_length) // members) * members).reshape(-1, members).T
        self.is_real = places < len(by_length)  # The last group is filled up with copies of its last row.
        self.ids = by_length[np.minimum(places, len(by_length) - 1)]
        self.lengths = lengths[self.ids]
        self._directions: dict[type, Floats] = {}

    def directions(self, dtype: type[np.floating[Any]]) -> Floats:
        if dtype not in self._directions:
            lengths = self.lengths.reshape(-1, 1)
            # float32 cannot hold the inverse of an extreme length.
            factor_type = dtype if lengths.min() > 1e-30 and lengths.max() < 1e30 else np.float64
            directions = self.rows[self.ids.ravel()].astype(dtype, copy=False)
            directions *= (1.0 / lengths).astype(factor_type)
            self._directions[dtype] = directions
        return self._directions[dtype]


class _Tile(NamedTuple):
    cosines: Floats  # (member, group, query)
    best: Floats  # (group, query)
    margin: float


class _Found(NamedTuple):
    metric: int
    queries: Ids
    hits: Hits  # (queries, k)


class TileSearch:
    """The `k` nearest rows to each of `points` under each of `metrics`, over the blocks merged so far."""

    def __init__(self, points: Floats, metrics: Sequence[Metric], k: int) -> None:
        self._points = points
        self._metrics = metrics
        self._k = k
        self._lengths = lengths_of(points)
        # In a plane, thousands of rows lie within float32's rounding of any direction.
        self._dtype: type[np.floating[Any]] = np.float32 if points.shape[1] > 2 else np.float64
        self._directions = directions_of(points).astype(self._dtype)
        shape = (len(points), k)
        self.hits = [Hits(np.full(shape, NO_ROW), np.full(shape, -np.inf)) for _ in metrics]

    def scan(self, rows: Float32, first_id: int) -> list[_Found]:
        """A block's contenders. Threads may scan at once: a floor that is out of date is only too low."""
        block = _SortedBlock(rows, self._k)
        found = []
        for chunk in spans(len(self._points), _TILE_QUERIES):
            for index, (queries, ids) in enumerate(self._shortlists(block, chunk)):
                if len(ids):
                    found.append(self._score(index, block.rows, queries + chunk.start, ids, first_id))
        return found

    def merge(self, found: Iterable[_Found]) -> None:
        """Take in a block's contenders. Blocks come in row order, so a stable sort keeps ties in it."""
        for metric, queries, new in found:
            held = self.hits[metric]
            keys = np.concatenate([held.keys[queries], new.keys], axis=1)
            ids = np.concatenate([held.ids[queries], new.ids], axis=1)
            order = np.argsort(-keys, axis=1, kind="stable")[:, : self._k]
            held.keys[queries] = np.take_along_axis(keys, order, 1)
            held.ids[queries] = np.take_along_axis(ids, order, 1)

    def _shortlists(self, block: _SortedBlock, chunk: slice) -> list[tuple[Ids, Ids]]:
        """For each metric, the (query, row) pairs that may enter the lists."""
        count = chunk.stop - chunk.start
        pairs = [(np.empty(0, np.int64), np.empty(0, np.int64))] * len(self._metrics)
        if block.ids.size:
            dtype = self._dtype
            tile = self._tile(block, chunk, dtype)
            pairs = [self._shortlist(index, block, chunk, tile) for index in range(len(self._metrics))]
            if dtype is np.float32 and max(len(ids) for _, ids in pairs) > count * (64 + 4 * self._k):
                # float32 cannot tell these rows apart, as happens far from the origin.
                self._dtype = np.float64
                return self._shortlists(block, chunk)
        if len(block.zero_ids):
            zero_pairs = np.repeat(np.arange(count), len(block.zero_ids)), np.tile(block.zero_ids, count)
            for index, metric in enumerate(self._metrics):
                if not metric.needs_direction:
                    queries, ids = np.concatenate([pairs[index], zero_pairs], axis=1)
                    pairs[index] = queries, ids
        return pairs

    def _tile(self, block: _SortedBlock, chunk: slice, dtype: type[np.floating[Any]]) -> _Tile:
        rows, queries = block.directions(dtype), self._directions[chunk]
        if queries.dtype != dtype:
            queries = directions_of(self._points[chunk])
        cosines = _tile_buffer((len(rows), len(queries)), np.dtype(dtype))
        np.matmul(rows, queries.T, out=cosines)
        cosines = cosines.reshape(*block.ids.shape, -1)
        return _Tile(cosines, cosines.max(axis=0), cosine_margin(rows.shape[1], dtype))

    def _shortlist(self, index: int, block: _SortedBlock, chunk: slice, tile: _Tile) -> tuple[Ids, Ids]:
        metric, point_lengths = self._metrics[index], self._lengths[chunk]
        short, long = block.lengths[0, :, None], block.lengths[-1, :, None]
        floors = slightly_below(self.hits[index].keys[chunk, -1])
        if metric.needs_direction:
            floors[point_lengths == 0] = np.inf

        high = np.add(tile.best, tile.margin, dtype=np.float64)
        ceilings = metric.keys_at(high, metric.best_lengths(high, short, long, point_lengths), point_lengths)
        alive = ceilings >= floors
        if np.count_nonzero(alive) > 2 * self._k * len(floors):
            # Each group holds a row at least this good, so the k-th best group gives a floor.
            low = high - 2 * tile.margin
            assured = np.minimum(*(metric.keys_at(low, end, point_lengths) for end in (short, long)))
            floors = np.maximum(floors, slightly_below(np.partition(assured, -self._k, axis=0)[-self._k]))
            alive = ceilings >= floors

        groups, queries = np.divmod(np.flatnonzero(alive), len(floors))
        high = np.add(tile.cosines[:, groups, queries], tile.margin, dtype=np.float64)  # (member, pair)
        ceilings = metric.keys_at(high, block.lengths[:, groups], point_lengths[queries])
        members, pairs = np.nonzero((ceilings >= floors[queries]) & block.is_real[:, groups])
        return queries[pairs], block.ids[members, groups[pairs]]

    def _score(self, index: int, rows: Float32, queries: Ids, ids: Ids, first_id: int) -> _Found:
        """Score the pairs exactly, and keep each query's best k."""
        metric = self._metrics[index]
        parts = spans(len(ids), max(1, _VALUES_SCORED_AT_ONCE // rows.shape[1]))
        keys = np.concatenate([metric.keys(rows[ids[part]], self._points[queries[part]]) for part in parts])
        order = np.lexsort((ids, -keys, queries))
        touched, firsts, counts = np.unique(queries[order], return_index=True, return_counts=True)
        places = np.arange(min(self._k, counts.max()))
        filled = places < counts[:, None]
        picks = order[np.where(filled, firsts[:, None] + places, 0)]
        hits = Hits(np.where(filled, ids[picks] + first_id, NO_ROW), np.where(filled, keys[picks], -np.inf))
        return _Found(index, touched, hits)


def run_searches(
    rows: Rows, searches: Sequence[TileSearch], views: Callable[[Float32], Iterable[Float32]] | None = None
) -> None:
    """Take several searches through `rows` in one pass. `views` turns a block into one block for each."""

    def scan(span: slice) -> list[list[_Found]]:
        block = rows[span]
        blocks = views(block) if views else [block] * len(searches)
        return [search.scan(view, span.start) for search, view in zip(searches, blocks, strict=True)]

    blocks = _even_spans(rows.count, min(_BLOCK_ROWS, _BLOCK_VALUES // rows.source_dims))
    with progress("Searching", len(blocks)) as advance:
        for found in in_parallel(scan, blocks):
            for search, contenders in zip(searches, found, strict=True):
                search.merge(contenders)
            advance(1)


def _even_spans(count: int, largest: int) -> list[slice]:
    """Spans of one size that keep every worker busy to the end."""
    if count <= largest // 8:
        return spans(count, count)
    rounds = -(-count // (largest * worker_count()))
    return spans(count, -(-count // (rounds * worker_count())))
