"""The spaces that an evaluation scores, and how many neighbours each keeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from embexplore._support.arrays import Float64
from embexplore._support.checks import check_dims
from embexplore.codecs import codec_named
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.reduction import DEFAULT_METHOD, fit_options
from embexplore.reduction.method import FitOptions, Method
from embexplore.spaces.base import BaseSpace
from embexplore.survival.entrants import entrants_of
from embexplore.survival.evaluate.measurement import NEIGHBORS, Measurement, Observed
from embexplore.survival.plan import Setting, Trial
from embexplore.survival.runner import StudyRunner
from embexplore.survival.sampling import FEWEST_SAMPLED, Sampler, SampleSize, fewest_words
from embexplore.survival.statistics import Interval, mean_interval
from embexplore.survival.sweep import Sweep
from embexplore.vectors.metrics import RIVALS


class Lineup(NamedTuple):
    pairing: Pairing  # The original with a second model, if there is just one. Otherwise, with itself.
    others: dict[Setting, BaseSpace]  # All on the original's words.

    @property
    def spaces(self) -> list[BaseSpace]:
        return [self.pairing.before, *self.others.values()]


def line_up(
    space: BaseSpace,
    given: BaseSpace | Pairing | Mapping[str, Any] | None,
    *,
    dims: int | Sequence[int] | None,
    method: Any,
    rescale: str | None,
    metric: str | None,
    dtype: str | None,
    bytes: int | None,
    k: int,
    seed: int,
) -> Lineup:
    """Each method at each width, and then the spaces that are given. `dtype` rounds the reductions, or the original."""
    if dtype is None and bytes is not None:
        raise OptionError("has no effect without a dtype.", option="bytes")
    if dtype is not None and given is not None:
        raise OptionError(
            "does not apply to a space that is already made: use its rounded().", option="dtype"
        )
    if given is not None and not isinstance(given, Mapping):
        given = pair_up(space, given)
    entrants = entrants_of(space, given, method, has_dims=dims is not None, seed=seed)
    pairing = given if isinstance(given, Pairing) else pair_up(entrants.original, entrants.original)
    original, methods = pairing.before, entrants.methods
    if methods is None and (dims is not None or rescale is not None):
        methods = {DEFAULT_METHOD.name: DEFAULT_METHOD}

    others: dict[Setting, BaseSpace] = {}
    if methods:
        options = fit_options(original.rows, None, seed=seed, k=k, metric=metric)
        if dims is None:
            dims = [min(one.dims, original.dims) for one in entrants.spaces.values()] or options.dims
        others = _fitted(original, methods, _widths(dims, original.dims), options, rescale)
    else:
        for option, value in {"dims": dims, "rescale": rescale, "metric": metric}.items():
            if value is not None:
                raise OptionError("has no effect, since there is no method to fit.", option=option)
    others |= {Setting(name, one.dims): one for name, one in entrants.spaces.items()}
    return Lineup(pairing, others if dtype is None else _rounded(original, others, dtype, bytes))


def _widths(dims: int | Sequence[int], full_width: int) -> list[int]:
    if not (asked := np.ravel(np.array(dims, object)).tolist()):
        raise OptionError("is empty: give at least one width, or leave it out.", option="dims")
    return sorted({check_dims(one, full_width) for one in asked})


def _fitted(
    original: BaseSpace,
    methods: dict[str, Method],
    widths: list[int],
    options: FitOptions,
    rescale: str | None,
) -> dict[Setting, BaseSpace]:
    """Unlike a study, this takes one seed, and applies even a rotation, which matters to a rounding after it."""
    spaces = {}
    with progress("Reducing", len(methods) * len(widths)) as advance:
        for (name, method), dims in product(methods.items(), widths):
            spaces[Setting(name, dims, rescale)] = original.reduced(
                method, replace(options, dims=dims), rescale
            )
            advance(1)
    return spaces


def _rounded(
    original: BaseSpace, others: dict[Setting, BaseSpace], dtype: str, size: int | None
) -> dict[Setting, BaseSpace]:
    codec = codec_named(dtype)
    if not others:
        return {Setting(codec.name, original.dims): original.stored_as(codec, size)}
    return {
        setting._replace(method=f"{setting.method}+{codec.name}"): one.stored_as(codec, size)
        for setting, one in others.items()
    }


class Kept(NamedTuple):
    measurements: list[Measurement]  # One for each metric.
    k: int
    queries: int
    seed: int
    sampling: str  # "random", "all" or "listed"

    @property
    def protocol(self) -> str:
        words = {
            "random": f"{self.queries:,} random words (seed {self.seed})",
            "all": "every word",
            "listed": f"{self.queries:,} listed words",
        }
        return f"share of a word's {self.k:,} nearest that stay there, over {words[self.sampling]}"


def neighbors_kept(
    lineup: Lineup, k: int, sample: SampleSize, queries: Iterable[str] | None, seed: int
) -> Kept | None:
    """As a study measures it. None where there is no second space, or too few words."""
    original = lineup.pairing.before
    if not lineup.others or np.count_nonzero(original.rows.lengths) < fewest_words(k):
        return None
    sampler = Sampler(original, seed, k)
    drawn = sampler.sample(sample, queries)
    if len(drawn.queries) < FEWEST_SAMPLED:
        raise OptionError(
            f"Neighbours kept needs at least {FEWEST_SAMPLED} words, not {len(drawn.queries)}: give more."
        )
    runner = StudyRunner(original, sampler, drawn, k, k, ())
    runner.observe(Trial(list(lineup.others), Sweep(list(lineup.others.values()))))
    rows = runner.results()

    def interval(_mean: float, by_word: Float64) -> Interval:
        return mean_interval(by_word, drawn.population)

    measurements = []
    for index, metric in enumerate(RIVALS):
        shares = [np.ones(len(drawn.queries)), *(row.by_word[index] for row in rows)]
        observed = [Observed(float(by_word.mean()), by_word) for by_word in shares]
        measurements.append(
            Measurement.of(
                "Neighbours kept", NEIGHBORS, metric, observed, of_score=interval, of_difference=interval
            )
        )
    return Kept(measurements, k, len(drawn.queries), seed, drawn.kind)
