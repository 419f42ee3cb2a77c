"""Measures how many neighbours a recipe keeps."""

from dataclasses import replace
from typing import Any

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.codecs import codec_named
from embexplore.codecs.rounded import RoundedRows
from embexplore.queries.sets import QuerySet
from embexplore.reduction import method_of
from embexplore.reduction.method import FitOptions, Method
from embexplore.reduction.projection import ProjectedRows
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.survival.advice.recipes import Recipe
from embexplore.survival.statistics import Interval, mean_interval
from embexplore.survival.sweep import neighbor_lists
from embexplore.vectors.metrics import RIVALS
from embexplore.vectors.rows import SubsetRows
from embexplore.vectors.store import Store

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


class SomeRows:
    """The same few rows under many recipes. If it `may_hold` a copy, one projection serves all nested widths."""

    def __init__(self, maker: SpaceMaker, ids: Ids, *, may_hold: bool) -> None:
        self._maker, self._ids, self._may_hold = maker, ids, may_hold
        self._held: dict[Method, Floats] = {}

    def of(self, recipe: Recipe) -> Float32:
        space = self._maker.make(recipe)
        rows, method = space.rows, None if recipe.method is None else method_of(recipe.method)
        codec, reduced = (rows.codec, rows.parent) if isinstance(rows, RoundedRows) else (None, rows)
        can_share = method is not None and method.widths_nest and self._may_hold
        if not can_share or not isinstance(reduced, ProjectedRows) or (codec is not None and codec.is_slow):
            return SubsetRows(rows, self._ids).matrix()  # A slow codec keeps these codes for later searches.
        assert method is not None
        coordinates, vectors = self._coordinates(method), np.empty((len(self._ids), rows.dims), np.float32)

        def fill(span: slice) -> None:
            vectors[span] = reduced.projection.finish(coordinates[span], reduced.parent[self._ids[span]])
            if codec is not None:
                vectors[span] = codec.decode(codec.encode(vectors[span]))

        list(in_parallel(fill, spans(len(vectors), rows.block_size)))
        return vectors

    def _coordinates(self, method: Method) -> Any:
        if method not in self._held:
            rows = self._maker.space.rows
            widest = method.fit(rows, replace(self._maker.options, dims=rows.dims)).rows
            assert isinstance(widest, ProjectedRows)
            unscaled = replace(widest.projection, scale=None)
            self._held[method] = ProjectedRows(SubsetRows(rows, self._ids), unscaled, Store()).matrix()
        return self._held[method]


class Evaluator:
    """One sample of queries. A neighbour is kept if it stays among the `within` nearest.

    `before` (metric, query, k or more) are the queries' nearest in the original space.
    """

    def __init__(
        self, maker: SpaceMaker, queries: QuerySet, before: Ids, population: int | None, within: int
    ) -> None:
        self.maker = maker
        self.queries = queries
        self.before = before
        self._population = population
        self.within = within
        self.measured: dict[Recipe, dict[str, Interval]] = {}

    def kept(self, recipe: Recipe) -> dict[str, Interval]:
        """The share of neighbours that are kept under each metric, by an exact search of all rows."""
        if recipe not in self.measured:
            after = neighbor_lists(self.maker.make(recipe), self.queries, self.within)
            self.measured[recipe] = self.intervals(overlap(self.before[..., : self.maker.options.k], after))
        return self.measured[recipe]

    def assured(self, recipe: Recipe) -> float:
        """The lower end of the interval, under whichever of the metrics that count keeps fewer."""
        return self.worst(self.kept(recipe)).low

    def intervals(self, shares: Float64) -> dict[str, Interval]:
        """The means of `shares` (metric, query), with their 95% intervals."""
        intervals = [mean_interval(row, self._population) for row in shares]
        # A sample with no loss has no variance, but proves only so much: the rule of three.
        least_margin = 3 / (shares.shape[1] * self.maker.options.k)
        return {
            metric.name: Interval(mean, max(margin, least_margin))
            for metric, (mean, margin) in zip(RIVALS, intervals, strict=True)
        }

    def worst(self, kept: dict[str, Interval]) -> Interval:
        return min((kept[metric.name] for metric in self.maker.options.metrics), key=lambda one: one.low)
