"""Searches one family for the smallest recipe that keeps enough, in as few tries as it can."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from embexplore.feedback import progress
from embexplore.reduction.method import Method
from embexplore.survival.advice.measuring import Evaluator
from embexplore.survival.advice.recipes import Family, Recipe

_CLEAR_GAIN = 0.01
_MOST_ESTIMATES = 5  # After these, halving is the surer way on.


def smallest_that_keeps(family: Family, keep: float, search: Evaluator, first_dims: int) -> int:
    """The place of the first recipe that keeps `keep`, or the number of recipes if none does."""
    recipes = family.recipes
    sizes, widths = [one.bytes_per_word for one in recipes], [one.dims for one in recipes]
    failing, passing = -1, len(recipes)
    place = bisect_left(widths, first_dims) if widths[0] < widths[-1] else len(recipes) // 4
    tries = [(0, 0.0)]  # Each one's size, and the share that it kept.
    with progress("Trying sizes", _MOST_ESTIMATES + 1) as advance:
        while passing - failing > 1:
            place = min(max(place, failing + 1), passing - 1)
            kept = search.assured(recipes[place])
            failing, passing = (failing, place) if kept >= keep else (place, passing)
            tries.append((sizes[place], kept))
            size = _estimated_size(keep, *tries[-2:]) if len(tries) <= _MOST_ESTIMATES else None
            place = (failing + passing) // 2 if size is None else bisect_left(sizes, size)
            advance(1)
    return passing


def _estimated_size(keep: float, earlier: tuple[int, float], later: tuple[int, float]) -> float | None:
    """The share that is lost falls about exponentially with the size, so two tries predict where `keep` lies."""
    if keep == 1:
        return math.inf  # No sample proves it.
    (size_a, kept_a), (size_b, kept_b) = earlier, later
    slope = (math.log1p(-kept_b) - math.log1p(-kept_a)) / (size_b - size_a)
    return size_b + (math.log1p(-keep) - math.log1p(-kept_b)) / slope if slope < 0 else None


def confirmed(family: Family, place: int, keep: float, judge: Evaluator) -> Recipe:
    """The recipe at `place`, or a larger one, on which the judge agrees. Failing that, the largest."""
    last, step = len(family.recipes) - 1, 1
    place = min(place, last)
    while place < last and judge.assured(family.recipes[place]) < keep:
        place, step = min(place + step, last), 2 * step
    return family.recipes[place]


def best_method(recipe: Recipe, methods: Sequence[Method], search: Evaluator) -> Method:
    """The best for this recipe. A later one must be clearly better, since centring also shifts every cosine."""
    kept = [search.assured(recipe._replace(method=method.name)) for method in methods]
    best = 0
    for place in range(1, len(methods)):
        if kept[place] > kept[best] + _CLEAR_GAIN:
            best = place
    return methods[best]
