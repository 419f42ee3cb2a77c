"""Picks from a tile of cosines the few entries that can enter a list, under all metrics at once.

A tile is the product of a block of rows with some queries, all scaled to unit length. The block is sorted by
length and cut into bands, so that the rows of a band have nearly one length. For each band and query, every metric
then has a least cosine that a row needs to enter the list. A band is cut into groups of a few members, and
one pass that takes each group's greatest cosine rules out nearly all of the tile.

A list's floor is a key that k rows are known to reach. No row below it can enter.
"""

import math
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
    """Facts about a block's rows, in arrays of shape (member, group, band)."""

    ids: Ids  # NO_ROW fills up the last band.
    lengths: Float64
    eligible: Mask  # (2, …): whether the row can enter a list, and whether it can enter one by angle.
    shortest: Float64  # (band, 1)
    longest: Float64

    @classmethod
    def of(cls, ids: Ids, lengths: Float64, eligible: Mask) -> "Bands":
        return cls(
            ids, lengths, eligible, lengths.min(axis=(0, 1))[:, None], lengths.max(axis=(0, 1))[:, None]
        )


class SortedBlock:
    """A block of rows in order of length: first through a group, then through a band, then from band to band."""

    def __init__(self, rows: Floats, ids: Ids, lengths: Float64, k: int, *, grouped: bool = True) -> None:
        """`ids` are in rising order. Unless `grouped`, each row is a band of its own."""
        # A first floor comes from the k best bands, so there must be many more bands than k.
        band_size = len(rows) // (5 * k) if grouped else 1
        groups = int(np.clip(band_size, 1, _GROUPS_PER_BAND))
        members = int(np.clip(band_size // groups, 1, _MOST_MEMBERS))
        band_count = math.ceil(len(rows) / (groups * members))
        places = np.arange(band_count * groups * members).reshape(band_count, groups, members).T.copy()
        is_row = places < len(rows)

        order = np.argsort(lengths)[np.minimum(places, len(rows) - 1)]
        eligible = _eligible(rows, lengths, k)[:, order] & is_row
        self.bands = Bands.of(np.where(is_row, ids[order], NO_ROW), lengths[order], eligible)
        self._rows, self._order = rows, order
        self._directions: dict[FloatType, Floats] = {}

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
    common_lengths = ordered[k:][ordered[k:] == ordered[:-k]]  # More than k rows have each of these.
    if len(common_lengths):
        (suspects,) = np.nonzero(np.isin(lengths, common_lengths))
        as_bytes = np.ascontiguousarray(rows[suspects]).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        eligible[suspects] = _among_first(np.unique(as_bytes, return_inverse=True)[1], k)
    by_angle = eligible
    if rows.shape[1] == 1:  # On a line, all rows of one sign have one direction.
        by_angle = _among_first(np.sign(rows[:, 0]).astype(np.int64) + 1, k)
    return np.array([eligible, by_angle & (lengths > 0)])


def _among_first(groups: Ids, k: int) -> Mask:
    """Whether each entry is one of the first `k` with its number."""
    places = best_of_each(groups, np.arange(len(groups)), k)[1]
    return np.isin(np.arange(len(groups)), places)


def block_lengths(rows: Floats) -> Float64:
    """In parts, so that the float64 copy stays in the processor's cache."""
    parts = spans(len(rows), max(1, _VALUES_AT_ONCE // rows.shape[1]))
    return np.concatenate([lengths_of(rows[part]) for part in parts])


def tile_buffer(rows: int, queries: int, dtype: FloatType) -> Floats:
    """This thread's reusable room for a tile. BLAS fills it faster because it starts on a cache line."""
    size = rows * queries * np.dtype(dtype).itemsize
    if len(getattr(_scratch, "memory", ())) < size + _CACHE_LINE:
        _scratch.memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -_scratch.memory.ctypes.data % _CACHE_LINE
    tile: Floats = _scratch.memory[start : start + size].view(dtype).reshape(rows, queries)
    return tile


class Tile(NamedTuple):
    cosines: Floats  # (member, group, band, query), each within `margin` of the true one
    best: Floats  # (group, band, query): the greatest among the group's members
    bands: Bands
    margin: float

    @classmethod
    def of(cls, cosines: Floats, bands: Bands, margin: float) -> "Tile":
        """From cosines (rows, queries)."""
        cosines = cosines.reshape(*bands.ids.shape, -1)
        return cls(cosines, cosines.max(axis=0), bands, margin)


def prefilter(tile: Tile, metrics: Sequence[Metric], floors: Float64, lengths: Float64, k: int) -> Candidates:
    """The entries that may reach `floors` (queries, metrics). `lengths` are the queries'."""
    bands, margin = tile.bands, tile.margin
    least = _least_cosines(tile, metrics, floors, lengths)
    passing = tile.best >= least
    if len(bands.shortest) >= k and np.count_nonzero(passing) > 2 * k * len(lengths):
        # The floors are still low, as in a search's first block. This tile's own best rows can raise them.
        floors = np.maximum(floors, _floors_within(tile, metrics, lengths, k))
        least = _least_cosines(tile, metrics, floors, lengths)
        passing = tile.best >= least

    entries, queries, cosines = _entries_reaching(tile, least, passing)
    row_lengths, query_lengths = bands.lengths.take(entries), lengths[queries]
    parts = []
    for index, metric in enumerate(metrics):
        highs = metric.keys_at(cosines + margin, row_lengths, query_lengths)
        eligible = bands.eligible[1 if metric.needs_direction else 0].take(entries)
        (kept,) = np.nonzero(eligible & (highs >= floors[queries, index]))
        lows = metric.keys_at(cosines[kept] - margin, row_lengths[kept], query_lengths[kept])
        parts.append((queries[kept] * len(metrics) + index, bands.ids.take(entries[kept]), lows, highs[kept]))
    candidates = Candidates.joined(parts)
    # A band of very different lengths lets many rows through, but by now each row's own length is known.
    return candidates.thinned(k) if len(candidates.ids) > 2 * k * floors.size else candidates


def _least_cosines(tile: Tile, metrics: Sequence[Metric], floors: Float64, lengths: Float64) -> Floats:
    """(band, query): below this entry, no row of the band reaches the floor of any of the query's lists."""
    least = np.full(tile.best.shape[1:], 2.0, tile.best.dtype)
    with np.errstate(over="ignore"):
        for metric, floor in zip(metrics, floors.T.copy(), strict=True):
            needed = metric.least_cosines(floor, tile.bands.shortest, tile.bands.longest, lengths)
            np.minimum(least, needed.astype(least.dtype), out=least)
    least -= 2 * tile.margin  # One margin for the entry's rounding, and one for that of this bound.
    return least


def _floors_within(tile: Tile, metrics: Sequence[Metric], lengths: Float64, k: int) -> Float64:
    """(queries, metrics). Each band's best row is sure of some key, so k rows reach the k-th best of those."""
    shortest, longest = tile.bands.shortest, tile.bands.longest
    cosines = tile.best.max(axis=0).astype(np.float64) - tile.margin  # (band, query)
    floors = []
    for metric in metrics:
        keys = np.minimum(
            metric.keys_at(cosines, shortest, lengths), metric.keys_at(cosines, longest, lengths)
        )
        if metric.needs_direction:
            keys[shortest[:, 0] == 0] = -np.inf  # That row may be a zero vector.
        floors.append(slightly_below(np.sort(keys.T)[:, -k]))
    return np.transpose(floors)


def _entries_reaching(tile: Tile, least: Floats, passing: Mask) -> tuple[Ids, Ids, Float64]:
    """Looks into the `passing` groups. Gives each entry's flat place in the bands, its query and its cosine."""
    member_count, group_count, band_count, query_count = tile.cosines.shape
    groups, queries = np.divmod(np.flatnonzero(passing), query_count)  # Numbered across all bands.
    by_group = np.moveaxis(tile.cosines.reshape(member_count, -1, query_count), 0, -1)
    cosines = by_group[groups, queries]  # (passing group, member)
    reaching = cosines >= least[groups % band_count, queries, None]
    picks, members = np.divmod(np.flatnonzero(reaching), member_count)
    entries = members * (group_count * band_count) + groups[picks]
    return entries, queries[picks], cosines[picks, members].astype(np.float64)
