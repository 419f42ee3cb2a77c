"""ppa: remove the mean and the top components, reduce by PCA, and remove the top components again.

From Raunak, Gupta and Metze, "Effective Dimensionality Reduction for Word Embeddings" (2019).
"""

import numpy as np

from embexplore.reduction.method import FitOptions, LinearMethod
from embexplore.reduction.principal import leading_axes, principal_deviations
from embexplore.reduction.projection import Projection
from embexplore.vectors.rows import Rows

TOP_COMPONENTS = 7  # As in the authors' code.


class Ppa(LinearMethod):
    """The three steps need only the original's principal axes, since removing some leaves the rest as they were.

    With 7 top components and a width of 50, the first removal takes axes 1 to 7, and PCA keeps 8 to 57. The second
    removal then sets the first 7 of those coordinates to zero, which leaves axes 15 to 57.
    """

    name = "ppa"
    moves_origin = True
    reshapes = True

    def projection(self, rows: Rows, options: FitOptions) -> Projection:
        # At a narrow width or a low rank, removing all 7 twice would leave little or nothing.
        rank = int(np.count_nonzero(principal_deviations(rows)))
        removed = min(TOP_COMPONENTS, options.dims // 2, rank // 3)
        principal = leading_axes(rows, min(options.dims + removed, rows.dims), centred=True)
        kept = principal[2 * removed :]
        axes = np.zeros((rows.dims, options.dims))
        axes[:, removed : removed + len(kept)] = kept.T
        return Projection(options.dims, axes, rows.mean)
