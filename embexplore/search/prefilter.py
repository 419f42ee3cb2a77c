"""Filters a tile of cosines for the few entries that can matter, under all metrics at once.

A block's rows are sorted by length and scaled to unit length. One product then gives cosines, and a band of
consecutive rows has nearly one length, so every metric's bar comes down to a least cosine for that band. One
pass of maxima over the tile rules out nearly all of it.
"""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Floats, Ids, Mask
from embexplore._support.parallel import spans
from embexplore.search.candidates import Candidates, best_of_each
from embexplore.search.hits import NO_ROW, slightly_below
from embexplore.vectors.metrics import Metric, inverse_of, lengths_of

FloatType = type[np.floating[Any]]

_MOST_MEMBERS, _GROUPS_PER_BAND = 16, 8
_VALUES_AT_ONCE = 2**16
_CACHE_LINE = 64

_scratch = threading.local()


class Bands(NamedTuple):
    """Rows as (member, group, band)."""

    ids: Ids  # NO_ROW fills up the last band.
    lengths: Float64
    eligible: Mask  # (2, …): under any metric, and under one that needs a direction.
    short: Float64  # (band, 1): its least length, and its greatest.
    long: Float64

    @classmethod
    def of(cls, ids: Ids, lengths: Float64, eligible: Mask) -> "Bands":
        return cls(
            ids, lengths, eligible, lengths.min(axis=(0, 1))[:, None], lengths.max(axis=(0, 1))[:, None]
        )


