"""Any scikit-learn transformer as a reduction."""

from functools import partial
from typing import Any

import numpy as np

from embexplore._support.arrays import Float64, Floats
from embexplore._support.checks import check_dims, check_seed
from embexplore.errors import OptionError
from embexplore.reduction.projection import PointMap, Projection, check_rescale
from embexplore.vectors.rows import MatrixRows, Rows
from embexplore.vectors.store import Store


def transform_rows(
    rows: Rows, transformer: Any, dims: int | None, *, seed: int, rescale: str | None
) -> tuple[Rows, Rows, PointMap | None]:
    """A fitted copy's rows with and without rescaling, and its map for new points, which t-SNE lacks."""
    check_rescale(rescale)
    fitted = _configured_copy(
        transformer, None if dims is None else check_dims(dims, rows.dims), check_seed(seed)
    )
    output = np.asarray(fitted.fit_transform(rows.matrix().astype(np.float64)), dtype=np.float64)

    title = type(transformer).__name__
    if output.ndim != 2 or len(output) != rows.count or not np.isfinite(output).all():
        raise OptionError(f"{title} did not give a row of finite numbers for each word: check its settings.")
    if dims is not None and output.shape[1] != dims:
        raise OptionError(
            f"{title} gave {output.shape[1]} dimensions, not {dims}: set its width, or omit dims."
        )

    rescaling = Projection(output.shape[1], rescale=rescale)
    after = _rows_of(rescaling.finish(output, rows.matrix()))
    carry = partial(_carry, fitted, rescaling) if hasattr(fitted, "transform") else None
    return after, _rows_of(output) if rescale else after, carry


def _rows_of(values: Float64) -> Rows:
    matrix = values.astype(np.float32, order="C")
    matrix.flags.writeable = False
    return MatrixRows(matrix, Store())


def _carry(fitted: Any, rescaling: Projection, points: Floats) -> Float64:
    moved = fitted.transform(np.atleast_2d(points).astype(np.float64))
    return rescaling.finish(np.asarray(moved, np.float64).reshape(*points.shape[:-1], -1), points)


def _configured_copy(transformer: Any, dims: int | None, seed: int) -> Any:
    if isinstance(transformer, type) or not hasattr(transformer, "fit_transform"):
        raise OptionError(
            f"is {transformer!r}: give a method's name, or a scikit-learn transformer such as PCA().",
            option="method",
        )
    from sklearn.base import clone

    copy = clone(transformer, safe=False)
    parameters = copy.get_params() if hasattr(copy, "get_params") else {}
    # A pipeline calls its steps' parameters "step__name". Its last width is the one that comes out.
    widths = [name for name in parameters if name.rpartition("__")[2] == "n_components"]
    if dims is not None and widths:
        copy.set_params(**{widths[-1]: dims})
    for name, value in parameters.items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            copy.set_params(**{name: seed})
    return copy
