"""Approximate search: k-means cuts the points into cells, and each point searches only the cells nearest to it.

Tasks are handed over as iterators: even a lone one then gets one BLAS thread, so no sum depends on the cores.
"""

import math
from collections.abc import Callable

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import spans
from embexplore.reduction.learned.compiled import Lists, compiled, for_each, inlined
from embexplore.search.hits import NO_ROW

Points = Callable[[Ids], Float32]  # Gives the points with these ids. Their mean should be near the origin.

FAR = 1e30  # The squared distance of an empty place in a list.
_SAMPLED_PER_CELL = 32
_KMEANS_STEPS = 2
_FEWEST_QUERIES, _MOST_QUERIES = 64, 2048
_MOST_QUERY_VALUES = 2**20
_MOST_QUERY_MOVES = 2**23  # Filling a list moves its entries about places² times.
_TILE_ROWS = 512


def cell_count(points: int) -> int:
    """As many as make choosing among the cells about as costly as searching a few."""
    return min(points, math.ceil(1.5 * math.sqrt(points)))


def improve_lists(
    points: Points, lists: Lists, distances: Float32, probes: int, rng: np.random.Generator
) -> None:
    """Put nearer points into each point's list, by searching its `probes` nearest cells.

    Only the last places of `lists` (points, places) change: those that have squared `distances`
    (points, open places), which rise along each row. No list gets its own point, or any point twice.
    """
    centres = _centres(points, len(lists), rng)
    homes, probed = _nearest_cells(points, np.arange(len(lists)), centres, min(probes, len(centres)))
    by_home = np.argsort(homes, kind="stable")
    members = np.split(by_home, np.searchsorted(homes[by_home], np.arange(1, len(centres))))

    def search(span: slice) -> None:
        # Points of one cell probe much the same cells, so the products are few and large.
        ids = by_home[span]
        queries = points(ids)
        query_squares = _squares(queries)
        asking = np.zeros((len(centres), len(ids)), bool)
        asking[probed[ids], np.arange(len(ids))[:, None]] = True
        # The most asked cells come first: they fill the lists, and little from the others then gets in.
        demand = asking.sum(axis=1)
        for cell in np.argsort(-demand, kind="stable")[: np.count_nonzero(demand)]:
            (who,) = asking[cell].nonzero()
            for part in spans(len(members[cell]), _TILE_ROWS):
                row_ids = members[cell][part]
                rows = points(row_ids)
                products = queries[who] @ rows.T
                _admit(products, ids[who], query_squares[who], row_ids, _squares(rows), lists, distances)

    tasks = _query_spans(len(lists), centres.shape[1], lists.shape[1])
    for_each(search, iter(tasks), len(tasks))


def order_by_cell(points: Float32, rng: np.random.Generator) -> Ids:
    """An order of the points in which neighbours are mostly close together."""
    centres = _centres(points.__getitem__, len(points), rng)
    homes, _ = _nearest_cells(points.__getitem__, np.arange(len(points)), centres, 1)
    return np.argsort(homes, kind="stable")


def measure_lists(points: Float32, lists: Lists, open_places: int) -> Float32:
    """Sort the last `open_places` of each list by how near its points are now, and give their squared distances."""
    distances = np.full((len(lists), open_places), FAR, np.float32)
    for_each(lambda span: _measure(points, lists, distances, span.start, span.stop), spans(len(lists), 8192))
    return distances


def _query_spans(count: int, dims: int, places: int) -> list[slice]:
    """Tasks that are short enough to wait for, after Ctrl-C."""
    size = min(_MOST_QUERY_VALUES // dims, _MOST_QUERY_MOVES // places**2)
    return spans(count, int(np.clip(size, _FEWEST_QUERIES, _MOST_QUERIES)))


def _squares(points: Float32) -> Float32:
    squares: Float32 = np.einsum("ij,ij->i", points, points)
    return squares


def _centres(points: Points, count: int, rng: np.random.Generator) -> Float32:
    """A rough k-means on a sample. Each search gets other cells, and so finds what the last one missed."""
    cells = cell_count(count)
    centres = points(rng.choice(count, cells, replace=False))
    for _ in range(_KMEANS_STEPS):
        sample = rng.choice(count, min(count, cells * _SAMPLED_PER_CELL), replace=False)
        homes, _ = _nearest_cells(points, sample, centres, 1)
        for cell in np.unique(homes):
            centres[cell] = points(sample[homes == cell]).mean(axis=0)
    return centres


def _nearest_cells(points: Points, ids: Ids, centres: Float32, probes: int) -> tuple[Lists, Lists]:
    """Each point's nearest cell, and its `probes` nearest in any order."""
    homes, probed = np.empty(len(ids), np.int32), np.empty((len(ids), probes), np.int32)
    halves = _squares(centres) / 2

    def choose(span: slice) -> None:
        keys = halves - points(ids[span]) @ centres.T
        homes[span] = keys.argmin(axis=1)
        probed[span] = homes[span, None] if probes == 1 else np.argpartition(keys, probes - 1)[:, :probes]

    for_each(choose, iter(_query_spans(len(ids), centres.shape[1], 1)))
    return homes, probed


@inlined
def _insert(
    lists: Lists, distances: Float32, owner: int, last: int, row: np.int64, distance: np.float32
) -> None:
    """Put `row` where it belongs among the open places up to `last`, whose own occupant is dropped."""
    closed = lists.shape[1] - distances.shape[1]
    place = last
    while place > 0 and distances[owner, place - 1] > distance:
        distances[owner, place] = distances[owner, place - 1]
        lists[owner, closed + place] = lists[owner, closed + place - 1]
        place -= 1
    distances[owner, place] = distance
    lists[owner, closed + place] = row


@compiled
def _measure(points: Float32, lists: Lists, distances: Float32, start: int, stop: int) -> None:
    closed = lists.shape[1] - distances.shape[1]
    for owner in range(start, stop):
        for place in range(distances.shape[1]):
            row = lists[owner, closed + place]
            if row == NO_ROW:
                break
            distance = np.float32(0)
            for axis in range(points.shape[1]):
                gap = points[owner, axis] - points[row, axis]
                distance += gap * gap
            _insert(lists, distances, owner, place, np.int64(row), distance)


@compiled
def _admit(
    products: Float32,
    owners: Ids,
    owner_squares: Float32,
    rows: Ids,
    row_squares: Float32,
    lists: Lists,
    distances: Float32,
) -> None:
    """Offer every one of `rows` to the list of each of `owners`, given their `products` (owners, rows)."""
    last, two = distances.shape[1] - 1, np.float32(2)
    for index in range(len(owners)):
        owner, square = owners[index], owner_squares[index]
        bar = distances[owner, last] - square
        # Most tiles hold nothing for most lists, and counting is far quicker than branching.
        passing = 0
        for column in range(len(rows)):
            if row_squares[column] - two * products[index, column] < bar:
                passing += 1
        if passing == 0:
            continue
        for column in range(len(rows)):
            key = row_squares[column] - two * products[index, column]
            if key >= bar or rows[column] == owner:
                continue
            repeats = 0
            for place in range(lists.shape[1]):
                if lists[owner, place] == rows[column]:
                    repeats += 1
            if repeats == 0:
                _insert(lists, distances, owner, last, rows[column], key + square)
                bar = distances[owner, last] - square
