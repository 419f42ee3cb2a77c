"""Words worth looking at, each with how unusual it is."""

from collections.abc import Iterable

from embexplore._support.checks import one_of, whole_number
from embexplore.errors import OptionError
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.reduction import DEFAULT_METHOD, fit_options
from embexplore.spaces.base import BaseSpace
from embexplore.survival.examples.by_change import changed_examples
from embexplore.survival.examples.by_metric import HEADINGS, metric_examples
from embexplore.survival.examples.changes import CHANGED
from embexplore.survival.examples.example import Examples
from embexplore.survival.sampling import DEFAULT_SAMPLE, Sampler, SampleSize
from embexplore.vectors.metrics import COSINE, rivals_named

__all__ = ["CHANGED", "ORDERS", "Examples", "examples"]

ORDERS = (*HEADINGS, CHANGED)


def examples(
    space: BaseSpace,
    reduced: BaseSpace | Pairing | None = None,
    *,
    by: str = "disagreement",
    count: int = 10,
    k: int = 10,
    metric: str | None = None,
    sample: SampleSize | None = None,
    queries: Iterable[str] | None = None,
    seed: int = 0,
) -> Examples:
    """The `count` words that go furthest `by` disagreement, cosine-wins, euclidean-wins, typical or changed.

    "changed" ranks every word by how much its `k` nearest differ between the two spaces, under `metric` (by default
    cosine). The others measure a sample of 2,000 words. `sample` and `queries` choose other words to measure.
    """
    one_of("by", by, ORDERS)
    count, k = whole_number("count", count, 1), whole_number("k", k, 1)
    if metric is not None and by != CHANGED:
        raise OptionError(f"has no effect on {by}, which compares both metrics.", option="metric")
    (chosen_metric,) = [COSINE] if metric is None else rivals_named(metric)
    if reduced is None:
        reduced = space.reduced(DEFAULT_METHOD, fit_options(space.rows, None))
    pairing = pair_up(space, reduced)
    if sample is None:
        sample = "all" if by == CHANGED else DEFAULT_SAMPLE
    drawn = Sampler(pairing.before, seed, k).sample(sample, queries)
    if by == CHANGED:
        return changed_examples(pairing, drawn, chosen_metric, count, k)
    return metric_examples(pairing, drawn, by, count, k)
