"""What every reduction method is asked, and what it answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32
from embexplore.reduction.nested_lengths import nested_lengths
from embexplore.reduction.projection import PointMap, ProjectedRows, Projection
from embexplore.vectors.metrics import RIVALS, Metric
from embexplore.vectors.rows import MatrixRows, Rows


@dataclass(frozen=True)
class FitOptions:
    """What the user asked of a fit. A method reads only those that it needs."""

    dims: int
    seed: int = 0
    k: int = 10  # How many neighbours matter to the user,
    metrics: tuple[Metric, ...] = RIVALS  # and under which metrics.


class Fit(NamedTuple):
    rows: Rows
    point_map: PointMap | None  # Carries vectors that are not rows. None unless the method `has_map`.


class Caveat(NamedTuple):
    """What must be said beside a reduction that was fitted to the very lists that are reported."""

    text: str  # Whole sentences: what it was not fitted for, and what it loses.
    figures: dict[str, float]  # The numbers in `text`, for JSON.


class Method(ABC):
    """A way to give every word a vector of fewer dimensions. The rest of the code acts on these attributes."""

    name: str
    widths_nest = False  # A narrow fit is the first columns of a wide one, so one pass can measure them all.
    uses_seed = False
    is_slow = False  # It is fitted only when the user names it, and once for each width.
    has_map = True
    moves_origin = False
    is_lossless_at_full_width = False  # It then keeps every angle and distance.
    fits_neighbors = False  # It reads `k` and `metrics`, and is no evidence on angles against distances.
    reshapes = False  # It changes the space on purpose, so the advice on size tries it only when it is named.

    @abstractmethod
    def fit(self, rows: Rows, options: FitOptions) -> Fit: ...

    def __repr__(self) -> str:
        return self.name

    def cache_key(self, options: FitOptions) -> str:
        """Names all that the result depends on, in letters, digits and dashes."""
        key = f"{self.name}-{options.dims}"
        return f"{key}-{options.seed}" if self.uses_seed else key

    def caveat(self, before: Rows, after: Rows, options: FitOptions) -> Caveat | None:
        """A method that `fits_neighbors` gives one."""
        return None

    def unscaled(self, before: Rows, after: Rows, options: FitOptions) -> Rows:
        """`after` without any stretching of its coordinates, which would hide how much of `before` is left."""
        return after

    def is_ready(self, rows: Rows, options: FitOptions) -> bool:
        """Whether `fit` would return with no long wait."""
        return not self.is_slow or rows.remembers(self.cache_key(options))


class LinearMethod(Method):
    """A method that fits a projection. Its rows are computed as they are read, and never copied whole."""

    @abstractmethod
    def projection(self, rows: Rows, options: FitOptions) -> Projection: ...

    def fit(self, rows: Rows, options: FitOptions) -> Fit:
        projection = self.projection(rows, options)
        measure_lengths = None
        if self.widths_nest and projection.axes is not None and projection.scale is None:
            fit_name = self.cache_key(replace(options, dims=rows.dims))
            measure_lengths = partial(nested_lengths, rows, fit_name, projection)
        store = rows.store.within(self.cache_key(options))
        return Fit(ProjectedRows(rows, projection, store, measure_lengths), projection)


class MatrixMethod(Method):
    """A method that fits the small vectors themselves. They are cached, and there is no map for others."""

    has_map = False

    @abstractmethod
    def matrix(self, rows: Rows, options: FitOptions) -> Float32:
        """(rows, options.dims)."""

    def fit(self, rows: Rows, options: FitOptions) -> Fit:
        key = self.cache_key(options)
        matrix = rows.remembered(key, lambda: np.ascontiguousarray(self.matrix(rows, options), np.float32))
        matrix.flags.writeable = False
        return Fit(MatrixRows(matrix, rows.store.within(key)), None)
