"""Has the families of recipes compete on a target. It searches with one sample, and judges with another."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from embexplore.codecs.codec import Codec
from embexplore.feedback import progress
from embexplore.reduction import METHODS, default_dims
from embexplore.reduction.method import Method
from embexplore.survival.advice.forecast import Forecast, MisledError, ShortlistForecast
from embexplore.survival.advice.measuring import Evaluator
from embexplore.survival.advice.recipes import Family, Menu, Recipe
from embexplore.survival.advice.searching import best_method, confirmed, smallest_that_keeps

# Other methods are tried only for a family that keeps this much of what the leader does,
_WITHIN_REACH = 0.75
_UNBEATABLE = 0.99  # and only while the leader leaves them something to gain.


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
        search = ShortlistForecast(self.search)
        try:
            return self._smallest(keep, search, ShortlistForecast(self.judge, search))
        except MisledError:
            # In a token table, a crowd of tokens near the mean can come from far down the lists.
            return self._smallest(keep, Forecast(self.search), Forecast(self.judge))

    def _smallest(self, keep: float, search: Forecast, judge: Forecast) -> list[Finalist]:
        def smallest_in(family: Family, dims: int) -> Finalist:
            first_dims = default_dims(self.menu.width) if family.is_slow else dims
            place = smallest_that_keeps(family, keep, search, first_dims)
            return Finalist(family, confirmed(family, place, keep, judge))

        with progress("Trying sizes", len(self.codecs) + 3) as advance:
            method, dims = self._narrowest_method(keep, self.codecs[0], search)
            advance(1)
            finalists = []
            for family in self._families(method, coarse=True):
                finalists.append(smallest_in(family, dims))
                advance(1)
            finalists.sort(key=lambda one: self._place_by_size(one.recipe, keep))
            # The best method before a coarse codec may be another than before the finest.
            leader = finalists[0].family
            if leader.has_quick_method and leader.codec is not self.codecs[0]:
                method, dims = self._narrowest_method(keep, leader.codec, search)
                rival = smallest_in(self.menu.quick_families(leader.codec, method)[-1], dims)
                finalists[0] = min(finalists[0], rival, key=lambda one: self._place_by_size(one.recipe, keep))
        return finalists

    def best(self, fits: Callable[[Recipe], bool]) -> list[Finalist]:
        """Each family's largest recipe that fits. The one that keeps most comes first."""
        finalists = []
        families = self._families(self._quick_methods[0], coarse=False)
        with progress("Trying sizes", 2 * len(families)) as advance:
            for family in families:
                if (recipe := next(filter(fits, reversed(family.recipes)), None)) is not None:
                    self.search.kept(recipe)
                    self.judge.kept(recipe)  # Now, while its vectors are at hand.
                    finalists.append(Finalist(family, recipe))
                advance(1)
            leading = max((self.search.assured(one.recipe) for one in finalists), default=0.0)
            for place, (family, recipe) in enumerate(finalists):
                could_lead = leading < _UNBEATABLE and self.search.assured(recipe) > _WITHIN_REACH * leading
                if recipe.method and family.has_quick_method and could_lead:
                    method = best_method(recipe, self._quick_methods, self.search.assured)
                    family = self.menu.quick_families(family.codec, method)[-1]
                    finalists[place] = Finalist(family, recipe._replace(method=method.name))
                advance(1)
        return sorted(
            finalists, key=lambda one: (-self.search.assured(one.recipe), one.recipe.bytes_per_word)
        )

    def _place_by_size(self, recipe: Recipe, keep: float) -> tuple[bool, int]:
        return self.judge.assured(recipe) < keep, self.judge.maker.total_bytes(recipe)

    @property
    def _quick_methods(self) -> list[Method]:
        if self.named is not None and not self.named.is_slow:
            return [self.named]
        return [method for method in METHODS.values() if not method.is_slow and not method.reshapes]

    @property
    def _is_reduction_given(self) -> bool:
        """Whether the user has named the method and the width, and asks only how to store the result."""
        return self.named is not None and self.menu.dims is not None

    def _families(self, quick_method: Method, *, coarse: bool) -> list[Family]:
        method = self.named if self.named is not None and self._is_reduction_given else quick_method
        families = [family for codec in self.codecs for family in self.menu.quick_families(codec, method)]
        if self.named is not None and self.named is not method:
            families.append(self.menu.slow_family(self.codecs, self.named, coarse=coarse))
        return families

    def _narrowest_method(self, keep: float, codec: type[Codec], search: Forecast) -> tuple[Method, int]:
        """The quick method that keeps `keep` in the fewest dimensions under this codec, and that width."""
        method, dims = self._quick_methods[0], default_dims(self.menu.width)
        family = self.menu.quick_families(codec, method)[0]
        if family.method is None or self._is_reduction_given:
            return method, dims
        place = min(smallest_that_keeps(family, keep, search, dims), len(family.recipes) - 1)
        # A method that does no better just below this width cannot improve on it.
        below = family.recipes[max(0, place - 1)]
        assured = partial(search.assured, keep=keep)
        rival = best_method(below, self._quick_methods, assured)
        if assured(below._replace(method=rival.name)) >= keep:
            return rival, below.dims
        return method, family.recipes[place].dims
