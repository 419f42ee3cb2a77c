"""Foretells whether a recipe will keep enough, with no more work than it takes to tell.

`ShortlistForecast` asks a few queries' shortlists, then all shortlists, and searches all rows only if those leave it in
doubt. This only steers the search for a size: every reported figure comes from `Evaluator.kept`.
"""

from typing import NamedTuple

import numpy as np

from embexplore.reduction import method_of
from embexplore.survival.advice.measuring import Evaluator, SomeRows
from embexplore.survival.advice.recipes import Recipe
from embexplore.survival.advice.shortlists import Shares, Shortlists

SHORTLIST_FACTOR = 3  # A shortlist is this many times as long as the list that counts.
_FIRST_QUERIES = 250
_CLEAR = 1.5  # margins of the first queries' 95% interval, which is three standard errors
# The rows beyond a shortlist are assumed to take at most this many times what its tail did, and a little more.
_BEYOND_TAIL, _BEYOND_ANY_TAIL = 4, 0.005
_SMALL_TAIL = 0.003
_ALIKE = 0.005
_VALUES_IN_A_PART, _MOST_VALUES_HELD = 2**26, 2**26


class MisledError(Exception):
    """A search of all rows lost far more than the shortlists foretold, so their other forecasts are void too."""


class _Outlook(NamedTuple):
    """What the shortlists say of a recipe, under the metric that keeps fewer."""

    assured: float
    lost_to_tail: float


class Forecast:
    """The sure way, and the slow one: it searches all rows for every recipe."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator

    def assured(self, recipe: Recipe, keep: float) -> float:
        return self.measured(recipe)

    def measured(self, recipe: Recipe) -> float:
        return self.evaluator.assured(recipe)


class ShortlistForecast(Forecast):
    """For the queries of `evaluator`. It also learns from the searches that an `earlier` forecast has made."""

    def __init__(self, evaluator: Evaluator, earlier: "ShortlistForecast | None" = None) -> None:
        super().__init__(evaluator)
        self._maker = evaluator.maker
        self._teachers: list[ShortlistForecast] = [self] if earlier is None else [self, earlier]
        count, lists = len(evaluator.queries), evaluator.before
        values_each = lists[:, 0].size * self._maker.space.dims
        first = _FIRST_QUERIES if count >= 2 * _FIRST_QUERIES else count
        starts = [0, *range(first, count, max(1, _VALUES_IN_A_PART // values_each)), count]
        self._parts = [
            Shortlists(evaluator.queries[part], lists[:, part], self._maker.options.k, evaluator.within)
            for part in map(slice, starts, starts[1:])
        ]
        held = sum(len(part.ids) for part in self._parts) * self._maker.space.dims
        self._rows = {
            part: SomeRows(self._maker, part.ids, may_hold=held <= _MOST_VALUES_HELD) for part in self._parts
        }
        self._shares: dict[tuple[Shortlists, Recipe], Shares] = {}
        self._outlooks: dict[Recipe, _Outlook] = {}

    def assured(self, recipe: Recipe, keep: float) -> float:
        """About what `Evaluator.assured` would give. It is more accurate the nearer that lies to `keep`."""
        if _is_slow(recipe) or recipe in self.evaluator.measured:
            return self.evaluator.assured(recipe)
        if len(self._parts) > 1 and (guess := self._clear_guess(recipe, keep)) is not None:
            return guess
        outlook = self._outlook(recipe)
        if (excess := self._known_excess(recipe, outlook)) is not None:
            return outlook.assured - excess
        is_in_doubt = keep <= outlook.assured < keep + _BEYOND_TAIL * outlook.lost_to_tail
        if is_in_doubt and outlook.lost_to_tail > _SMALL_TAIL:
            return self.measured(recipe)
        return outlook.assured

    def measured(self, recipe: Recipe) -> float:
        """`Evaluator.assured` itself. It also tests the assumption that the forecasts rest on."""
        assured = self.evaluator.assured(recipe)
        if not _is_slow(recipe):
            outlook = self._outlook(recipe)
            if outlook.assured - assured > _BEYOND_TAIL * outlook.lost_to_tail + _BEYOND_ANY_TAIL:
                raise MisledError
        return assured

    def _clear_guess(self, recipe: Recipe, keep: float) -> float | None:
        """The first queries' share, if that is clearly on one side of `keep`."""
        shares = self._shares_of(recipe, self._parts[0])
        worst = self.evaluator.worst(self.evaluator.intervals(shares.kept))
        guess = worst.mean - worst.margin * np.sqrt(_FIRST_QUERIES / len(self.evaluator.queries))
        doubt = _CLEAR * worst.margin
        beyond = _BEYOND_TAIL * shares.lost_to_tail.mean(axis=1).max()
        return None if guess - doubt - beyond < keep <= guess + doubt else float(guess)

    def _outlook(self, recipe: Recipe) -> _Outlook:
        kept, lost_to_tail = np.concatenate([self._shares_of(recipe, part) for part in self._parts], axis=-1)
        worst = self.evaluator.worst(self.evaluator.intervals(kept))
        self._outlooks[recipe] = _Outlook(worst.low, float(lost_to_tail.mean(axis=1).max()))
        return self._outlooks[recipe]

    def _known_excess(self, recipe: Recipe, outlook: _Outlook) -> float | None:
        """By how much the shortlists overstated a recipe like this one, where all rows were searched too."""
        for teacher in self._teachers:
            for other, seen in reversed(teacher._outlooks.items()):
                is_alike = other.method == recipe.method and np.allclose(seen, outlook, rtol=0, atol=_ALIKE)
                if is_alike and other in teacher.evaluator.measured:
                    return seen.assured - teacher.evaluator.assured(other)
        return None

    def _shares_of(self, recipe: Recipe, part: Shortlists) -> Shares:
        if (part, recipe) not in self._shares:
            self._shares[part, recipe] = part.shares(self._maker.make(recipe), self._rows[part].of(recipe))
        return self._shares[part, recipe]


def _is_slow(recipe: Recipe) -> bool:
    """A method that moves each word by itself can bring a row from anywhere, and its fit outweighs a search."""
    return recipe.method is not None and method_of(recipe.method).is_slow
