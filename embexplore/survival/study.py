"""Measures the claim that angles survive a reduction better than distances."""

from collections.abc import Iterable, Sequence
from typing import Any

from embexplore._support.checks import check_seed, one_of, whole_number
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.reduction import fit_options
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
    rescale: str | None = None,
    measures: Iterable[str] = (),
    seed: int = 0,
) -> Study:
    """Neighbours kept and pair correlation under cosine and Euclidean distance, with a verdict.

    By default: svd, pca and random over a ladder of widths, and two controls. `method` (one or a list, of names or
    scikit-learn transformers) runs just those, and `against` takes the reductions' place. A neighbour is kept if it
    stays among the `within` nearest (by default `k`). `measures` adds any of trustworthiness, continuity, rnx,
    stress, hubness and position, or "all".
    """
    k, seed = whole_number("k", k, 1), check_seed(seed)
    within = k if within is None else whole_number("within", within, k, why="at least k")
    asked = {
        one_of("measure", m, (*extras.MEASURES, "all"))
        for m in ([measures] if isinstance(measures, str) else measures)
    }
    chosen = tuple(name for name in extras.MEASURES if name in asked or "all" in asked)

    if against is not None and not (dims is None and method is None and rescale is None):
        raise OptionError(
            "takes the reductions' place: leave out dims, method and rescale.", option="against"
        )
    pairing = None if against is None else pair_up(space, against)
    space = pairing.before if pairing else space
    sampler = Sampler(space, seed, within)
    plan = Plan(space, method, dims, rescale, fit_options(space.rows, None, seed=seed, k=k))
    drawn = sampler.sample(sample, queries)
    if len(drawn.queries) < FEWEST_SAMPLED:
        raise OptionError(
            f"{counted(len(drawn.queries), 'query word')} cannot support a verdict: list at least {FEWEST_SAMPLED}."
        )
    runner = StudyRunner(space, sampler, drawn, k, within, chosen)
    if pairing is None:
        plan.run(runner.observe)
    else:
        after = pairing.after
        name = (", ".join(after.changes) or after.title) if pairing.is_reduction else "against"
        runner.observe(Trial([Setting(name, after.dims)], Sweep([after])))

    return Study(
        name=space.name,
        against=None if pairing is None or pairing.is_reduction else pairing.after.name,
        words=len(space),
        dims=space.dims,
        k=k,
        within=within,
        seed=seed,
        sampling=drawn.kind,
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
