"""The lists of many queries while a search is under way.

Candidates wait with a lower and an upper bound on their keys. Most are overtaken before the end, and are never
scored exactly. To settle a list is to score its remaining candidates, and keep the best k.
"""

from collections.abc import Callable, Sequence

import numpy as np

from embexplore._support.arrays import Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.search.candidates import Candidates, best_of_each
from embexplore.search.hits import NO_ROW, Hits, slightly_below
from embexplore.vectors.metrics import Metric

Fetch = Callable[[Ids], Floats]

_SPARE_ROOM = 2**16
_SETTLED_AT_ONCE = 2**14
_FETCHED_AT_ONCE = 2**11
_VALUES_SCORED_AT_ONCE = 2**16


class TopK:
    """`rows` and `points` give the vectors of row ids and of query numbers."""

    def __init__(self, rows: Fetch, points: Fetch, count: int, metrics: Sequence[Metric], k: int) -> None:
        self._rows, self._points, self._metrics, self._k = rows, points, metrics, k
        shape = (count * len(metrics), k)
        self._best_lows = np.full(shape, -np.inf)  # Each list's k best lower bounds, rising.
        self._floors = np.full(shape[0], -np.inf)
        self._settled = Hits(np.full(shape, NO_ROW), np.full(shape, -np.inf))
        self._waiting: list[Candidates] = []

    def floors(self, queries: Ids) -> Float64:
        """(queries, metrics). Threads may read them at any time: a floor that is out of date is only too low."""
        return self._floors.reshape(-1, len(self._metrics))[queries]

    def admit(self, candidates: Candidates) -> None:
        if not len(candidates.ids):
            return
        touched, lows = candidates.best_lows(self._k)
        best_lows = np.sort(np.hstack([self._best_lows[touched], lows]))[:, -self._k :]
        self._best_lows[touched], self._floors[touched] = best_lows, slightly_below(best_lows[:, 0])

        self._waiting.append(candidates)
        room = self._best_lows.size + _SPARE_ROOM
        if sum(len(part.ids) for part in self._waiting) > 2 * room:
            self._waiting = [self._survivors()]
            if len(self._waiting[0].ids) > 1.5 * room:
                # So many tie that their bounds cannot tell them apart.
                self._settle(self._waiting.pop(), only_close=False)

    def hits(self, *, order_only: bool = False) -> list[Hits]:
        """(queries, k) for each metric. With `order_only`, a key is exact only where the order hangs on it."""
        if self._waiting:
            # A bound cannot be merged with the exact keys of an earlier settling.
            is_first = bool((self._settled.ids[:, 0] == NO_ROW).all())
            self._settle(self._survivors(), only_close=order_only and is_first)
        step = len(self._metrics)
        return [
            Hits(self._settled.ids[index::step], self._settled.keys[index::step]) for index in range(step)
        ]

    def _survivors(self) -> Candidates:
        kept = []
        while self._waiting:
            part = self._waiting.pop()
            kept.append(part.where(part.highs >= self._floors[part.lists]))
        return Candidates.joined(kept)

    def _settle(self, candidates: Candidates, *, only_close: bool) -> None:
        order = np.argsort(candidates.lists)
        lists = candidates.lists[order]
        cuts = sorted(set(np.searchsorted(lists, lists[::_SETTLED_AT_ONCE]).tolist()))
        batches = np.split(order, cuts[1:]) if len(order) else []  # Each holds whole lists.
        for touched, best in in_parallel(
            lambda batch: self._decide(candidates.where(batch), only_close), batches
        ):
            self._settled.ids[touched], self._settled.keys[touched] = best

    def best_by_exact_keys(self, candidates: Candidates) -> Candidates:
        """Each list's best k. Threads may call it at any time."""
        keys, _, places = self._ranked(candidates, np.arange(len(candidates.ids)))
        return candidates._replace(lows=keys, highs=keys).where(places[places >= 0])

    def _ranked(self, candidates: Candidates, scored: Ids) -> tuple[Float64, Ids, Ids]:
        """Keys, exact for those `scored`; the lists that occur; and the places of each one's best k, or −1."""
        lists, ids, keys = candidates.lists, candidates.ids, candidates.highs.copy()
        for span in spans(len(scored), _FETCHED_AT_ONCE):
            keys[scored[span]] = self._exact_keys(lists[scored[span]], ids[scored[span]])
        return keys, *best_of_each(lists, np.lexsort((ids, -keys)), self._k)

    def _decide(self, candidates: Candidates, only_close: bool) -> tuple[Ids, Hits]:
        """These lists' best k, from their candidates and from what was settled before."""
        scored = candidates.too_close_to_call() if only_close else np.arange(len(candidates.ids))
        keys, touched, places = self._ranked(candidates, scored)
        ids = np.hstack([self._settled.ids[touched], np.where(places < 0, NO_ROW, candidates.ids[places])])
        keys = np.hstack([self._settled.keys[touched], np.where(places < 0, -np.inf, keys[places])])
        best = np.lexsort((ids, -keys))[:, : self._k]
        return touched, Hits(np.take_along_axis(ids, best, 1), np.take_along_axis(keys, best, 1))

    def _exact_keys(self, lists: Ids, ids: Ids) -> Float64:
        queries, which = np.divmod(lists, len(self._metrics))
        row_ids, row_of = np.unique(ids, return_inverse=True)
        numbers, point_of = np.unique(queries, return_inverse=True)
        rows, points = self._rows(row_ids), self._points(numbers).astype(np.float64)
        keys = np.empty(len(ids))
        for index, metric in enumerate(self._metrics):
            (own,) = np.nonzero(which == index)
            for span in spans(len(own), max(1, _VALUES_SCORED_AT_ONCE // rows.shape[1])):
                keys[own[span]] = metric.keys(rows[row_of[own[span]]], points[point_of[own[span]]])
        return keys
