"""The measures of neighbourhoods that a study adds on request. None needs a words × words array."""

from collections.abc import Iterable

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore._support.checks import one_of
from embexplore._support.parallel import spans
from embexplore.feedback import progress
from embexplore.queries.sets import QuerySet, WordQueries
from embexplore.search.hits import NO_ROW, overlap
from embexplore.search.ranking import UNRANKED, Ranking
from embexplore.spaces.base import BaseSpace
from embexplore.survival.sweep import Sweep
from embexplore.vectors.metrics import RIVALS, directions_of

MEASURES = ("across", "trustworthiness", "continuity", "rnx", "stress", "hubness", "position")
ACROSS = ("cosine_to_euclidean", "euclidean_to_cosine")  # The metric before, and the metric after.
POSITION_BANDS = 5
_RNX_SIZES = (1, 2, 5, 10, 20, 50, 100)


def chosen_measures(asked: Iterable[str], *, queries_are_words: bool) -> tuple[str, ...]:
    """One name or several. "all" stands for those that suit the queries."""
    names = {
        one_of("measure", name, (*MEASURES, "all")) for name in ([asked] if isinstance(asked, str) else asked)
    }
    if "all" in names:
        names |= {name for name in MEASURES if queries_are_words or name != "position"}
    return tuple(name for name in MEASURES if name in names)


def rank_quality(space: BaseSpace, queries: QuerySet, lists: Ids, own_lists: Ids) -> Float64:
    """Venna and Kaski's measure (metric, query), from the ranks in `space` of another space's `lists`.

    With the original space and the reduced lists it is trustworthiness; the other way round, continuity.
    `own_lists` are the neighbours in `space`, which cost nothing. Both are (metric, query, k).
    """
    rows, k, excluded = space.rows, lists.shape[2], queries.excluded()
    excess = np.zeros(lists.shape[:2])
    with progress("Ranking", len(queries)) as advance:
        for span in spans(len(queries), 256):
            points = queries[span].points(space).astype(np.float64)
            estimates = rows.estimate_cosines(directions_of(points))
            for index, point, estimate in zip(range(span.start, span.stop), points, estimates, strict=True):
                for which, metric in enumerate(RIVALS):
                    strangers = [
                        row for row in lists[which, index].tolist() if row not in own_lists[which, index]
                    ]
                    ids = np.array([row for row in strangers if row != NO_ROW], np.int64)
                    ranks = np.full(len(strangers), UNRANKED)
                    if len(ids) and (point.any() or not metric.needs_direction):
                        ranking = Ranking.by_metric(rows, metric, point, estimate, excluded[index])
                        ranks[: len(ids)] = ranking.ranks_of(ids)
                    # A word that has lost its angle ranks last.
                    excess[which, index] = (np.where(ranks == UNRANKED, rows.count - 1, ranks) - k).sum()
                advance(1)
    return np.asarray(1.0 - 2.0 * excess / (k * (2 * rows.count - 3 * k - 1)))


def rnx_sizes(word_count: int) -> list[int]:
    return [size for size in _RNX_SIZES if size < word_count // 2]


def rnx_curve(before: Ids, after: Ids, word_count: int) -> Float64:
    """(metric, size, query): neighbours kept at each size, rescaled so that chance is 0 and all is 1."""
    others = word_count - 1
    curve = [
        (others * overlap(before[..., :size], after[..., :size]) - size) / (others - size)
        for size in rnx_sizes(word_count)
    ]
    return np.stack(curve, axis=1)


def hubness(sweep: Sweep, k: int) -> Float64:
    """(space, metric): the skewness of how many lists each word is in.

    Every word is a query, because counts over a sample are skewed by their scarcity alone.
    """
    word_count = len(sweep.spaces[0])
    counts = np.zeros((len(sweep.spaces), len(RIVALS), word_count), np.int32)
    for _, found in sweep.neighbors(WordQueries(sweep.spaces[0], np.arange(word_count)), k):
        for tally, ids in zip(counts.reshape(-1, word_count), np.concatenate(found), strict=True):
            np.add.at(tally, ids[ids != NO_ROW], 1)
    return np.array([[_skewness(tally) for tally in space] for space in counts])


def _skewness(values: Ids) -> float:
    offsets = values - values.mean()
    spread = float(np.mean(offsets**2))
    return float(np.mean(offsets**3)) / spread**1.5 if spread else 0.0


def position_bands(word_count: int) -> list[range]:
    edges = np.linspace(0, word_count, POSITION_BANDS + 1).astype(int).tolist()
    return list(map(range, edges[:-1], edges[1:]))


def kept_by_position(kept: Float64, ids: Ids, word_count: int) -> dict[str, list[float | None]]:
    """For each metric, the mean of `kept` (metric, query) in each band of rows that has a query."""
    inside = [(band.start <= ids) & (ids < band.stop) for band in position_bands(word_count)]
    return {
        metric.name: [float(shares[band].mean()) if band.any() else None for band in inside]
        for metric, shares in zip(RIVALS, kept, strict=True)
    }
