"""Has the families of recipes compete on a target. It searches with one sample, and judges with another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from embexplore.codecs.codec import Codec
from embexplore.feedback import progress
from embexplore.reduction import METHODS, default_dims
from embexplore.reduction.method import Method
from embexplore.survival.advice.measuring import Evaluator
from embexplore.survival.advice.recipes import Family, Menu, Recipe
from embexplore.survival.advice.searching import best_method, confirmed, smallest_that_keeps


class Finalist(NamedTuple):
    family: Family
    recipe: Recipe  # The family's best for the target.


@dataclass(frozen=True)
class Competition:
    menu: Menu
    codecs: list[type[Codec]]
    named: Method | None  # The method that the user asked for, if any.
    search: Evaluator
    judge: Evaluator

    def smallest(self, keep: float) -> list[Finalist]:
        """Each family's smallest recipe that keeps `keep`, or else its largest. The best comes first."""
        finalists = []
        with progress("Trying sizes", len(self.codecs) + 2) as advance:
            method, dims = self._narrowest_method(keep)
            advance(1)
            for family in self._families(method, coarse=True):
                first_dims = default_dims(self.menu.width) if family.is_slow else dims
                place = smallest_that_keeps(family, keep, self.search, first_dims)
                finalists.append(Finalist(family, confirmed(family, place, keep, self.judge)))
                advance(1)
            words = len(self.judge.maker.space)
            return sorted(
                finalists,
                key=lambda one: (self.judge.assured(one.recipe) < keep, one.recipe.total_bytes(words)),
            )

    def best(self, fits: Callable[[Recipe], bool]) -> list[Finalist]:
        """Each family's largest recipe that fits. The one that keeps most comes first."""
        finalists = []
        families = self._families(self._quick_methods[0], coarse=False)
        with progress("Trying sizes", len(families) + 1) as advance:
            for family in families:
                if (recipe := next(filter(fits, reversed(family.recipes)), None)) is not None:
                    self.search.kept(recipe)
                    self.judge.kept(recipe)  # Now, while its vectors are at hand.
                    finalists.append(Finalist(family, recipe))
                advance(1)
            finalists.sort(key=lambda one: (-self.search.assured(one.recipe), one.recipe.bytes_per_word))
            if finalists and finalists[0].recipe.method and not finalists[0].family.is_slow:
                method = best_method(finalists[0].recipe, self._quick_methods, self.search)
                family = self.menu.quick_family(finalists[0].family.codec, method)
                finalists[0] = Finalist(family, finalists[0].recipe._replace(method=method.name))
        return finalists

    @property
    def _quick_methods(self) -> list[Method]:
        if self.named is not None and not self.named.is_slow:
            return [self.named]
        return [method for method in METHODS.values() if not method.is_slow]

    @property
    def _is_reduction_given(self) -> bool:
        """Whether the user has named the method and the width, and asks only how to store the result."""
        return self.named is not None and self.menu.dims is not None

    def _families(self, quick_method: Method, *, coarse: bool) -> list[Family]:
        if self.named is not None and self._is_reduction_given:
            return [self.menu.quick_family(codec, self.named) for codec in self.codecs]
        families = [self.menu.quick_family(codec, quick_method) for codec in self.codecs]
        if self.named is not None and self.named.is_slow:
            families.append(self.menu.slow_family(self.codecs, self.named, coarse=coarse))
        return families

    def _narrowest_method(self, keep: float) -> tuple[Method, int]:
        """The quick method that keeps `keep` in the fewest dimensions under the first codec, and that width."""
        method, dims = self._quick_methods[0], default_dims(self.menu.width)
        family = self.menu.quick_family(self.codecs[0], method)
        if family.method is None or self._is_reduction_given:
            return method, dims
        place = min(smallest_that_keeps(family, keep, self.search, dims), len(family.recipes) - 1)
        # A method that does no better just below this width cannot improve on it.
        below = family.recipes[max(0, place - 1)]
        rival = best_method(below, self._quick_methods, self.search)
        if self.search.assured(below._replace(method=rival.name)) >= keep:
            return rival, below.dims
        return method, family.recipes[place].dims
