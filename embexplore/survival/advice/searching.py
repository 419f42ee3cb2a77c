"""Searches one family for the smallest recipe that keeps enough, in as few tries as it can."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from embexplore.feedback import progress
from embexplore.reduction.method import Method
from embexplore.survival.advice.forecast import Forecast
from embexplore.survival.advice.recipes import Family, Recipe

_CLEAR_GAIN = 0.01
_MOST_ESTIMATES = 10  # After these, halving is the surer way on.
_USUAL_TRIES = 6
# The luck of one rounding changes the share that is lost by about this part of itself.
_CHANCE = 0.05


class _Try(NamedTuple):
    size: int
    miss: float  # The logarithm of the share that it lost, over the share that may be lost.


def smallest_that_keeps(family: Family, keep: float, search: Forecast, first_dims: int) -> int:
    """The place of the first recipe that keeps `keep`, or the number of recipes if none does."""
    recipes = family.recipes
    if keep == 1:
        return len(recipes)  # No sample proves it.
    sizes, widths = [one.bytes_per_word for one in recipes], [one.dims for one in recipes]
    failing, passing = -1, len(recipes)
    place = bisect_left(widths, first_dims) if widths[0] < widths[-1] else len(recipes) // 4
    tries = [_Try(0, -math.log1p(-keep))]
    with progress("Trying sizes", _USUAL_TRIES) as advance:
        while passing - failing > 1:
            place = min(max(place, failing + 1), passing - 1)
            kept = search.assured(recipes[place], keep)
            failing, passing = (failing, place) if kept >= keep else (place, passing)
            latest = _Try(sizes[place], math.log1p(-kept) - math.log1p(-keep))
            size = _estimated_size(latest, tries) if len(tries) <= _MOST_ESTIMATES else None
            tries.append(latest)
            place = (failing + passing) // 2 if size is None else bisect_left(sizes, size)
            if size is not None and family.codec.is_slow and abs(latest.miss) < _CHANCE:
                return min(max(place, failing + 1), passing)  # Another encoding would only chase luck.
            advance(1)
    return passing


def _estimated_size(latest: _Try, earlier: list[_Try]) -> float | None:
    """The share that is lost falls about exponentially with the size, so two tries predict where the miss is 0."""
    distinct = [one for one in earlier if abs(one.miss - latest.miss) > _CHANCE]
    if not distinct:
        return None
    other = min(distinct, key=lambda one: abs(one.size - latest.size))
    slope = (latest.miss - other.miss) / (latest.size - other.size)
    return latest.size - latest.miss / slope if slope < 0 else None


def confirmed(family: Family, place: int, keep: float, judge: Forecast) -> Recipe:
    """The recipe at `place`, or a larger one, on which the judge agrees. Failing that, the largest."""

    def is_agreed(recipe: Recipe) -> bool:
        return judge.assured(recipe, keep) >= keep and judge.measured(recipe) >= keep

    last, step = len(family.recipes) - 1, 1
    place = min(place, last)
    while place < last and not is_agreed(family.recipes[place]):
        place, step = min(place + step, last), 2 * step
    return family.recipes[place]


def best_method(recipe: Recipe, methods: Sequence[Method], assured: Callable[[Recipe], float]) -> Method:
    """The best for this recipe. A later one must be clearly better, since centring also shifts every cosine."""
    kept = [assured(recipe._replace(method=method.name)) for method in methods]
    best = 0
    for place in range(1, len(methods)):
        if kept[place] > kept[best] + _CLEAR_GAIN:
            best = place
    return methods[best]
