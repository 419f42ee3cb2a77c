"""The words that are fitted, and each one's true neighbours in the original space."""

import hashlib
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Floats, Ids
from embexplore.feedback import progress
from embexplore.reduction.learned import VERSION
from embexplore.reduction.learned.cells import FAR, Points, cell_count, improve_lists
from embexplore.search.hits import NO_ROW
from embexplore.search.nearest import nearest_to_each_row
from embexplore.vectors.metrics import Metric
from embexplore.vectors.rows import Rows, SubsetRows

# Exact search takes memory for each place in each list, and time for each pair of words.
_MOST_PLACES_FOR_EXACT = 1_500_000
_ROWS_SEARCHED = 32_000  # By each word, where the search is approximate.
_SAMPLED_FOR_CENTRE = 4096
# Squared distances between words within this factor of the usual length are safe in float32.
LENGTH_RANGE = 1e6
# The distance is squared, and divided by the mean of those in its list.
NEIGHBOR = np.dtype([("id", np.int32), ("distance", np.float32)])


class Distinct(NamedTuple):
    """One row for each different vector. Twins are fitted as one word, so that they stay twins."""

    rows: Rows  # A zero vector, if there is one, comes last.
    places: Ids  # Where each of the original rows is among them.

    def count_for(self, metric: Metric) -> int:
        """How many of the rows take part under `metric`. A zero vector has distances, but no angles."""
        return self.rows.count - len(self.rows.zero_ids) if metric.needs_direction else self.rows.count

    @property
    def usual_length(self) -> float:
        return float(np.median(self.rows.lengths[self.rows.lengths > 0]))


def distinct_rows(rows: Rows) -> Distinct:
    def digests(block: Float32) -> list[bytes]:
        unsigned_zeros = np.ascontiguousarray(block + 0.0)
        return [hashlib.blake2b(row, digest_size=16).digest() for row in unsigned_zeros]

    every = np.concatenate([np.array(part, "S16") for part in rows.map_blocks(digests, "Finding twins")])
    _, firsts, groups = np.unique(every, return_index=True, return_inverse=True)
    order = np.lexsort((firsts, rows.lengths[firsts] == 0))
    return Distinct(SubsetRows(rows, firsts[order]), np.argsort(order)[groups])


def true_neighbors(
    rows: Rows, distinct: Distinct, metrics: tuple[Metric, ...], count: int
) -> NDArray[np.void]:
    """NEIGHBOR records (metrics, distinct rows, count), nearest first. They serve every width and seed."""
    is_small = distinct.rows.count * count <= _MOST_PLACES_FOR_EXACT
    search = exact_neighbors if is_small else approximate_neighbors
    names = "-".join(metric.name for metric in metrics)
    return rows.store.array(
        f"learned-v{VERSION}-neighbors-{count}-{names}", lambda: search(distinct, metrics, count)
    )


def exact_neighbors(distinct: Distinct, metrics: tuple[Metric, ...], count: int) -> NDArray[np.void]:
    found = np.zeros((len(metrics), distinct.rows.count, count), NEIGHBOR)
    for metric, own, hits in zip(
        metrics, found, nearest_to_each_row(distinct.rows, metrics, count), strict=True
    ):
        squares = 1 - hits.keys if metric.needs_direction else -hits.keys
        own["id"], own["distance"] = hits.ids, _relative(np.where(hits.ids == NO_ROW, 0, squares))
    return found


def approximate_neighbors(distinct: Distinct, metrics: tuple[Metric, ...], count: int) -> NDArray[np.void]:
    found = np.zeros((len(metrics), distinct.rows.count, count), NEIGHBOR)
    found["id"] = NO_ROW
    with progress("Searching", len(metrics)) as advance:
        for metric, own in zip(metrics, found, strict=True):
            words = distinct.count_for(metric)
            probes = math.ceil(cell_count(words) * _ROWS_SEARCHED / words)
            lists, squares = (
                np.full((words, count), NO_ROW, np.int32),
                np.full((words, count), FAR, np.float32),
            )
            improve_lists(_points(distinct, metric), lists, squares, probes, np.random.default_rng(0))
            squares[lists == NO_ROW] = 0
            own["id"][:words], own["distance"][:words] = lists, _relative(squares)
            advance(1)
    return found


def _relative(squares: Floats) -> Floats:
    squares = np.maximum(squares, 0)
    means = squares.mean(axis=1, keepdims=True)
    np.divide(squares, means, out=squares, where=means > 0)
    return squares


def _points(distinct: Distinct, metric: Metric) -> Points:
    """Points whose distances rank as `metric` does. They are made as they are read, to save a whole copy."""
    rows = distinct.rows
    sizes = rows.lengths
    if not metric.needs_direction:
        sizes = np.maximum(sizes / LENGTH_RANGE, distinct.usual_length)
    divisors = np.clip(sizes, np.finfo(np.float32).tiny, np.finfo(np.float32).max).astype(np.float32)[:, None]
    sample = np.arange(0, rows.count, max(1, rows.count // _SAMPLED_FOR_CENTRE))
    centre = np.median(rows[sample] / divisors[sample], axis=0)

    def points(ids: Ids) -> Float32:
        scaled = rows[ids] / divisors[ids]
        scaled -= centre
        return scaled

    return points
