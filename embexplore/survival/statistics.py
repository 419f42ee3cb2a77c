"""Intervals, and the rule that names a winner."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64

SMALLEST_WIN = 0.005
DESTROYED_BELOW = 0.05


class Interval(NamedTuple):
    mean: float
    margin: float

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin

    def to_dict(self) -> dict[str, float]:
        return {"mean": self.mean, "low": self.low, "high": self.high}


def is_clear(gap: Interval, doubt: float = 0.0) -> bool:
    """Whether a difference is surely not zero, is large enough to matter, and exceeds `doubt`."""
    return abs(gap.mean) > max(gap.margin, doubt) and round(abs(gap.mean), 12) >= SMALLEST_WIN


@cache
def t_factor(freedom: int) -> float:
    """Student's t for a 95% interval. Importing SciPy for it would take a sixth of a small study's time.

    With t = √ν tan θ, the density is proportional to cos θ to the power ν − 1.
    """
    edges = np.linspace(0, min(np.pi / 2, 10 / np.sqrt(freedom)), 40_001)
    mass = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * mass[-1], mass, edges[1:])))


def mean_interval(values: Float64, population: int | None = None) -> Interval:
    """The 95% t interval. Give `population` where the values were drawn from it without replacement."""
    count = len(values)
    correction = 1.0 if population is None else max(0.0, 1.0 - count / population)
    error = np.sqrt(values.var(ddof=1) / count * correction)
    return Interval(float(values.mean()), float(t_factor(count - 1) * error))


@dataclass(frozen=True)
class Contest:
    """One measure under both metrics. `low` to `high` is the 95% interval of cosine minus Euclidean."""

    cosine: float
    euclidean: float
    difference: float
    low: float
    high: float
    winner: str | None  # "angles", "distances" or "neither". None where it is no evidence.
    cosine_margin: float  # Half the width of each metric's own 95% interval.
    euclidean_margin: float
    destroyed: bool = False

    @property
    def gap(self) -> Interval:
        return Interval(self.difference, (self.high - self.low) / 2)

    @classmethod
    def of(
        cls,
        values: Float64,
        *,
        population: int | None = None,
        destroyed_below: float = -np.inf,
        doubt: float = 0.0,
        is_evidence: bool = True,
    ) -> "Contest":
        """From paired observations (2, count): cosine's, then Euclidean's.

        A lead must also exceed `doubt`. A reduction that was fitted to both metrics is no evidence for either.
        """
        cosine, euclidean, gap = (mean_interval(row, population) for row in (*values, values[0] - values[1]))
        destroyed = max(cosine.mean, euclidean.mean) < destroyed_below
        winner = "neither" if is_evidence else None
        if is_evidence and is_clear(gap, doubt) and not destroyed:
            winner = "angles" if gap.mean > 0 else "distances"
        return cls(
            cosine.mean,
            euclidean.mean,
            gap.mean,
            gap.low,
            gap.high,
            winner,
            cosine.margin,
            euclidean.margin,
            destroyed,
        )
