"""What a fit keeps and loses beside svd, by exact search on a sample of the user's own words."""

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore._support.ranks import spearman
from embexplore._support.text import counted
from embexplore.reduction.method import Caveat, FitOptions
from embexplore.reduction.principal import Svd
from embexplore.search.hits import overlap
from embexplore.search.nearest import nearest
from embexplore.vectors.metrics import RIVALS, Metric
from embexplore.vectors.rows import Rows

_QUERIES = 1000
_FEWEST_QUERIES = 200
_PLACES = 100_000  # In all the caveat's lists together: longer lists need fewer queries.
_PAIRS = 10_000
_PAIR_BATCHES = 10
_WIDER = 10  # The caveat looks at lists this many times as long as those that were fitted.


def keeps_more(before: Rows, fitted: Rows, svd: Rows, options: FitOptions) -> bool:
    """Whether `fitted` keeps at least as many neighbours as `svd` for each k that it serves, and more for some."""
    queries = _sample(before, _QUERIES)
    truth, ours, theirs = (
        _lists(rows, queries, options.metrics, options.k) for rows in (before, fitted, svd)
    )
    gains = np.array([_kept(truth, ours, k) - _kept(truth, theirs, k) for k in range(1, options.k + 1)])
    return bool((gains >= 0).all() and gains.any())


def caveat_of(before: Rows, after: Rows, options: FitOptions) -> Caveat:
    wide_k = max(options.k, min(_WIDER * options.k, before.count // 2))
    measures = after.remembered("caveat", lambda: _measures(before, after, options, wide_k))
    (kept, correlation), (svd_kept, svd_correlation) = measures
    figures: dict[str, float] = {"fitted_k": options.k, "wide_k": wide_k}
    for index, metric in enumerate(RIVALS):
        figures[f"{metric.name}_wide_kept"] = float(kept[index])
        figures[f"{metric.name}_wide_kept_svd"] = float(svd_kept[index])
        figures[f"{metric.name}_pair_correlation"] = float(correlation[index])
        figures[f"{metric.name}_pair_correlation_svd"] = float(svd_correlation[index])

    if np.allclose(measures[0], measures[1], rtol=0, atol=1e-5):
        return Caveat(
            "Fitting did not keep more neighbours than svd here, so these are svd's vectors.", figures
        )
    lists = f"each word's {counted(options.k, 'nearest neighbour')}"
    if len(options.metrics) == 1:
        lists += f" by {options.metrics[0].title} {options.metrics[0].score_name}"
    return Caveat(
        f"These vectors were fitted to {lists}, so counting those flatters them. "
        f"Of the {wide_k:,} nearest they keep {kept[0]:.0%} by cosine and {kept[1]:.0%} by distance "
        f"(svd: {svd_kept[0]:.0%} and {svd_kept[1]:.0%}), and their correlations over random pairs are "
        f"{correlation[0]:.2f} and {correlation[1]:.2f} (svd: {svd_correlation[0]:.2f} and {svd_correlation[1]:.2f}).",
        figures,
    )


def _measures(before: Rows, after: Rows, options: FitOptions, wide_k: int) -> Float64:
    """(after and svd, neighbours kept and pair correlation, cosine and Euclidean)."""
    queries = _sample(before, int(np.clip(_PLACES // max(wide_k, 1), _FEWEST_QUERIES, _QUERIES)))
    if wide_k == 0 or len(queries) == 0:
        return np.ones((2, 2, len(RIVALS)))  # With one word, or only zeros, there is nothing to lose.
    rng = np.random.default_rng(0)
    first = rng.integers(before.count, size=_PAIRS)
    second = (first + rng.integers(1, before.count, size=_PAIRS)) % before.count
    truth, true_keys = _lists(before, queries, RIVALS, wide_k), _pair_keys(before, first, second)

    def measure(rows: Rows) -> Float64:
        correlations = list(map(spearman, true_keys, _pair_keys(rows, first, second)))
        return np.array([_kept(truth, _lists(rows, queries, RIVALS, wide_k), wide_k), correlations])

    return np.array([measure(after), measure(Svd().fit(before, options).rows)])


def _sample(rows: Rows, most: int) -> Ids:
    directed = np.flatnonzero(rows.lengths)
    return np.sort(np.random.default_rng(0).choice(directed, min(most, len(directed)), replace=False))


def _lists(rows: Rows, queries: Ids, metrics: tuple[Metric, ...], k: int) -> Ids:
    """(metrics, queries, k)."""
    return np.array([hits.ids for hits in nearest(rows, rows[queries], metrics, k, queries[:, None])])


def _kept(truth: Ids, found: Ids, k: int) -> Float64:
    """For each metric, the mean share of the first `k` that is in both."""
    shares: Float64 = overlap(truth[..., :k], found[..., :k]).mean(axis=1)
    return shares


def _pair_keys(rows: Rows, first: Ids, second: Ids) -> Float64:
    """(cosine and Euclidean, pairs). A zero vector counts as unrelated to any other."""
    batches = zip(np.array_split(first, _PAIR_BATCHES), np.array_split(second, _PAIR_BATCHES), strict=True)
    vectors = ((rows[a], rows[b]) for a, b in batches)
    return np.nan_to_num(np.hstack([[metric.keys(a, b) for metric in RIVALS] for a, b in vectors]))
