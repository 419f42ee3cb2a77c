"""A finished reduction: how it was made, and how much of the original is left."""

from dataclasses import dataclass
from functools import cached_property

from embexplore.reduction.method import Caveat, FitOptions, Method
from embexplore.reduction.projection import PointMap
from embexplore.reduction.rescaling import RESCALINGS
from embexplore.vectors.rows import Rows


@dataclass(frozen=True, repr=False, eq=False)
class Reduction:
    method: Method
    options: FitOptions
    rescale: str | None
    before: Rows
    after: Rows
    unscaled: (
        Rows  # `after` without its rescaling or whitening, which would hide what the method itself kept.
    )
    point_map: PointMap | None

    @property
    def variance_kept(self) -> float:
        """Total variance about the mean, after over before."""
        return self.unscaled.variance / self.before.variance if self.before.variance else 1.0

    @property
    def length_kept(self) -> float:
        """A word's length after over its length before, averaged over the words that have one."""
        measurable = self.before.count - len(self.before.zero_ids)
        total = float((self.unscaled.lengths * self.before.inverse_lengths).sum())
        return total / measurable if measurable else 1.0

    @cached_property
    def caveat(self) -> Caveat | None:
        return self.method.caveat(self.before, self.unscaled, self.options)

    def __repr__(self) -> str:
        return f"{self.method.name}, {RESCALINGS[self.rescale]}" if self.rescale else self.method.name
