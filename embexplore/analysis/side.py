"""One query in one space, seen by both metrics: half of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore.analysis.neighbors import Neighbors
from embexplore.queries.query import Query, points_of, require_directions
from embexplore.search.ranking import UNRANKED, Ranking
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import (
    COSINE,
    EUCLIDEAN,
    RIVALS,
    Metric,
    degrees_of,
    directions_of,
    lengths_of,
)

_SAME_KEY = 1e-14  # Equal scores may differ by this share, through float64's rounding.


@dataclass(frozen=True)
class Standing:
    """Where a word stands from the query. A zero vector has no angle, cosine or cosine rank."""

    word: str
    cosine_rank: int | None
    euclidean_rank: int | None
    cosine: float | None
    angle: float | None  # in degrees
    distance: float
    length: float

    def rank(self, metric: Metric) -> int | None:
        return self.cosine_rank if metric is COSINE else self.euclidean_rank


class Viewpoint:
    """The query's point and its ranking of all rows, or of the rows `among`, under each metric."""

    def __init__(self, space: BaseSpace, query: Query, among: Ids | None = None) -> None:
        self.space = space
        self.query = query
        self.among = among
        self.points = {metric: points_of(space, [query], metric)[0] for metric in RIVALS}
        require_directions(space, [query], self.points[COSINE][None])

        distinct = RIVALS if query.is_expression else (COSINE,)
        estimates = list(
            space.rows.estimate_cosines(directions_of(np.array([self.points[m] for m in distinct])))
        )
        left_out = np.array(query.own_ids, np.int64)
        if among is not None:
            left_out = np.concatenate([left_out, np.delete(np.arange(len(space)), among)])
        self.rankings = {
            metric: Ranking.by_metric(space.rows, metric, self.points[metric], estimate, left_out)
            for metric, estimate in zip(RIVALS, (estimates[0], estimates[-1]), strict=True)
        }

    def neighbors(self, metric: Metric, k: int) -> Neighbors:
        return Neighbors.of(self.space, self.query, metric, self.rankings[metric].top(k))

    def tied(self, metric: Metric, k: int) -> int:
        """How many of the `k` nearest are no nearer than a word that is left out. They are the last ones."""
        keys = self.rankings[metric].top(k + 1).keys
        if len(keys) <= k:
            return 0
        return int(np.isclose(keys[:k], keys[k], rtol=_SAME_KEY, atol=0).sum())

    def standings(self, ids: Ids) -> list[Standing]:
        rows = self.space.rows[ids]
        cosines = COSINE.scores(COSINE.keys(rows, self.points[COSINE]))
        ranks = [
            [None if r == UNRANKED else r for r in self.rankings[m].ranks_of(ids).tolist()] for m in RIVALS
        ]
        columns = (
            self.space.vocabulary.take(ids),
            *ranks,
            _optional(cosines),
            _optional(degrees_of(cosines)),
            EUCLIDEAN.scores(EUCLIDEAN.keys(rows, self.points[EUCLIDEAN])).tolist(),
            lengths_of(rows).tolist(),
        )
        return [Standing(*values) for values in zip(*columns, strict=True)]


def _optional(values: Float64) -> Sequence[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]


@dataclass(frozen=True, eq=False)
class Side:
    """Both lists in one space. `standings` has, by row id, every word of the comparison's four lists."""

    heading: str
    cosine: Neighbors
    euclidean: Neighbors
    tied: dict[Metric, int]  # How many of each list's last words are no nearer than one that is left out.
    standings: dict[int, Standing] = field(repr=False)
    space: BaseSpace = field(repr=False)
    points: dict[Metric, Float64] = field(repr=False)
    among: Ids | None = field(default=None, repr=False)  # The rows that were searched, if not all.

    @property
    def searched_ids(self) -> Ids:
        return np.arange(len(self.space)) if self.among is None else self.among

    def viewpoint(self, query: Query) -> Viewpoint:
        """Searches again, for words beyond the lists. A side does not keep one, which has numbers for every row."""
        return Viewpoint(self.space, query, self.among)

    def by(self, metric: Metric) -> Neighbors:
        return self.cosine if metric is COSINE else self.euclidean

    def only(self, metric: Metric) -> list[int]:
        """The ids that this metric picks and the other does not."""
        others = set(self.by(EUCLIDEAN if metric is COSINE else COSINE).ids)
        return [row for row in self.by(metric).ids if row not in others]

    @property
    def ranks_alike(self) -> bool:
        """Whether all words have one length and the lists agree. Near ties, or two query points, can part them."""
        return self.cosine.ids == self.euclidean.ids and self.space.rows.has_equal_lengths

    @property
    def shared(self) -> int:
        return len(self.euclidean) - len(self.only(EUCLIDEAN))
