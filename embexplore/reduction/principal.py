"""svd and pca: projections on the axes along which the rows spread most, about the origin or the mean."""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Float64
from embexplore._support.parallel import spans
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.reduction.method import FitOptions, LinearMethod
from embexplore.reduction.projection import Projection
from embexplore.vectors.rows import Rows

# The fit holds a few square matrices, of 3 GB each at this size.
LARGEST_FIT = 20_000
_TALL_BLOCK_ROWS = 4096
_FLOAT32_STEP = float(np.finfo(np.float32).eps)


class Svd(LinearMethod):
    name = "svd"
    widths_nest = True
    is_lossless_at_full_width = True

    def projection(self, rows: Rows, options: FitOptions) -> Projection:
        axes = leading_axes(rows, options.dims, centred=self.moves_origin)
        return Projection(options.dims, axes.T, rows.mean if self.moves_origin else None)


class Pca(Svd):
    name = "pca"
    moves_origin = True
    is_lossless_at_full_width = False


def leading_axes(rows: Rows, count: int, *, centred: bool) -> Float64:
    """The `count` strongest axes (count, dims), from a fit that is made only once."""
    name = "pca-axes" if centred else "svd-axes"
    axes = rows.remembered(name, lambda: principal_axes(rows, centred=centred).axes)[:count]
    # Fewer rows than dimensions have fewer axes. Every row's further coordinates are zero.
    return _completed(axes, count) if len(axes) < count else axes


def principal_deviations(rows: Rows) -> Float64:
    """The standard deviation along each of PCA's axes (dims,). Past the data's rank it is exactly zero."""

    def deviations() -> Float64:
        variances = principal_axes(rows, centred=True).energies / max(1, rows.count - 1)
        # Rounding to float32 spreads the rows a little in every direction, in proportion to their lengths.
        rounding = _FLOAT32_STEP**2 * (variances.sum() + rows.mean @ rows.mean)
        real = variances[variances > rounding]
        return np.pad(np.sqrt(real), (0, rows.dims - len(real)))

    return rows.remembered("pca-deviations", deviations)


class PrincipalAxes(NamedTuple):
    axes: Float64  # (axes, dims), strongest first. Each axis's largest entry is positive.
    energies: Float64  # The sum of the rows' squared coordinates along each.


def principal_axes(rows: Rows, *, centred: bool) -> PrincipalAxes:
    """One axis for each dimension or, where there are far fewer rows than dimensions, for each row."""
    if min(rows.count, rows.dims) > LARGEST_FIT:
        raise OptionError(
            f"svd and pca fit at most {LARGEST_FIT:,} dimensions, not {rows.dims:,}: use random or truncate."
        )
    if 2 * rows.count <= rows.dims or rows.dims > LARGEST_FIT:
        matrix = rows.matrix() - rows.mean if centred else rows.matrix().astype(np.float64)
        _, singular_values, axes = np.linalg.svd(matrix, full_matrices=False)
        energies = singular_values**2
    else:
        # Summing about the mean keeps the precision of data that lies far from the origin.
        moments = rows.remembered("scatter", lambda: _scatter(rows))
        if not centred:
            moments = moments + rows.count * np.outer(rows.mean, rows.mean)
        eigenvalues, eigenvectors = np.linalg.eigh(moments)
        axes, energies = eigenvectors.T[::-1], eigenvalues[::-1]
    return PrincipalAxes(_signed(axes), energies)


def _signed(axes: Float64) -> Float64:
    largest = axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]
    return np.ascontiguousarray(axes * np.sign(largest)[:, None])


def _completed(axes: Float64, count: int) -> Float64:
    """`axes`, then further unit axes at right angles to all before them, so that full width is a rotation."""
    spare = np.eye(axes.shape[1], count - len(axes))
    return np.vstack([axes, _signed(np.linalg.qr(np.hstack([axes.T, spare])).Q[:, len(axes) :].T)])


def _scatter(rows: Rows) -> Float64:
    """XᵀX (dims, dims), with the mean first taken from X."""
    mean, total = rows.mean, np.zeros((rows.dims, rows.dims))

    def block_scatter(block: Float32) -> Float64:
        offsets = block - mean
        return offsets.T @ offsets

    if rows.dims <= rows.block_size:
        for part in rows.map_blocks(block_scatter, "Fitting"):
            total += part
        return total
    # A wide block's result outweighs the block. Take tall ones in turn, and let BLAS use the cores.
    with progress("Fitting", rows.count) as advance:
        for span in spans(rows.count, _TALL_BLOCK_ROWS):
            total += block_scatter(rows[span])
            advance(span.stop - span.start)
    return total
