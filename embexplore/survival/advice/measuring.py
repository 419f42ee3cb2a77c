"""Measures how many neighbours a recipe keeps."""

from dataclasses import replace

from embexplore.codecs import codec_named
from embexplore.codecs.rounded import RoundedRows
from embexplore.queries.sets import QuerySet
from embexplore.reduction import method_of
from embexplore.reduction.method import FitOptions
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.survival.advice.recipes import Recipe
from embexplore.survival.statistics import Interval, mean_interval
from embexplore.survival.sweep import neighbor_lists
from embexplore.vectors.metrics import RIVALS

_SPACES_KEPT = 3  # A search ends among its last tries, and encoding one again may be slow.


class SpaceMaker:
    """Follows recipes on one space. `options` is for the fit at every width."""

    def __init__(self, space: BaseSpace, options: FitOptions, rescale: str | None) -> None:
        self.space = space
        self.options = options
        self.rescale = rescale
        self._recent: dict[Recipe, BaseSpace] = {}
        self._table_bytes: dict[Recipe, int] = {}

    def make(self, recipe: Recipe) -> BaseSpace:
        """The vectors as they will come back from the file."""
        space = self._recent.pop(recipe, None) or self._follow(recipe)
        self._recent[recipe] = space
        if len(self._recent) > _SPACES_KEPT:
            del self._recent[next(iter(self._recent))]
        return space

    def total_bytes(self, recipe: Recipe) -> int:
        """The numbers of the whole file: every word's code, and the tables that the codec's fit needs."""
        if recipe not in self._table_bytes:
            self.make(recipe)
        return len(self.space) * recipe.bytes_per_word + self._table_bytes[recipe]

    def is_fitted(self, recipe: Recipe) -> bool:
        options = replace(self.options, dims=recipe.dims)
        return recipe.method is None or method_of(recipe.method).is_ready(self.space.rows, options)

    def _reduce(self, recipe: Recipe) -> BaseSpace:
        if recipe.method is None:
            return self.space
        return self.space.reduced(
            method_of(recipe.method), replace(self.options, dims=recipe.dims), self.rescale
        )

    def _follow(self, recipe: Recipe) -> BaseSpace:
        space, codec = self._reduce(recipe), codec_named(recipe.dtype)
        if not codec.is_lossless:
            space = space.stored_as(codec, recipe.bytes_per_word)
        self._table_bytes[recipe] = space.rows.codec.table_bytes if isinstance(space.rows, RoundedRows) else 0
        return space


class Evaluator:
    """One sample of queries. A neighbour is kept if it stays among the `within` nearest."""

    def __init__(self, maker: SpaceMaker, queries: QuerySet, population: int | None, within: int) -> None:
        self.maker = maker
        self.queries = queries
        self._population = population
        self.within = within
        self._before = neighbor_lists(maker.space, queries, maker.options.k)
        self._measured: dict[Recipe, dict[str, Interval]] = {}

    def kept(self, recipe: Recipe) -> dict[str, Interval]:
        """The share of neighbours that are kept under each metric, with its 95% interval."""
        if recipe not in self._measured:
            after = neighbor_lists(self.maker.make(recipe), self.queries, self.within)
            intervals = [mean_interval(shares, self._population) for shares in overlap(self._before, after)]
            # A sample with no loss has no variance, but proves only so much: the rule of three.
            least_margin = 3 / (len(self.queries) * self.maker.options.k)
            self._measured[recipe] = {
                metric.name: Interval(mean, max(margin, least_margin))
                for metric, (mean, margin) in zip(RIVALS, intervals, strict=True)
            }
        return self._measured[recipe]

    def assured(self, recipe: Recipe) -> float:
        """The lower end of the interval, under whichever of the metrics that count keeps fewer."""
        return min(self.kept(recipe)[metric.name].low for metric in self.maker.options.metrics)
