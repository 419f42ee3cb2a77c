"""learned: each word's small vector is fitted freely, to keep that word's own neighbours.

`fit` runs the whole. `neighbors` lists the true neighbours, `descent` lowers the ranking `loss`, `cells` is the
approximate search that both use, and `checks` judges the result by exact search. Every command imports this
module, so it imports them only when it needs them.
"""

from dataclasses import replace

from embexplore._support.arrays import Float32
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.reduction.method import Caveat, Fit, FitOptions, MatrixMethod
from embexplore.vectors.rows import Rows

VERSION = 3  # Raise it with any change to the result, so that cached fits are made again.
LEAST_K, LARGEST_K = 10, 200
MOST_WORDS = 1_000_000  # At the least k. Memory grows as words × k, so a larger k allows fewer.


class Learned(MatrixMethod):
    name = "learned"
    uses_seed = True
    is_slow = True
    fits_neighbors = True

    def cache_key(self, options: FitOptions) -> str:
        metrics = "-".join(metric.name for metric in options.metrics)
        return f"{self.name}-v{VERSION}-{options.dims}-{options.seed}-k{max(options.k, LEAST_K)}-{metrics}"

    def fit(self, rows: Rows, options: FitOptions) -> Fit:
        if self.is_ready(rows, options):
            return super().fit(rows, options)
        _check_size(rows.count, _as_fitted(rows, options).k)
        with progress("Learning", 1):
            fit = super().fit(rows, options)
            self.caveat(rows, fit.rows, options)  # Measured now, so that no later command waits for it.
        return fit

    def matrix(self, rows: Rows, options: FitOptions) -> Float32:
        from embexplore.reduction.learned.fit import learned_matrix

        return learned_matrix(rows, _as_fitted(rows, options))

    def caveat(self, before: Rows, after: Rows, options: FitOptions) -> Caveat:
        from embexplore.reduction.learned.checks import caveat_of

        return caveat_of(before, after, _as_fitted(before, options))


def _as_fitted(rows: Rows, options: FitOptions) -> FitOptions:
    """With the k that the fit is for: a small k shares one fit, and no word has more neighbours than there are."""
    return replace(options, k=min(max(options.k, LEAST_K), rows.count - 1))


def _check_size(words: int, k: int) -> None:
    if k > LARGEST_K:
        raise OptionError(
            f"learned fits at most {LARGEST_K} neighbours a word, not {k:,}: lower -k, or use svd."
        )
    most = MOST_WORDS * LEAST_K // max(k, LEAST_K)
    if words > most:
        raise OptionError(
            f"learned fits at most {most:,} words for {k} neighbours each, not {words:,}: "
            f"take the first ones with --limit {most}, or use svd."
        )
