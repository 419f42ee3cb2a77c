"""whiten: PCA, with each coordinate divided by its standard deviation."""

from dataclasses import replace

from embexplore.reduction.method import FitOptions, LinearMethod
from embexplore.reduction.principal import Pca, principal_deviations
from embexplore.reduction.projection import Projection
from embexplore.vectors.metrics import inverse_of
from embexplore.vectors.rows import Rows


class Whitening(LinearMethod):
    name = "whiten"
    widths_nest = True
    moves_origin = True
    reshapes = True

    def projection(self, rows: Rows, options: FitOptions) -> Projection:
        # An axis with no spread gets a scale of zero. Stretching it would make rounding count as much as data.
        scales = inverse_of(principal_deviations(rows)[: options.dims])
        return replace(Pca().projection(rows, options), scale=scales)

    def unscaled(self, before: Rows, after: Rows, options: FitOptions) -> Rows:
        return Pca().fit(before, options).rows
