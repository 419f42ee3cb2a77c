"""One query against all rows: its nearest, and the rank of any row."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import spans
from embexplore.search.hits import Hits, slightly_below
from embexplore.vectors.metrics import COSINE, Metric, lengths_of
from embexplore.vectors.rows import Estimate, Rows

UNRANKED = 0
_COSMUL_EPSILON = 1e-6  # As in gensim.
_ROWS_AT_ONCE = 2**15  # The steps of a bound then stay in the processor's cache.

Bound = Callable[[int, slice | Ids], Floats]


class Ranking:
    """All rows in order of an exact key. Bounds on the key spare us computing it for most of them.

    `bound(+1, which)` and `bound(-1, which)` give upper and lower bounds on the keys of those rows.
    """

    def __init__(self, rows: Rows, exact: Callable[[Float32], Float64], bound: Bound, excluded: Ids) -> None:
        self._rows = rows
        self._exact = exact
        self._bound = bound
        self._excluded = excluded
        self.scored = 0  # How many exact keys it has taken.

    @classmethod
    def by_metric(
        cls, rows: Rows, metric: Metric, point: Float64, estimate: Estimate, excluded: Ids
    ) -> "Ranking":
        length = lengths_of(point)

        def bound(side: int, which: slice | Ids) -> Floats:
            return metric.keys_at(estimate.edge(side, which), rows.lengths[which], length)

        if metric.needs_direction:
            excluded = np.concatenate([excluded, rows.zero_ids])
        return cls(rows, lambda block: metric.keys(block, point), bound, excluded)

    @classmethod
    def by_cosmul(
        cls, rows: Rows, terms: Float64, signs: Sequence[int], estimates: Sequence[Estimate], excluded: Ids
    ) -> "Ranking":
        """Levy and Goldberg's 3CosMul: similarities, moved into 0 to 1, are multiplied and divided."""

        def combine(cosines: Sequence[Floats]) -> Float64:
            products = {+1: np.ones(len(cosines[0])), -1: np.ones(len(cosines[0]))}
            for sign, term_cosines in zip(signs, cosines, strict=True):
                products[sign] *= (1.0 + np.clip(term_cosines, -1.0, 1.0, dtype=np.float64)) / 2.0
            return products[+1] / (products[-1] + _COSMUL_EPSILON)

        def bound(side: int, which: slice | Ids) -> Floats:
            return combine([one.edge(side * sign, which) for sign, one in zip(signs, estimates, strict=True)])

        excluded = np.concatenate([excluded, rows.zero_ids])
        return cls(rows, lambda block: combine([COSINE.keys(block, term) for term in terms]), bound, excluded)

    def top(self, k: int) -> Hits:
        """The `k` nearest, or all where there are fewer. Ties go in row order."""
        level = self._promising_level(k)
        ids = self._reaching(level)
        keys = self.keys_of(ids)
        # These k rows are real, so no row whose ceiling is below the worst of them can matter.
        if len(ids) >= k:
            floor = float(slightly_below(np.partition(keys, -k)[-k]))
            if floor < level:
                ids = self._reaching(floor)
                keys = self.keys_of(ids)
        order = np.argsort(-keys, kind="stable")[:k]
        return Hits(ids[order], keys[order])

    def ranks_of(self, ids: Ids) -> Ids:
        """Each row's place from 1, or UNRANKED for a row that cannot be an answer."""
        ranks = np.full(len(ids), UNRANKED)
        ranked = np.flatnonzero(self._ceilings[ids] > -np.inf)
        if not len(ranked):
            return ranks
        keys = self.keys_of(ids[ranked])
        order = np.argsort(keys)
        ranked, keys = ranked[order], keys[order]

        rivals = self._reaching(float(slightly_below(keys[0])))
        lows = np.concatenate(
            [slightly_below(self._bound(-1, rivals[span])) for span in spans(len(rivals), _ROWS_AT_ONCE)]
        )
        among_ours = lows <= keys[-1]
        ahead_of_all, rivals, lows = np.count_nonzero(~among_ours), rivals[among_ours], lows[among_ours]
        # For each other rival, how many of our rows it surely beats, and how many it may reach.
        beaten = np.searchsorted(keys, lows, side="left")
        reached = np.searchsorted(slightly_below(keys), self._ceilings[rivals], side="right")
        doubtful = beaten != reached
        # `keys` rise, so a rival that beats n of our rows is ahead of the first n.
        beating_exactly = np.bincount(beaten[~doubtful], minlength=len(keys) + 1)
        beating_at_least = beating_exactly[::-1].cumsum()[::-1]
        ahead = ahead_of_all + beating_at_least[1:]

        close = rivals[doubtful]  # Our own rows are among them.
        places = np.argsort(np.argsort(-self.keys_of(close), kind="stable"))
        ranks[ranked] = 1 + ahead + places[np.searchsorted(close, ids[ranked])]
        return ranks

    def keys_of(self, ids: Ids) -> Float64:
        self.scored += len(ids)
        parts = [self._exact(self._rows[ids[span]]) for span in spans(len(ids), self._rows.block_size)]
        return np.concatenate(parts) if parts else np.empty(0)

    @cached_property
    def _ceilings(self) -> Floats:
        """An upper bound on each row's key, and −∞ for a row that is excluded."""
        ceilings = np.empty(self._rows.count, self._bound(+1, slice(0)).dtype)
        for span in spans(self._rows.count, _ROWS_AT_ONCE):
            ceilings[span] = self._bound(+1, span)
        ceilings[self._excluded] = -np.inf
        return ceilings

    def _reaching(self, level: float) -> Ids:
        return np.flatnonzero(self._ceilings >= level if level > -np.inf else self._ceilings > level)

    def _promising_level(self, k: int) -> float:
        """A level that the ceilings of over twice `k` rows reach. Only each group's greatest is sorted."""
        groups, enough = min(max(1024, 8 * k), self._rows.count), 2 * k + 12
        if enough > groups:
            return -np.inf
        maxima = self._ceilings[: self._rows.count // groups * groups].reshape(-1, groups).max(axis=0)
        return float(np.partition(maxima, -enough)[-enough])
