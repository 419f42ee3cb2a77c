"""Fits the reductions, in float64 and in blocks, on all the rows that were loaded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from embexplore._support.arrays import Float32, Float64
from embexplore._support.checks import check_dims, check_seed, one_of
from embexplore._support.parallel import spans
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.reduction.projection import PointMap, ProjectedRows, Projection, check_rescale
from embexplore.vectors.rows import Rows

METHODS = ("svd", "pca", "random", "truncate")
# The fit holds a few dims × dims matrices, of 3 GB each at this width.
WIDEST_FIT = 20_000


@dataclass(frozen=True, repr=False, eq=False)
class Reduction:
    """How a space was made from its parent, and how much of it is left."""

    method: str
    before: Rows
    after: Rows
    unscaled: Rows  # `after` without its rescaling, which would hide what the reduction itself kept.
    projection: Projection | None = None  # None for a scikit-learn transformer
    rescale: str | None = None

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

    def __repr__(self) -> str:
        return (
            self.method + {None: "", "original": ", lengths restored", "unit": ", unit lengths"}[self.rescale]
        )


def default_dims(width: int) -> int:
    return max(1, min(50, width // 2))


def reduce_rows(
    rows: Rows, dims: int | None, method: Any, *, seed: int, rescale: str | None
) -> tuple[Reduction, PointMap | None]:
    """The reduction, and its map for new points if it has one."""
    if not isinstance(method, str):
        from embexplore.reduction.transformer import transform_rows

        after, unscaled, carry = transform_rows(rows, method, dims, seed=seed, rescale=rescale)
        return Reduction(type(method).__name__, rows, after, unscaled, rescale=rescale), carry
    dims = default_dims(rows.dims) if dims is None else dims
    projected = projected_rows(rows, dims, method, seed=seed, rescale=rescale)
    unscaled = projected_rows(rows, dims, method, seed=seed) if rescale else projected
    return Reduction(method, rows, projected, unscaled, projected.projection, rescale), projected.projection


def projected_rows(
    rows: Rows, dims: int, method: str, *, seed: int = 0, rescale: str | None = None
) -> ProjectedRows:
    dims = check_dims(dims, rows.dims)
    seed = check_seed(seed)
    check_rescale(rescale)
    name = f"{method}-{dims}"
    if one_of("method", method, METHODS) == "truncate":
        projection = Projection(dims, rescale=rescale)
    elif method == "random":
        # The legacy generator's stream is frozen, and gives scikit-learn's matrix for the same seed.
        axes = np.random.RandomState(seed).standard_normal((dims, rows.dims)).T
        projection = Projection(dims, axes, scale=dims**-0.5, rescale=rescale)
        name += f"-{seed}"
    else:
        axes = rows.remembered(f"{method}-axes", lambda: _principal_axes(rows, centred=method == "pca"))
        projection = Projection(dims, axes[:dims].T, rows.mean if method == "pca" else None, rescale=rescale)
    return ProjectedRows(rows, projection, rows.store.within(name))


def prepared_rows(rows: Rows, *, center: bool, normalize: bool) -> ProjectedRows:
    """Centred, and then of unit length."""
    projection = Projection(
        rows.dims, mean=rows.mean if center else None, rescale="unit" if normalize else None
    )
    return ProjectedRows(rows, projection, rows.store.within("centred" if center else "uncentred"))


def second_moments(rows: Rows, *, centred: bool) -> Float64:
    """XᵀX (dims, dims), with the mean first taken from X if `centred`."""
    if rows.dims > WIDEST_FIT:
        raise OptionError(
            f"svd and pca fit at most {WIDEST_FIT:,} dimensions, not {rows.dims:,}: use random or truncate."
        )
    mean = rows.mean

    def block_scatter(block: Float32) -> Float64:
        offsets = block - mean
        return offsets.T @ offsets

    def scatter() -> Float64:
        total = np.zeros((rows.dims, rows.dims))
        if rows.dims <= rows.block_size:
            for part in rows.map_blocks(block_scatter, "Fitting"):
                total += part
            return total
        # A wide block's result outweighs the block. Take tall ones in turn, and let BLAS use the cores.
        with progress("Fitting", rows.count) as advance:
            for span in spans(rows.count, 4096):
                total += block_scatter(rows[span])
                advance(span.stop - span.start)
        return total

    # Summing about the mean keeps the precision of data that lies far from the origin.
    about_mean = rows.remembered("scatter", scatter)
    return about_mean if centred else about_mean + rows.count * np.outer(mean, mean)


def _principal_axes(rows: Rows, *, centred: bool) -> Float64:
    """One axis a row, strongest first. Each axis's largest entry is positive."""
    axes = np.linalg.eigh(second_moments(rows, centred=centred)).eigenvectors.T[::-1]
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return np.ascontiguousarray(axes * np.sign(largest)[:, None])
