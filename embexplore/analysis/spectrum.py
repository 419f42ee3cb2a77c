"""How the vectors' energy is spread over their principal axes."""

from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Float64
from embexplore.errors import OptionError
from embexplore.reduction.principal import principal_axes
from embexplore.spaces.base import BaseSpace

_ROUNDING = 1e-13  # Beside the largest eigenvalue, one this small is zero.


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Each axis's share, strongest first: of the squared lengths for svd, and of the variance for pca."""

    shares: dict[str, Float64]
    mean_share: float  # The part of the squared lengths that the mean vector accounts for.

    def dims_for(self, method: str, share: float) -> int:
        """The fewest dimensions that hold `share`."""
        return int(np.searchsorted(self.shares[method].cumsum(), share - _ROUNDING)) + 1


def spectrum_of(space: BaseSpace) -> Spectrum:
    about_origin, about_mean = (
        principal_axes(space.rows, centred=centred).energies for centred in (False, True)
    )
    if not about_mean.sum():
        raise OptionError(
            f"The vectors of {space.name} do not vary, so they have no spectrum: load more words."
        )
    shares = {"svd": _shares(about_origin, space.dims), "pca": _shares(about_mean, space.dims)}
    return Spectrum(shares, float(1 - about_mean.sum() / about_origin.sum()))


def _shares(energies: Float64, dims: int) -> Float64:
    values = np.pad(energies, (0, dims - len(energies)))
    values = np.where(values > _ROUNDING * values[0], values, 0.0)
    shares: Float64 = values / values.sum()
    return shares
