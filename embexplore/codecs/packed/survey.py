"""What a packed code of any size needs to know about the rows. It is found once, so that further sizes fit at once."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.vectors.metrics import directions_of, inverse_of, lengths_of
from embexplore.vectors.rows import Rows

_SAMPLED_ROWS = 2**15
_BINS_PER_DEVIATION = 32


class Histogram(NamedTuple):
    """The sizes of the sample's coordinates, as a list of the bins that are not empty."""

    axes: Ids
    sizes: Float64
    shares: Float64  # of the sample

    @classmethod
    def of(cls, coordinates: Floats, deviations: Float64) -> "Histogram":
        """From coordinates (axes, sample)."""
        parts = []
        for axis, (along, width) in enumerate(
            zip(coordinates, deviations / _BINS_PER_DEVIATION, strict=True)
        ):
            counts = np.bincount((np.abs(along) / np.float32(width)).astype(np.int64))
            (bins,) = np.nonzero(counts)
            parts.append((np.full(len(bins), axis), (bins + 0.5) * width, counts[bins] / len(along)))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Survey(NamedTuple):
    mean: Float32  # of the directions
    radii: Float64  # How far each word's direction lies from the mean.
    axes: NDArray[np.int8]  # The headings' principal axes (axes, dims), strongest first.
    principal_variances: Float64  # Along the axes before they were rounded,
    variances: Float64  # and after.
    histogram: Histogram


_surveys: WeakKeyDictionary[Rows, Survey] = WeakKeyDictionary()


def sampled_ids(rows: Rows, rng: np.random.Generator) -> Ids:
    ids = np.flatnonzero(rows.lengths)
    return np.sort(rng.choice(ids, min(len(ids), _SAMPLED_ROWS), replace=False))


def survey_of(rows: Rows, sampled: Ids) -> Survey:
    if rows not in _surveys:
        _surveys[rows] = _survey(rows, sampled)
    return _surveys[rows]


def inverse_of_axes(axes: NDArray[np.int8]) -> Float64:
    """(dims, axes): gives coordinates along the axes at unit length. Rounded, they are not quite orthogonal."""
    units = directions_of(axes.astype(np.float64))
    return np.asarray(np.linalg.solve(units @ units.T, units).T, np.float64)


def _survey(rows: Rows, sampled: Ids) -> Survey:
    sample = np.zeros((max(1, len(sampled)), rows.dims), np.float32)
    parts = spans(len(sampled), rows.block_size)

    def read_directions(part: slice) -> None:
        sample[part] = rows[sampled[part]] * inverse_of(rows.lengths[sampled[part]])[:, None]

    def turn_into_headings(part: slice) -> None:
        sample[part] -= mean
        sample[part] *= inverse_of(lengths_of(sample[part]))[:, None]

    list(in_parallel(read_directions, parts))
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    list(in_parallel(turn_into_headings, parts))
    principal_variances, principal_axes = _principal_axes(sample)
    axes = _as_int8(principal_axes)
    coordinates = inverse_of_axes(axes).T.astype(np.float32) @ sample.T  # (axes, sample)
    variances = _floored(np.array([np.square(along).mean(dtype=np.float64) for along in coordinates]))
    histogram = Histogram.of(coordinates, np.sqrt(variances))
    return Survey(mean, _radii(rows, mean), axes, principal_variances, variances, histogram)


def _radii(rows: Rows, mean: Float32) -> Float64:
    radii = rows.map_blocks(lambda block: lengths_of(directions_of(block) - mean), "Measuring")
    return np.concatenate(list(radii))[rows.lengths > 0]


def _principal_axes(sample: Floats) -> tuple[Float64, Floats]:
    """The variances, falling, and the axes (axes, dims)."""
    if len(sample) < sample.shape[1]:
        _, roots, axes = np.linalg.svd(sample.astype(np.float64), full_matrices=False)
        return _floored(roots**2 / len(sample)), axes
    sums, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    return _floored(sums[::-1] / len(sample)), axes.T[::-1]


def _floored(variances: Float64) -> Float64:
    """Below this they are float32's noise."""
    return np.maximum(variances, max(1e-8 * variances.max(), 1e-14))


def _as_int8(axes: Floats) -> NDArray[np.int8]:
    rounded: NDArray[np.int8] = np.rint(127 * axes / np.abs(axes).max(axis=1, keepdims=True)).astype(np.int8)
    return rounded
