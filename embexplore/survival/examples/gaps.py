"""How much nearer a word's own neighbours are than those that another space gives it."""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.feedback import progress
from embexplore.queries.sets import WordQueries
from embexplore.search.hits import NO_ROW
from embexplore.search.nearest import nearest_to_each_row
from embexplore.spaces.base import BaseSpace
from embexplore.survival.sweep import neighbor_lists
from embexplore.vectors.metrics import RIVALS, Metric
from embexplore.vectors.rows import Rows


class Gaps(NamedTuple):
    ids: Ids  # The words that were measured.
    lists: Ids  # (space, word, k)
    gaps: Float64  # (space, word)

    @property
    def changes(self) -> Float64:
        """The geometric mean, so that the order of the words depends on neither space's scale."""
        return np.asarray(np.sqrt(self.gaps[0] * self.gaps[1]))

    def without(self, places: list[int]) -> "Gaps":
        kept = np.delete(np.arange(len(self.ids)), places)
        return Gaps(self.ids[kept], self.lists[:, kept], self.gaps[:, kept])


def measure_gaps(first: BaseSpace, second: BaseSpace, ids: Ids, metric: Metric, k: int) -> Gaps:
    with progress("Comparing", 2) as advance:
        lists = []
        for space in (first, second):
            lists.append(_neighbors(space, ids, metric, k))
            advance(1)
    # A neighbour that is in both lists adds as much to either side, so it is left out.
    only = [_without(lists[0], lists[1], len(first)), _without(lists[1], lists[0], len(first))]
    gaps = [
        total_closeness(space.rows, metric, ids, own) - total_closeness(space.rows, metric, ids, other)
        for space, own, other in ((first, only[0], only[1]), (second, only[1], only[0]))
    ]
    return Gaps(ids, np.array(lists), np.maximum(gaps, 0) / k)  # Only rounding could make one negative.


def _neighbors(space: BaseSpace, ids: Ids, metric: Metric, k: int) -> Ids:
    """A search of every word against every other costs half as much a word, and its result is cached."""
    key = f"nearest-{k}-{metric.name}"
    if 2 * len(ids) < len(space) and not space.rows.remembers(key):
        return np.asarray(neighbor_lists(space, WordQueries(space, ids), k)[RIVALS.index(metric)])
    return space.rows.remembered(key, lambda: nearest_to_each_row(space.rows, [metric], k)[0].ids)[ids]


def _without(lists: Ids, others: Ids, row_count: int) -> Ids:
    """Each of `lists` (word, k), with NO_ROW in the place of what its partner in `others` also has."""
    # Each word's entries get a range of numbers to themselves, so that one test serves all words.
    offsets = np.arange(len(lists))[:, None] * (row_count + 1)
    return np.where(np.isin(lists + offsets, others + offsets), NO_ROW, lists)


def total_closeness(rows: Rows, metric: Metric, ids: Ids, lists: Ids) -> Float64:
    """For each of `ids`, its cosine, or minus its distance, summed over the rows in its list."""

    def total(span: slice) -> Float64:
        points, part = rows[ids[span]], lists[span]
        word, place = np.nonzero(part != NO_ROW)
        # A zero vector has no angle, and counts as unrelated.
        keys = np.nan_to_num(metric.keys(rows[part[word, place]], points[word]))
        return np.asarray(np.bincount(word, np.copysign(metric.scores(keys), keys), len(part)))

    batches = spans(len(ids), max(1, rows.block_size // lists.shape[1]))
    totals = np.zeros(len(ids))
    with progress("Measuring", len(batches)) as advance:
        for span, found in zip(batches, in_parallel(total, batches), strict=True):
            totals[span] = found
            advance(1)
    return totals
