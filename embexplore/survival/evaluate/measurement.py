"""One thing that was measured in every space, with intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from embexplore._support.arrays import Float64
from embexplore.survival.statistics import Interval
from embexplore.vectors.metrics import Metric

NEIGHBORS = "neighbors_kept"

IntervalRule = Callable[[float, Float64], Interval]  # From a value and its parts by item.


class Observed(NamedTuple):
    value: float
    by_item: Float64  # What each item, or each query, adds to the error of `value`.


@dataclass(frozen=True)
class Measurement:
    """Spaces go by their numbers, and the original is 0. None stands where there is no score."""

    name: str
    measure: str  # "spearman", "accuracy" or NEIGHBORS
    metric: Metric
    scores: list[Interval | None]
    differences: dict[tuple[int, int], Interval | None]  # Under (later, earlier): the later less the earlier.

    @classmethod
    def of(
        cls,
        name: str,
        measure: str,
        metric: Metric,
        observed: Sequence[Observed | None],
        *,
        of_score: IntervalRule,
        of_difference: IntervalRule,
    ) -> "Measurement":
        """Every space had the same items, so a difference is taken item by item."""

        def difference(first: Observed | None, second: Observed | None) -> Interval | None:
            if first is None or second is None:
                return None
            return of_difference(first.value - second.value, first.by_item - second.by_item)

        differences = {
            (later, earlier): difference(observed[later], observed[earlier])
            for earlier, later in combinations(range(len(observed)), 2)
        }
        scores = [None if one is None else of_score(*one) for one in observed]
        return cls(name, measure, metric, scores, differences)
