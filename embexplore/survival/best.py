"""The method that keeps most neighbours at a width, and how surely."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore.display.result import Record
from embexplore.survival.statistics import Interval, is_clear, mean_interval


class Kept(NamedTuple):
    """One fit's neighbours kept, under one metric."""

    places: Ids  # Which of the study's queries it was asked, in rising order.
    shares: Float64  # One for each of those.


@dataclass(frozen=True)
class Best:
    dims: int
    metric: str  # "cosine" or "euclidean"; or, across metrics, "cosine_to_euclidean" or its reverse.
    method: str
    kept: float
    runner_up: str | None  # None where no other method has this width.
    lead: Interval | None  # Over the runner-up, paired by query.

    @classmethod
    def of(cls, dims: int, metric: str, fits: Mapping[str, Sequence[Kept]], population: int | None) -> "Best":
        """`fits` has one entry for each of a method's seeds. Of equals, the earlier method is named."""
        means = {name: float(np.mean([fit.shares.mean() for fit in seeds])) for name, seeds in fits.items()}
        first, *others = sorted(means, key=lambda name: -means[name])
        if not others:
            return cls(dims, metric, first, means[first], None, None)
        lead = _lead(fits[first], fits[others[0]], population)
        return cls(dims, metric, first, means[first], others[0], lead)

    @property
    def is_clear(self) -> bool:
        return self.lead is not None and is_clear(self.lead)

    def to_dict(self) -> Record:
        return {
            "dims": self.dims,
            "metric": self.metric,
            "method": self.method,
            "neighbors_kept": self.kept,
            "runner_up": self.runner_up,
            "lead": None if self.lead is None else self.lead.to_dict(),
            "clear": self.is_clear,
        }


def _lead(first: Sequence[Kept], second: Sequence[Kept], population: int | None) -> Interval:
    if len(first) == len(second) == 1:
        return mean_interval(first[0].shares - second[0].shares, population)
    # A fit is random too, so each seed is one observation, on the queries that it was asked.
    seeds = max(first, second, key=len)
    return mean_interval(_mean_by_seed(first, seeds) - _mean_by_seed(second, seeds))


def _mean_by_seed(fits: Sequence[Kept], seeds: Sequence[Kept]) -> Float64:
    if len(fits) == len(seeds):
        return np.array([fit.shares.mean() for fit in fits])
    return np.array([fits[0].shares[seed.places].mean() for seed in seeds])