class SortedBlock:
    """Lengths rise through a group, then through a band, then from band to band."""

    def __init__(
        self, rows: Floats, ids: Ids, k: int, *, grouped: bool = True, by: Float64 | None = None
    ) -> None:
        """`ids` rise. Unless `grouped`, each row is a band of its own. Sorts `by` other lengths if given."""
        # A first floor comes from the k best bands, so there must be many more bands than k.
        band_size = len(rows) // (5 * k) if grouped else 1
        groups = int(np.clip(band_size, 1, _GROUPS_PER_BAND))
        members = int(np.clip(band_size // groups, 1, _MOST_MEMBERS))
        band_count = -(-len(rows) // (groups * members))
        places = np.arange(band_count * groups * members).reshape(band_count, groups, members).T.copy()

        lengths = block_lengths(rows)
        self._rows, self._k = rows, k
        self._order = np.argsort(lengths if by is None else by)[np.minimum(places, len(rows) - 1)]
        self._ids = np.where(places < len(rows), ids[self._order], NO_ROW)
        self._directions: dict[FloatType, Floats] = {}
        self.bands = self.bands_of(rows, lengths)

    def bands_of(self, rows: Floats, lengths: Float64) -> Bands:
        """This order, for these or other vectors of the same words."""
        eligible = _eligible(rows, lengths, self._k)[:, self._order] & (self._ids != NO_ROW)
        return Bands.of(self._ids, lengths[self._order], eligible)

    def directions(self, dtype: FloatType) -> Floats:
        """(rows, dims), in the order of the bands."""
        if dtype not in self._directions:
            factors = inverse_of(self.bands.lengths).reshape(-1, 1)
            fit_float32 = ((factors == 0) | ((factors > 1e-30) & (factors < 1e30))).all()
            directions = self._rows.take(self._order.ravel(), axis=0).astype(dtype, copy=False)
            directions *= factors.astype(dtype) if fit_float32 else factors
            self._directions[dtype] = directions
        return self._directions[dtype]


def _eligible(rows: Floats, lengths: Float64, k: int) -> Mask:
    """Of rows that must tie, only the first `k` can be in any list. Files may give thousands of words one vector."""
    eligible = np.ones(len(rows), np.bool_)
    ordered = np.sort(lengths)
    if len(crowded := ordered[k:][ordered[k:] == ordered[:-k]]):
        (suspects,) = np.nonzero(np.isin(lengths, crowded))
        as_bytes = np.ascontiguousarray(rows[suspects]).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        eligible[suspects] = _among_first(np.unique(as_bytes, return_inverse=True)[1], k)
    by_angle = _among_first(np.sign(rows[:, 0]).astype(np.int64) + 1, k) if rows.shape[1] == 1 else eligible
    return np.array([eligible, by_angle & (lengths > 0)])


def _among_first(groups: Ids, k: int) -> Mask:
    places = best_of_each(groups, np.arange(len(groups)), k)[1]
    return np.isin(np.arange(len(groups)), places)


def block_lengths(rows: Floats) -> Float64:
    """In parts, so that the float64 copy stays in the processor's cache."""
    parts = spans(len(rows), max(1, _VALUES_AT_ONCE // rows.shape[1]))
    return np.concatenate([lengths_of(rows[part]) for part in parts])


def tile_buffer(name: str, rows: int, queries: int, dtype: FloatType) -> Floats:
    """One of this thread's reusable tiles. BLAS fills it faster because it starts on a cache line."""
    size = rows * queries * np.dtype(dtype).itemsize
    if len(getattr(_scratch, name, ())) < size + _CACHE_LINE:
        setattr(_scratch, name, np.empty(size + _CACHE_LINE, np.uint8))
    space = getattr(_scratch, name)
    start = -space.ctypes.data % _CACHE_LINE
    tile: Floats = space[start : start + size].view(dtype).reshape(rows, queries)
    return tile


class Tile(NamedTuple):
    """An entry over its query's `scale` is within `margin` of the true cosine."""

    products: Floats  # (member, group, band, query)
    best: Floats  # (group, band, query)
    bands: Bands
    margin: float
    scale: Float64 | float

    @classmethod
    def of(cls, products: Floats, bands: Bands, margin: float, scale: Float64 | float = 1.0) -> "Tile":
        """From products (rows, queries)."""
        products = products.reshape(*bands.ids.shape, -1)
        return cls(products, products.max(axis=0), bands, margin, scale)


def prefilter(tile: Tile, metrics: Sequence[Metric], floors: Float64, lengths: Float64, k: int) -> Candidates:
    """The entries that may reach `floors` (queries, metrics). `lengths` are the queries'."""
    cosines, best, bands, margin, _ = tile
    scale = np.ones(len(lengths)) * tile.scale
    short, long = bands.short, bands.long

    def bars() -> Floats:
        """(band, query): the least cosine that any metric may want. The second margin covers its rounding."""
        least = np.full(best.shape[1:], 2.0, best.dtype)
        with np.errstate(over="ignore"):
            for metric, floor in zip(metrics, floors.T.copy(), strict=True):
                np.minimum(
                    least, metric.least_cosines(floor, short, long, lengths).astype(best.dtype), out=least
                )
        least -= 2 * margin
        least *= scale.astype(best.dtype)
        return least

    bar = bars()
    alive = best >= bar
    if len(short) >= k and np.count_nonzero(alive) > 2 * k * len(lengths):
        low = best.max(axis=0) / scale - margin
        floors = np.maximum(
            floors, np.transpose([_floor(metric, low, short, long, lengths, k) for metric in metrics])
        )
        bar = bars()
        alive = best >= bar

    cells, queries = np.divmod(np.flatnonzero(alive), len(lengths))  # A cell is one group of one band.
    members = np.moveaxis(cosines.reshape(len(cosines), -1, len(lengths)), 0, -1)[
        cells, queries
    ]  # (cell, member)
    picks, places = np.divmod(np.flatnonzero(members >= bar[cells % len(short), queries, None]), len(cosines))
    queries = queries[picks]
    found = members[picks, places] / scale[queries]
    entries = places * best[..., 0].size + cells[picks]
    row_lengths, query_lengths = bands.lengths.take(entries), lengths[queries]

    parts = []
    for index, metric in enumerate(metrics):
        highs = metric.keys_at(found + margin, row_lengths, query_lengths)
        eligible = bands.eligible[int(metric.needs_direction)].take(entries)
        (kept,) = np.nonzero(eligible & (highs >= floors[queries, index]))
        lows = metric.keys_at(found[kept] - margin, row_lengths[kept], query_lengths[kept])
        parts.append((queries[kept] * len(metrics) + index, bands.ids.take(entries[kept]), lows, highs[kept]))
    candidates = Candidates.joined(parts)
    # Wide bands give low floors, but by now each row's own length is known.
    return candidates.thinned(k) if len(candidates.ids) > 2 * k * floors.size else candidates


def _floor(metric: Metric, low: Float64, short: Float64, long: Float64, lengths: Float64, k: int) -> Floats:
    """Each band holds a row whose cosine is at least `low` (band, query), so the k-th best band gives a floor."""
    assured = np.minimum(metric.keys_at(low, short, lengths), metric.keys_at(low, long, lengths))
    if metric.needs_direction:
        assured[short[:, 0] == 0] = -np.inf
    return slightly_below(np.sort(assured.T)[:, -k])
