"""How the vectors' energy is spread over their principal axes."""

from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Float64
from embexplore.errors import OptionError
from embexplore.reduction import second_moments
from embexplore.space import Space

_ROUNDING = 1e-13  # Beside the largest eigenvalue, one this small is zero.


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Each axis's share, strongest first: of the squared lengths for svd, and of the variance for pca."""

    shares: dict[str, Float64]
    mean_share: float  # The part of the squared lengths that the mean vector accounts for.

    def dims_for(self, method: str, share: float) -> int:
        """The fewest dimensions that hold `share`."""
        return int(np.searchsorted(self.shares[method].cumsum(), share - _ROUNDING)) + 1


def spectrum_of(space: Space) -> Spectrum:
    about_origin, about_mean = (second_moments(space.rows, centred=centred) for centred in (False, True))
    if not np.trace(about_mean):
        raise OptionError(
            f"The vectors of {space.name} do not vary, so they have no spectrum: load more words."
        )
    shares = {"svd": _shares(about_origin), "pca": _shares(about_mean)}
    return Spectrum(shares, float(1 - np.trace(about_mean) / np.trace(about_origin)))


def _shares(moments: Float64) -> Float64:
    values = np.linalg.eigvalsh(moments)[::-1]
    values = np.where(values > _ROUNDING * values[0], values, 0.0)
    shares: Float64 = values / values.sum()
    return shares
