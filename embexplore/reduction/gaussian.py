"""random: a Gaussian projection, scaled to keep the expected length."""

import numpy as np

from embexplore.reduction.method import FitOptions, LinearMethod
from embexplore.reduction.projection import Projection
from embexplore.vectors.rows import Rows


class RandomProjection(LinearMethod):
    name = "random"
    widths_nest = True
    uses_seed = True

    def projection(self, rows: Rows, options: FitOptions) -> Projection:
        # The legacy generator's stream is frozen, and gives scikit-learn's matrix for the same seed.
        axes = np.random.RandomState(options.seed).standard_normal((options.dims, rows.dims)).T
        return Projection(options.dims, axes, scale=options.dims**-0.5)
