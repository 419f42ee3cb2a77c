"""How small can these vectors go?"""

from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from embexplore._support.checks import check_dims, one_of, whole_number
from embexplore.codecs import CODECS, codec_named
from embexplore.codecs.codec import Codec
from embexplore.errors import OptionError
from embexplore.reduction import METHODS, fit_options, no_map_message
from embexplore.reduction.rescaling import check_rescale
from embexplore.spaces.base import BaseSpace
from embexplore.survival.advice.competition import Competition, Finalist
from embexplore.survival.advice.forecast import SHORTLIST_FACTOR
from embexplore.survival.advice.measuring import Evaluator, SpaceMaker
from embexplore.survival.advice.recipes import Menu, Recipe
from embexplore.survival.advice.result import Advice, Option, Target
from embexplore.survival.sampling import DEFAULT_SAMPLE, FEWEST_SAMPLED, Sampler
from embexplore.survival.sweep import neighbor_lists


def shrink(
    space: BaseSpace,
    *,
    keep: float | None = None,
    size: float | None = None,
    bytes: int | None = None,
    dims: int | None = None,
    method: str | None = None,
    metric: str | None = None,
    dtype: str | Sequence[str] | None = None,
    rescale: str | None = None,
    k: int = 10,
    within: int | None = None,
    sample: int = DEFAULT_SAMPLE,
    query_vectors: Any = None,
    seed: int = 0,
) -> Advice:
    """The smallest vectors that `keep` a share of neighbours, or the best that fit a `size` or `bytes` a word.

    `size` is a share of the float32 bytes. Neighbours count under both metrics, or under `metric`, and are kept
    if they stay among the `within` nearest (by default `k`). `dims`, `method` and `dtype` (one or several) limit
    the choice. A slow method competes only when it is named. The queries are words, or else `query_vectors`.
    """
    target = _checked_target(keep, size, bytes)
    options = fit_options(space.rows, None, seed=seed, k=k, metric=metric)
    within = options.k if within is None else whole_number("within", within, options.k, why="at least k")
    check_rescale(rescale)
    named = None if method is None else METHODS[one_of("method", method, METHODS)]
    if named is not None and not named.has_map and query_vectors is not None:
        raise OptionError(no_map_message(named))
    menu = Menu(
        len(space),
        space.dims,
        None if dims is None else check_dims(dims, space.dims),
        must_reduce=rescale is not None or (named is not None and not named.is_slow),
        counts_tables=target.bytes is None,
    )
    codecs = _usable_codecs(space, dtype)

    drawn = Sampler(space, seed, within).sample(
        2 * whole_number("sample", sample, FEWEST_SAMPLED), query_vectors=query_vectors
    )
    if len(drawn.queries) < 2 * FEWEST_SAMPLED:
        raise OptionError(
            f"Advice needs at least {2 * FEWEST_SAMPLED} queries, not {len(drawn.queries)}: give more."
        )
    maker = SpaceMaker(space, options, rescale)
    before = neighbor_lists(space, drawn.queries, options.k if keep is None else SHORTLIST_FACTOR * within)
    search, judge = (
        Evaluator(maker, drawn.queries[half], before[:, half], drawn.population, within)
        for half in np.array_split(np.arange(len(drawn.queries)), 2)
    )
    competition = Competition(menu, codecs, named, search, judge)
    if target.keep is not None:
        finalists = competition.smallest(target.keep)
    elif not (finalists := competition.best(partial(_fits, target, space))):
        name, asked = ("size", size) if bytes is None else ("bytes", bytes)
        raise OptionError(
            f"is {asked!r}, which is too little for the width and dtypes that are open: allow more.",
            option=name,
        )
    return Advice(target, [_judged(finalist, target, judge) for finalist in finalists], judge)


def _checked_target(keep: float | None, size: float | None, bytes_per_word: int | None) -> Target:
    if [keep, size, bytes_per_word].count(None) != 2:
        raise OptionError(
            "Give one target: keep (a share of the neighbours), size (a share of the bytes) or bytes (for a word)."
        )
    for name, share in (("keep", keep), ("size", size)):
        if share is not None and not (isinstance(share, Real) and 0 < float(share) <= 1):
            raise OptionError(f"is {share!r}: give a share above 0 and at most 1, such as 0.9.", option=name)
    return Target(keep, size, None if bytes_per_word is None else whole_number("bytes", bytes_per_word, 1))


def _usable_codecs(space: BaseSpace, dtype: str | Sequence[str] | None) -> list[type[Codec]]:
    names = [dtype] if isinstance(dtype, str) else dtype or CODECS
    codecs = [codec for codec in dict.fromkeys(map(codec_named, names)) if codec.can_hold(space.rows)]
    if not codecs:
        raise OptionError("cannot hold numbers as large as these: choose another.", option="dtype")
    return codecs


def _share_of_size(total_bytes: int, space: BaseSpace) -> float:
    return total_bytes / (4 * len(space) * space.dims)


def _fits(target: Target, space: BaseSpace, recipe: Recipe) -> bool:
    if target.size is not None:
        return _share_of_size(recipe.most_bytes(len(space)), space) <= target.size + 1e-12
    return target.bytes is not None and recipe.bytes_per_word <= target.bytes


def _judged(finalist: Finalist, target: Target, judge: Evaluator) -> Option:
    family, recipe = finalist
    total_bytes = judge.maker.total_bytes(recipe)
    share = _share_of_size(total_bytes, judge.maker.space)
    return Option(
        family,
        recipe,
        judge.kept(recipe),
        total_bytes,
        share,
        meets_target=target.keep is None or (judge.assured(recipe) >= target.keep and share < 1),
        caveat=judge.maker.make(recipe).caveat if family.is_slow else None,
    )
