"""truncate: the first coordinates, as they are."""

from embexplore.reduction.method import FitOptions, LinearMethod
from embexplore.reduction.projection import Projection
from embexplore.vectors.rows import Rows


class Truncation(LinearMethod):
    name = "truncate"
    widths_nest = True
    is_lossless_at_full_width = True

    def projection(self, rows: Rows, options: FitOptions) -> Projection:
        return Projection(options.dims)
