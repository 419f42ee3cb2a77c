"""The lists of many queries while a search is under way.

Contenders wait with bounds on their keys. Most are overtaken before the end, and are never scored exactly.
"""

from collections.abc import Callable, Sequence

import numpy as np

from embexplore.arrays import Float64, Floats, Ids
from embexplore.metrics import Metric
from embexplore.parallel import in_parallel, spans
from embexplore.search.hits import NO_ROW, Hits, slightly_below
from embexplore.search.sieve import Contenders

Fetch = Callable[[Ids], Floats]

_SPARE_ROOM = 2**16
_FETCHED_AT_ONCE = 4096
_VALUES_SCORED_AT_ONCE = 2**16


class Leaderboard:
    """`rows` and `points` give the vectors of row ids and of query numbers."""

    def __init__(self, rows: Fetch, points: Fetch, count: int, metrics: Sequence[Metric], k: int) -> None:
        self._rows, self._points, self._metrics, self._k = rows, points, metrics, k
        shape = (count * len(metrics), k)
        self._assured = np.full(shape, -np.inf)  # Each list's k best lower bounds, rising.
        self._floors = np.full(shape[0], -np.inf)
        self._settled = Hits(np.full(shape, NO_ROW), np.full(shape, -np.inf))
        self._waiting: list[tuple[Ids, Ids, Float64]] = []

    def floors(self, queries: Ids) -> Float64:
        """(queries, metrics). Threads may read them at any time: a floor that is out of date is only too low."""
        return self._floors.reshape(-1, len(self._metrics))[queries]

    def admit(self, contenders: Contenders) -> None:
        if not len(contenders.ids):
            return
        touched, places = _best_of_each(contenders.lists, np.argsort(-contenders.lows), self._k)
        lows = np.where(places < 0, -np.inf, contenders.lows[places])
        assured = np.sort(np.hstack([self._assured[touched], lows]))[:, -self._k :]
        self._assured[touched], self._floors[touched] = assured, slightly_below(assured[:, 0])

        self._waiting.append((contenders.lists, contenders.ids, contenders.highs))
        room = self._assured.size + _SPARE_ROOM
        if sum(len(ids) for _, ids, _ in self._waiting) > 3 * room and self._prune() > 2 * room:
            self._settle()  # So many tie that bounds cannot part them.

    def hits(self) -> list[Hits]:
        """(queries, k) for each metric."""
        if self._waiting and self._prune():
            self._settle()
        step = len(self._metrics)
        return [
            Hits(self._settled.ids[index::step], self._settled.keys[index::step]) for index in range(step)
        ]

    def _prune(self) -> int:
        kept = []
        while self._waiting:
            lists, ids, highs = self._waiting.pop()
            stays = highs >= self._floors[lists]
            kept.append((lists[stays], ids[stays], highs[stays]))
        lists, ids, highs = map(np.concatenate, zip(*kept, strict=True))
        self._waiting = [(lists, ids, highs)]
        return len(ids)

    def _settle(self) -> None:
        lists, ids, _ = self._waiting.pop()
        order = np.argsort(lists)
        batches = [order[span] for span in spans(len(order), _FETCHED_AT_ONCE)]
        for touched, new in in_parallel(lambda batch: self._score(lists[batch], ids[batch]), batches):
            merged = Hits(
                *(np.hstack([old[touched], fresh]) for old, fresh in zip(self._settled, new, strict=True))
            )
            best = np.lexsort((merged.ids, -merged.keys))[:, : self._k]
            self._settled.ids[touched] = np.take_along_axis(merged.ids, best, 1)
            self._settled.keys[touched] = np.take_along_axis(merged.keys, best, 1)

    def _score(self, lists: Ids, ids: Ids) -> tuple[Ids, Hits]:
        """Exact keys, and the best k of them for each list."""
        queries, which = np.divmod(lists, len(self._metrics))
        (row_ids, row_of), (numbers, point_of) = (np.unique(a, return_inverse=True) for a in (ids, queries))
        rows, points = self._rows(row_ids), self._points(numbers).astype(np.float64)
        keys = np.empty(len(ids))
        for index, metric in enumerate(self._metrics):
            (own,) = np.nonzero(which == index)
            for span in spans(len(own), max(1, _VALUES_SCORED_AT_ONCE // rows.shape[1])):
                keys[own[span]] = metric.keys(rows[row_of[own[span]]], points[point_of[own[span]]])
        touched, places = _best_of_each(lists, np.lexsort((ids, -keys)), self._k)
        return touched, Hits(
            np.where(places < 0, NO_ROW, ids[places]), np.where(places < 0, -np.inf, keys[places])
        )


def _best_of_each(lists: Ids, order: Ids, k: int) -> tuple[Ids, Ids]:
    """The lists that occur, and the places (lists, up to k) of each one's first entries in `order`, or −1."""
    count = len(order)
    sorted_lists, ranks = np.divmod(np.sort(lists[order] * count + np.arange(count)), count)
    starts = np.flatnonzero(np.diff(sorted_lists, prepend=-1))
    sizes = np.diff(starts, append=count)
    steps = np.arange(min(k, sizes.max()))
    places = order[ranks].take(starts[:, None] + steps, mode="clip")
    return sorted_lists[starts], np.where(steps < sizes[:, None], places, -1)
