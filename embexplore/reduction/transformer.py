"""Any scikit-learn transformer as a method."""

from functools import partial
from typing import Any

import numpy as np

from embexplore._support.arrays import Float64, Floats
from embexplore.errors import OptionError
from embexplore.reduction.method import Fit, FitOptions, Method
from embexplore.vectors.rows import MatrixRows, Rows
from embexplore.vectors.store import Store


class Transformer(Method):
    """Fits a copy on all rows. Unless `sets_width`, the transformer's own settings decide the width."""

    uses_seed = True
    is_slow = True

    def __init__(self, transformer: Any, *, sets_width: bool = True) -> None:
        if isinstance(transformer, type) or not hasattr(transformer, "fit_transform"):
            raise OptionError(
                f"is {transformer!r}: give a method's name, or a scikit-learn transformer such as PCA().",
                option="method",
            )
        self.name = type(transformer).__name__
        self.has_map = hasattr(transformer, "transform")  # t-SNE has none.
        self._transformer = transformer
        self._sets_width = sets_width

    def fit(self, rows: Rows, options: FitOptions) -> Fit:
        fitted = self._configured_copy(options)
        output = np.asarray(fitted.fit_transform(rows.matrix().astype(np.float64)), dtype=np.float64)
        if output.ndim != 2 or len(output) != rows.count or not np.isfinite(output).all():
            raise OptionError(
                f"{self.name} did not give a row of finite numbers for each word: check its settings."
            )
        if self._sets_width and output.shape[1] != options.dims:
            raise OptionError(
                f"{self.name} gave {output.shape[1]} dimensions, not {options.dims}: set its width, or omit dims."
            )
        matrix = output.astype(np.float32, order="C")
        matrix.flags.writeable = False
        return Fit(MatrixRows(matrix, Store()), partial(_transformed, fitted) if self.has_map else None)

    def _configured_copy(self, options: FitOptions) -> Any:
        from sklearn.base import clone

        copy = clone(self._transformer, safe=False)
        parameters = copy.get_params() if hasattr(copy, "get_params") else {}
        # A pipeline calls its steps' parameters "step__name". Its last width is the one that comes out.
        widths = [name for name in parameters if name.rpartition("__")[2] == "n_components"]
        if self._sets_width and widths:
            copy.set_params(**{widths[-1]: options.dims})
        for name, value in parameters.items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                copy.set_params(**{name: options.seed})
        return copy


def _transformed(fitted: Any, points: Floats) -> Float64:
    moved = fitted.transform(np.atleast_2d(points).astype(np.float64))
    return np.asarray(moved, np.float64).reshape(*points.shape[:-1], -1)
