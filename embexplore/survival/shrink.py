"""How small can these vectors go? Searches on one sample of words, and judges on another."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial
from numbers import Real

import numpy as np

from embexplore._support.checks import one_of, whole_number
from embexplore.codecs import CODECS
from embexplore.errors import OptionError
from embexplore.feedback import Advance, progress
from embexplore.queries.sets import QuerySet
from embexplore.reduction import METHODS
from embexplore.search.hits import overlap
from embexplore.space import Space
from embexplore.survival.advice import Advice, Option, Recipe
from embexplore.survival.sampling import DEFAULT_SAMPLE, FEWEST_SAMPLED, Sampler
from embexplore.survival.statistics import Interval, mean_interval
from embexplore.survival.sweep import neighbor_lists
from embexplore.vectors.metrics import RIVALS

_CLEAR_GAIN = 0.01


def shrink(
    space: Space,
    *,
    keep: float | None = None,
    size: float | None = None,
    method: str | None = None,
    metric: str | None = None,
    dtype: str | Sequence[str] | None = None,
    rescale: str | None = None,
    k: int = 10,
    sample: int = DEFAULT_SAMPLE,
    seed: int = 0,
) -> Advice:
    """The fewest dimensions that `keep` a share of neighbours, or the best that fits a share of the float32 `size`.

    Neighbours must be kept under both metrics, or under `metric`. `dtype` (one or several) limits the choice: by
    default float32 for `keep`, and any for `size`. The other precisions are still measured and listed.
    """
    if (keep is None) == (size is None):
        raise OptionError("Give either keep (a share of the neighbours) or size (a share of the bytes).")
    for name, share in (("keep", keep), ("size", size)):
        if share is not None and not (isinstance(share, Real) and 0 < float(share) <= 1):
            raise OptionError(f"is {share!r}: give a share above 0 and at most 1, such as 0.9.", option=name)
    allowed = [dtype] if isinstance(dtype, str) else dtype or (list(CODECS) if keep is None else ["float32"])
    allowed = [one_of("dtype", one, CODECS) for one in allowed]
    names = [rival.name for rival in RIVALS]
    metrics = names if metric is None else [one_of("metric", metric, names)]
    methods = (
        [name for name, one in METHODS.items() if not one.is_slow]
        if method is None
        else [one_of("method", method, METHODS)]
    )

    k = whole_number("k", k, 1)
    sampler = Sampler(space, seed, k)
    drawn = sampler.sample(2 * whole_number("sample", sample, FEWEST_SAMPLED)).queries
    dtypes = [name for name, codec in CODECS.items() if codec.can_hold(space.rows)]
    searches = 5 + len(methods) + (space.dims.bit_length() + 3 if keep else 2)  # A guess, for the bar.
    with progress("Trying sizes", searches) as advance:
        search, judge = (
            _Evaluator(space, drawn[half], len(sampler.population), k, metrics, rescale, seed, advance)
            for half in np.array_split(np.arange(len(drawn)), 2)
        )
        if keep is not None:
            options = _options_that_keep(keep, methods, dtypes, space.dims, search, judge)
        else:
            assert size is not None
            options = _options_that_fit(size, methods, dtypes, allowed, space.dims, search, judge)

    choice = next((one for one in options if one.meets_target and one.recipe.dtype in allowed), None)
    chosen = None if choice is None else space
    if choice is not None and choice.recipe.method is not None:
        chosen = space.reduce(choice.recipe.dims, choice.recipe.method, seed=seed, rescale=rescale)
    return Advice(
        keep, size, metrics, allowed, k, len(judge.ids), len(space), space.dims, options, choice, chosen
    )


class _Evaluator:
    """Query words that measure recipes."""

    def __init__(
        self,
        space: Space,
        ids: QuerySet,
        population: int,
        k: int,
        metrics: list[str],
        rescale: str | None,
        seed: int,
        advance: Advance,
    ) -> None:
        self.ids = ids
        self._space, self._population, self._k = space, population, k
        self._metrics, self._rescale, self._seed = metrics, rescale, seed
        self._before = neighbor_lists(space, ids, k)
        self._advance = advance
        advance(1)
        self._measured: dict[Recipe, dict[str, Interval]] = {}

    def kept(self, recipe: Recipe) -> dict[str, Interval]:
        if recipe not in self._measured:
            space = self._space
            if recipe.method is not None:
                space = space.reduce(recipe.dims, recipe.method, seed=self._seed, rescale=self._rescale)
            after = neighbor_lists(space.rounded(recipe.dtype), self.ids, self._k)
            intervals = [mean_interval(shares, self._population) for shares in overlap(self._before, after)]
            # A sample with no loss has no variance, but proves only so much: the rule of three.
            least_margin = 3 / (len(self.ids) * self._k)
            self._measured[recipe] = {
                metric.name: Interval(mean, max(margin, least_margin))
                for metric, (mean, margin) in zip(RIVALS, intervals, strict=True)
            }
            self._advance(1)
        return self._measured[recipe]

    def assured(self, recipe: Recipe) -> float:
        """The lower 95% bound of neighbours kept, under the metric that keeps fewer."""
        return min(self.kept(recipe)[metric].low for metric in self._metrics)

    def clearly_better(self, recipe: Recipe, than: Recipe) -> bool:
        """svd goes first and wins near ties, since centring also shifts every cosine score."""
        return self.assured(recipe) > self.assured(than) + _CLEAR_GAIN

    def option(self, recipe: Recipe, meets_target: bool) -> Option:
        return Option(recipe, self.kept(recipe), meets_target)


def _options_that_keep(
    keep: float,
    methods: Sequence[str],
    dtypes: Sequence[str],
    width: int,
    search: _Evaluator,
    judge: _Evaluator,
) -> list[Option]:
    """For each precision, the fewest dimensions that pass and the full width; smallest first."""
    fewest, best = width, methods[0]
    for method in methods:

        def passes(dims: int, method: str = method) -> bool:
            return search.assured(Recipe(dims, method, "float32")) >= keep

        # A method that does no better just below the best width so far cannot improve on it.
        below = Recipe(fewest - 1, method, "float32")
        if (
            below.dims
            and passes(below.dims)
            and (fewest == width or search.clearly_better(below, below._replace(method=best)))
        ):
            fewest, best = bisect_left(range(below.dims), True, lo=1, key=passes), method

    def is_met(recipe: Recipe) -> bool:
        return judge.assured(recipe) >= keep

    recipes = [Recipe(width, None, dtype) for dtype in dtypes if dtype != "float32"]
    widths = sorted({min(width - 1, fewest + 2**power - 1) for power in range(width.bit_length() + 1)} - {0})
    for dtype in dtypes if widths else ():
        if dtype == "float32" or (fewest < width and is_met(Recipe(width, None, dtype))):
            # The judge's words had no part in the search. Widen until they agree, or show how near it got.
            tries = [Recipe(dims, best, dtype) for dims in widths]
            recipes.append(next(filter(is_met, tries), tries[-1]))
    options = [judge.option(recipe, is_met(recipe)) for recipe in recipes]
    return sorted(options, key=lambda option: (not option.meets_target, option.recipe.bytes_per_word))


def _size(dtype: str, dims: int) -> int:
    return CODECS[dtype].sizes(dims)[0]


def _options_that_fit(
    size: float,
    methods: Sequence[str],
    dtypes: Sequence[str],
    allowed: Sequence[str],
    width: int,
    search: _Evaluator,
    judge: _Evaluator,
) -> list[Option]:
    """For each precision, the widest that fits; best first. Methods compete where the outcome may be chosen."""
    budget = size * 4 * width + 1e-9
    widest = {dtype: bisect_right(range(1, width + 1), budget, key=partial(_size, dtype)) for dtype in dtypes}
    needs_reduction = all(widest.get(dtype) != width for dtype in allowed)
    recipes = []
    for dtype, dims in widest.items():
        best = Recipe(dims, None if dims == width else methods[0], dtype)
        for method in methods[1:] if dims and needs_reduction and dtype in allowed else ():
            best = rival if search.clearly_better(rival := best._replace(method=method), best) else best
        recipes += [best] if dims else []
    if not recipes:
        raise OptionError(f"is {size!r}, which leaves no room for one dimension: allow more.", option="size")
    recipes.sort(key=lambda recipe: (-search.assured(recipe), recipe.bytes_per_word))
    return [judge.option(recipe, meets_target=True) for recipe in recipes]
