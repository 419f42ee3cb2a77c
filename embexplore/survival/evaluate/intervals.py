"""95% intervals for scores on a benchmark whose items share words, and so are not independent.

A score's error is close to the mean of its items' influences, and so is the error of a difference of two scores.
The variance of that mean takes in the covariance of every two items that share a word.
"""

from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore._support.ranks import average_ranks
from embexplore.survival.statistics import Interval, t_factor

_FEWEST_ITEMS = 10
_ROUNDING = 1e-12


def spearman_influences(first: Float64, second: Float64) -> Float64:
    """For each item, how fast Spearman's correlation changes as weight moves to that item from all of them."""
    a, b = (average_ranks(values, 0.0) - (len(values) + 1) / 2 for values in (first, second))

    def growth(x: Float64, y: Float64) -> Float64:
        """Of x · y. An item adds its own product, lifts the ranks above it and lowers those below."""
        return x * y + (_above_less_below(x, y) + _above_less_below(y, x)) / 2

    aa, bb, ab = a @ a, b @ b, a @ b
    slopes = (growth(a, b) - ab * (growth(a, a) / aa + growth(b, b) / bb) / 2) / np.sqrt(aa * bb)
    return np.asarray(len(a) * slopes)


def _above_less_below(ranks: Float64, values: Float64) -> Float64:
    """For each item, the sum of `values` over the items that rank higher, less that over those that rank lower."""
    _, levels = np.unique(ranks, return_inverse=True)
    sums = np.bincount(levels, values)
    below, above = sums.cumsum() - sums, sums.sum() - sums.cumsum()
    return np.asarray((above - below)[levels])


class Dependence:
    """Which of a benchmark's items are related, by having a word in common. Each is related to itself."""

    def __init__(self, items: Sequence[Sequence[Hashable]], sections: Sequence[str]) -> None:
        self._count = len(items)
        self._freedom = 0  # With none, there is no interval.
        if self._count < _FEWEST_ITEMS:
            return
        self._members, self._groups, self._signs = _groups_of_shared_words(items)
        related = self._sums_over_related(np.ones(self._count), self._groups).mean()
        if related == self._count:
            return
        # There are count / related separate clusters of items, or up to four times as many where they overlap.
        self._freedom = int(min(self._count, 2 * self._count / related)) - 1

        self._sections = _numbered(sections)
        self._unrelated = self._unrelated_shares()
        if not self._unrelated.all():  # Some section is too small to show its own spread.
            self._sections = np.zeros(self._count, np.int64)
            self._unrelated = self._unrelated_shares()

    def interval(self, value: float, influences: Float64) -> Interval:
        """The margin is infinite where the items are too few to tell."""
        if not self._freedom:
            return Interval(value, np.inf)
        # The sections are fixed, so a gap between two of them is no error.
        means = np.bincount(self._sections, influences) / np.bincount(self._sections)
        residuals = (influences - means[self._sections]) / self._count
        # Each mean follows its own items, and so hides some of their spread. This generalises n / (n − 1).
        widened = residuals / np.sqrt(self._unrelated[self._sections])
        variance = max(widened @ self._sums_over_related(widened, self._groups), residuals @ residuals)
        return Interval(value, t_factor(self._freedom) * float(np.sqrt(variance)))

    def score_interval(self, value: float, influences: Float64) -> Interval:
        """Items that all came out alike, such as twelve right answers, do not prove a score exact."""
        found = self.interval(value, influences)
        return found if found.margin > _ROUNDING else Interval(value, np.inf)

    def _sums_over_related(self, values: Float64, groups: Ids) -> Float64:
        sums = np.bincount(groups, values[self._members])
        return np.asarray(np.bincount(self._members, self._signs * sums[groups]))

    def _unrelated_shares(self) -> Float64:
        """For each section, the share of its pairs of items that have no word in common."""
        groups = _combined(self._groups, self._sections[self._members])
        related = self._sums_over_related(np.ones(self._count), groups)
        return np.asarray(1 - np.bincount(self._sections, related) / np.bincount(self._sections) ** 2)


def _groups_of_shared_words(items: Sequence[Sequence[Hashable]]) -> tuple[Ids, Ids, Float64]:
    """A group for each set of words that some item holds: a list of (item, group, sign), as three arrays.

    By inclusion and exclusion, the signs of the groups that two related items share add up to 1.
    """
    words = np.sort(_numbered([word for item in items for word in item]).reshape(len(items), -1))
    is_repeat = np.diff(words, prepend=-1) == 0
    width = words.shape[1]
    members, groups, signs = [], [], []
    group_count = 0
    for size in range(1, width + 1):
        columns = np.array(list(combinations(range(width), size)))
        item, choice = np.nonzero(~is_repeat[:, columns].any(axis=2))
        group = np.zeros(len(item), np.int64)
        for column in columns.T:
            group = _combined(group, words[item, column[choice]])
        members.append(item)
        groups.append(group_count + group)
        signs.append(np.full(len(item), 1.0 if size % 2 else -1.0))
        group_count += group.max(initial=-1) + 1
    return np.concatenate(members), np.concatenate(groups), np.concatenate(signs)


def _numbered(labels: Sequence[Hashable]) -> Ids:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.int64)


def _combined(first: Ids, second: Ids) -> Ids:
    """A number from 0 for each distinct pair."""
    return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]
