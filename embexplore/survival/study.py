"""Measures the claim that angles survive a reduction better than distances."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from embexplore._support.checks import check_seed, whole_number
from embexplore._support.ledger import Inputs
from embexplore.errors import OptionError
from embexplore.queries.pairing import Pairing
from embexplore.queries.query import no_map_error
from embexplore.reduction import SVD, fit_options, no_map_message
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.survival import extras
from embexplore.survival.entrants import Entrants, entrants_of
from embexplore.survival.plan import SHORTENING, Plan, Setting, Trial, usual_width
from embexplore.survival.results import Study, StudyRow
from embexplore.survival.runner import StudyRunner
from embexplore.survival.sampling import DEFAULT_SAMPLE, FEWEST_SAMPLED, Sampler, SampleSize
from embexplore.survival.sweep import Sweep


def study(
    space: BaseSpace,
    against: BaseSpace | Pairing | Mapping[str, Any] | None = None,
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
    controls: bool = False,
    seed: int = 0,
) -> Study:
    """Neighbours kept and pair correlation under cosine and Euclidean distance, with a verdict.

    By default: svd, pca and random over a ladder of widths, and the controls that say why one metric wins.
    `method` (one or a list, of names or scikit-learn transformers) runs just those. `controls` runs the controls
    all the same, and at every width.

    `against` is one space that takes the reductions' place. Or it is a mapping from names of your own to spaces and
    transformers, which are measured beside any `method`. Without `dims`, each of those has its own width.

    A neighbour is kept if it stays among the `within` nearest (by default `k`). `measures` adds any of across,
    trustworthiness, continuity, rnx, stress, hubness and position, or "all".

    `dtype` (one or a list) rounds each reduction as such a file would, in `bytes` a word where it has a choice.
    Without `dims` and `method`, it rounds the original vectors. `query_vectors` are new vectors to ask with, in
    the place of words. `metric` is for a method that is fitted to neighbours.
    """
    k, seed = whole_number("k", k, 1), check_seed(seed)
    within = k if within is None else whole_number("within", within, k, why="at least k")
    chosen = extras.chosen_measures(measures, queries_are_words=query_vectors is None)
    entrants = entrants_of(space, against, method, has_dims=dims is not None, seed=seed)
    _refuse_unused(entrants, dims=dims, metric=metric, rescale=rescale, dtype=dtype, bytes=bytes)
    space = entrants.original
    if dims is None and entrants.spaces:
        dims = [min(one.dims, space.dims) for one in entrants.spaces.values()]

    sampler = Sampler(space, seed, within)
    options = fit_options(space.rows, None, seed=seed, k=k, metric=metric)
    plan = Plan(space, options, method=entrants.methods, dims=dims, rescale=rescale, dtype=dtype, sizes=bytes)
    if controls or (entrants.methods is None and rescale is None and dtype is None):
        plan.add_controls()
    drawn = sampler.sample(sample, queries, query_vectors)
    if len(drawn.queries) < FEWEST_SAMPLED:
        raise OptionError(
            f"A verdict needs at least {FEWEST_SAMPLED} queries, not {len(drawn.queries)}: give more."
        )
    if not drawn.queries.are_words:
        _check_new_vectors(plan, entrants, chosen)

    runner = StudyRunner(space, sampler, drawn, k, within, chosen)
    plan.run(runner.observe)
    for name, given in entrants.spaces.items():
        runner.observe(Trial([Setting(name, given.dims)], Sweep([given])))
    results = runner.results()

    return Study(
        name=space.name,
        files=Inputs(
            sum((one.model.files.paths for one in entrants.spaces.values()), space.model.files.paths)
        ),
        against=entrants.second_model,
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
        results=results,
        best=runner.best(),
        causes=runner.causes(_widths_to_explain(results, space.dims, every=controls)),
        query_words=runner.queries.labels(),
        query_ids=runner.queries.ids,
        agreement_by_word=overlap(*runner.before[..., :k]),
        hubness=runner.hubness,
    )


def _refuse_unused(entrants: Entrants, *, dims: object, metric: object, **for_all: object) -> None:
    """A space that is given is measured as it is, and every entrant gets the same treatment."""
    unused = for_all if entrants.methods else {"dims": dims, "metric": metric, **for_all}
    for option, value in unused.items():
        if entrants.spaces and value is not None:
            raise OptionError("has no effect on a space that is already made: leave it out.", option=option)


def _widths_to_explain(results: Sequence[StudyRow], width: int, *, every: bool) -> list[int]:
    """The last control is slow, so by default it takes one width: the most usual at which cosine has a lead."""
    controlled = [row.dims for row in results if row.control == SHORTENING]
    if every:
        return controlled
    won = [
        row
        for row in results
        if row.method == SVD.name and row.dims in controlled and row.neighbors_kept.winner == "angles"
    ]
    return [usual_width([row.dims for row in won], width)] if won else []


def _check_new_vectors(plan: Plan, entrants: Entrants, measures: Sequence[str]) -> None:
    """Refuse, before any long fit, what cannot be done for queries that are not rows."""
    for given in entrants.spaces.values():
        if given.origin is not entrants.original.origin:
            raise no_map_error(given)
    for method in plan.methods:
        if not method.has_map:
            raise OptionError(no_map_message(method))
    if "position" in measures:
        raise OptionError(
            "position is about rows of the file, which these queries are not.", option="measure"
        )
