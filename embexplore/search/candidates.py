"""Rows that may enter a list, with bounds on their keys."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Floats, Ids, Mask
from embexplore.search.hits import slightly_below


class Candidates(NamedTuple):
    lists: Ids  # A list's number is query × metrics + metric.
    ids: Ids
    lows: Float64
    highs: Float64

    @classmethod
    def joined(cls, parts: Sequence[tuple[Ids, Ids, Floats, Floats]]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, which: Mask | Ids) -> "Candidates":
        return Candidates(self.lists[which], self.ids[which], self.lows[which], self.highs[which])

    def best_lows(self, k: int) -> tuple[Ids, Float64]:
        """The lists that occur, and each one's best lower bounds (lists, up to k), falling to −∞."""
        touched, places = best_of_each(self.lists, np.argsort(-self.lows), k)
        return touched, np.where(places < 0, -np.inf, self.lows[places])

    def thinned(self, k: int) -> "Candidates":
        """Without those that `k` others in their list surely beat."""
        touched, lows = self.best_lows(k)
        if lows.shape[1] < k:
            return self
        floors = np.empty(touched[-1] + 1)
        floors[touched] = slightly_below(lows[:, -1])
        return self.where(self.highs >= floors[self.lists])

    def too_close_to_call(self) -> Ids:
        """The places of those whose bounds may overlap another's in the same list."""
        order = _by_list(self.lists, np.argsort(self.highs))
        lists, highs = self.lists[order], self.highs[order]
        starts = np.flatnonzero(np.diff(lists, prepend=-1))
        # If every candidate is given its list's widest bounds, it is enough to compare each with the next.
        widths = np.maximum.reduceat(highs - slightly_below(slightly_below(self.lows[order])), starts)
        list_sizes = np.diff(starts, append=len(lists))
        close_to_next = (np.diff(lists) == 0) & (np.diff(highs) <= np.repeat(widths, list_sizes)[1:])
        return order.compress(np.append(close_to_next, False) | np.append(False, close_to_next))


def _by_list(lists: Ids, order: Ids) -> Ids:
    """`order`, sorted stably by list. Packing both into one integer lets the fastest sort do it."""
    return order.take(np.sort(lists[order] * len(order) + np.arange(len(order))) % len(order))


def best_of_each(lists: Ids, order: Ids, k: int) -> tuple[Ids, Ids]:
    """The lists that occur, and the places (lists, up to k) of each one's first entries in `order`, or −1."""
    order = _by_list(lists, order)
    starts = np.flatnonzero(np.diff(lists[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    steps = np.arange(min(k, sizes.max()))
    places = order.take(starts[:, None] + steps, mode="clip")
    return lists[order[starts]], np.where(steps < sizes[:, None], places, -1)
