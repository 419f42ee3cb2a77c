"""Searches one family for the smallest recipe that keeps enough, in as few tries as it can."""

import math
from bisect import bisect_left
from collections.abc import Sequence

from embexplore.reduction.method import Method
from embexplore.survival.advice.measuring import Evaluator
from embexplore.survival.advice.recipes import Family, Recipe

_CLEAR_GAIN = 0.01
_MOST_ESTIMATES = 5  # After these, halving is the surer way on.


def smallest_that_keeps(family: Family, keep: float, search: Evaluator, first_dims: int) -> int:
    """The place of the first recipe that keeps `keep`, or the number of recipes if none does.

    The share that is lost falls about exponentially with the size, so two tries predict the next.
    """
    recipes = family.recipes
    sizes = [recipe.bytes_per_word for recipe in recipes]
    failing, passing = -1, len(recipes)
    tries = [(0, 0.0)]  # Each one's size, and minus the logarithm of its loss.
    widths = [recipe.dims for recipe in recipes]
    place = bisect_left(widths, first_dims) if widths[0] < widths[-1] else len(recipes) // 4
    while passing - failing > 1:
        place = min(max(place, failing + 1), passing - 1)
        kept = search.assured(recipes[place])
        if kept >= keep:
            passing = place
        else:
            failing = place
        tries.append((sizes[place], -math.log1p(-kept)))
        (size_a, gain_a), (size_b, gain_b) = tries[-2:]
        slope = (gain_b - gain_a) / (size_b - size_a)
        if keep == 1:
            place = len(recipes)
        elif slope > 0 and len(tries) <= _MOST_ESTIMATES:
            place = bisect_left(sizes, size_b + (-math.log1p(-keep) - gain_b) / slope)
        else:
            place = (failing + passing) // 2
    return passing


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
