"""Measures the claim that angles survive a reduction better than distances."""

from collections.abc import Iterable, Sequence
from typing import Any

from embexplore._support.checks import check_seed, one_of, whole_number
from embexplore._support.ledger import Inputs
from embexplore.errors import OptionError
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import no_map_error
from embexplore.reduction import fit_options, no_map_message
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.survival import extras
from embexplore.survival.plan import Plan, Setting, Trial
from embexplore.survival.results import Study
from embexplore.survival.runner import StudyRunner
from embexplore.survival.sampling import DEFAULT_SAMPLE, FEWEST_SAMPLED, Sampler, SampleSize
from embexplore.survival.sweep import Sweep


def study(
    space: BaseSpace,
    against: BaseSpace | Pairing | None = None,
    *,
    dims: int | Sequence[int] | None = None,
    method: Any = None,
    k: int = 10,
    within: int | None = None,
    sample: SampleSize = DEFAULT_SAMPLE,
    queries: Iterable[str] | None = None,
    query_vectors: Any = None,
    rescale: str | None = None,
    metric: str | None = None,
    dtype: str | Sequence[str] | None = None,
    bytes: int | Sequence[int] | None = None,
    measures: Iterable[str] = (),
    seed: int = 0,
) -> Study:
    """Neighbours kept and pair correlation under cosine and Euclidean distance, with a verdict.

    By default: svd, pca and random over a ladder of widths, and two controls. `method` (one or a list, of names or
    scikit-learn transformers) runs just those, and `against` takes the reductions' place. A neighbour is kept if it
    stays among the `within` nearest (by default `k`). `measures` adds any of trustworthiness, continuity, rnx,
    stress, hubness and position, or "all".

    `dtype` (one or a list) rounds each reduction as such a file would, in `bytes` a word where it has a choice.
    Without `dims` and `method`, it rounds the original vectors. `query_vectors` are new vectors to ask with, in
    the place of words. `metric` is for a method that is fitted to neighbours.
    """
    k, seed = whole_number("k", k, 1), check_seed(seed)
    within = k if within is None else whole_number("within", within, k, why="at least k")
    asked = {
        one_of("measure", m, (*extras.MEASURES, "all"))
        for m in ([measures] if isinstance(measures, str) else measures)
    }
    if "all" in asked:
        asked |= set(extras.MEASURES) - ({"position"} if query_vectors is not None else set())
    chosen = tuple(name for name in extras.MEASURES if name in asked)

    if against is not None and any(one is not None for one in (dims, method, rescale, metric, dtype, bytes)):
        raise OptionError("takes the reductions' place: leave out what describes them.", option="against")
    pairing = None if against is None else pair_up(space, against)
    space = pairing.before if pairing else space
    sampler = Sampler(space, seed, within)
    options = fit_options(space.rows, None, seed=seed, k=k, metric=metric)
    plan = Plan(space, options, method=method, dims=dims, rescale=rescale, dtype=dtype, sizes=bytes)
    drawn = sampler.sample(sample, queries, query_vectors)
    if len(drawn.queries) < FEWEST_SAMPLED:
        raise OptionError(
            f"A verdict needs at least {FEWEST_SAMPLED} queries, not {len(drawn.queries)}: give more."
        )
    if not drawn.queries.are_words:
        _check_new_vectors(plan, pairing, chosen)
    runner = StudyRunner(space, sampler, drawn, k, within, chosen)
    if pairing is None:
        plan.run(runner.observe)
    else:
        after = pairing.after
        name = (", ".join(after.changes) or after.title) if pairing.is_reduction else "against"
        runner.observe(Trial([Setting(name, after.dims)], Sweep([after])))

    return Study(
        name=space.name,
        files=Inputs(space.model.files.paths + (pairing.after if pairing else space).model.files.paths),
        against=None if pairing is None or pairing.is_reduction else pairing.after.name,
        words=len(space),
        dims=space.dims,
        k=k,
        within=within,
        seed=seed,
        sampling=drawn.kind,
        queries_are_words=drawn.queries.are_words,
        equal_lengths=space.rows.has_equal_lengths,
        tied=runner.tied,
        lengths_alone=runner.lengths_alone,
        measures=chosen,
        results=runner.results(),
        query_words=runner.queries.labels(),
        query_ids=runner.queries.ids,
        agreement_by_word=overlap(*runner.before[..., :k]),
        hubness=runner.hubness,
    )


def _check_new_vectors(plan: Plan, pairing: Pairing | None, measures: Sequence[str]) -> None:
    """Refuse, before any long fit, what cannot be done for queries that are not rows."""
    if pairing is not None and pairing.after.origin is not pairing.before.origin:
        raise no_map_error(pairing.after)
    for method in plan.methods:
        if not method.has_map:
            raise OptionError(no_map_message(method))
    if "position" in measures:
        raise OptionError(
            "position is about rows of the file, which these queries are not.", option="measure"
        )
