"""Chooses a packed code's axes, and shares a word's bits among them."""

from __future__ import annotations  # Or naming np.random would import it on every lookup.

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore.codecs.packed import magnitudes
from embexplore.codecs.packed.tables import Tables
from embexplore.vectors.metrics import directions_of, inverse_of, lengths_of
from embexplore.vectors.rows import Rows

WIDEST_WINDOW = 10  # bits. 12 would take four times as long to encode, for 3% less error.

_SAMPLED_ROWS = 2**15
_LEAST_RATE = 0.25  # bits. An axis that deserves fewer is not worth its table.
_LEAD_BITS = 3  # The first axes have no earlier bits to draw on, so they each get one more.
# Queries vary most along the main axes, so an error there moves more cosines. It counts by variance to this power.
_QUERY_POWER = 0.5
_MAGNITUDE_STEP = 24  # in errors of one axis
_LEVEL_UNIT = 1024  # of a standard deviation
# By the window's bits, and then by an axis's own: the multiplier that gave the least error on Gaussian noise.
_MULTIPLIERS = {
    8: (0, 115, 67, 95, 81, 113, 95, 81, 1),
    9: (0, 231, 123, 67, 161, 17, 223, 191, 87, 1),
    10: (0, 491, 247, 389, 361, 199, 481, 277, 385, 373, 1),
}
# By its rate in bits: the spread of its levels, against that of its coordinates, that did.
_SPREAD_AT = {0: 1.1, 4: 1.2, 8: 1.4, 10: 1.7}


class Ceilings(NamedTuple):
    """The most that a fit may choose."""

    axes: int
    radius_bits: int
    length_bits: int

    @classmethod
    def at(cls, dims: int, bits: int) -> Ceilings:
        return cls(min(dims, 2 * bits), min(8, bits // 4), min(12, bits // 2))


def fit(rows: Rows, bits: int) -> Tables:
    rng, most = np.random.default_rng(0), Ceilings.at(rows.dims, bits)
    sample = _sampled_directions(rows, rng)
    mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
    sample -= mean
    sample *= inverse_of(lengths_of(sample))[:, None]  # From here on they are headings.
    variances, principal_axes = _principal_axes(sample)
    variances = variances[: most.axes]

    # The radius and the length get about the precision at which a bit does as much good as in an axis.
    error = np.average(variances * 4.0 ** -_rates(variances, bits), weights=variances)
    step = _MAGNITUDE_STEP * np.sqrt(error / len(variances))
    radii = magnitudes.fit(_radii(rows, mean), step, most.radius_bits)
    lengths = magnitudes.fit(rows.lengths, step * np.median(radii), most.length_bits)
    length_start = bits - magnitudes.bits_of(lengths)
    heading_bits = length_start - magnitudes.bits_of(radii)

    count = max(1, int(np.count_nonzero(_rates(variances, heading_bits) >= _LEAST_RATE)))
    axes = _as_int8(principal_axes[:count])
    coordinates = sample @ inverse_of_axes(axes).astype(np.float32)
    variances = _floored(np.square(coordinates).mean(axis=0, dtype=np.float64))
    lead = min(_LEAD_BITS, count, heading_bits)
    rates = _rates(variances, heading_bits - lead)
    rates[:lead] = np.minimum(rates[:lead] + 1, WIDEST_WINDOW)
    # The trellis shares bits among neighbouring axes, so whole widths can stand for fractions of a bit.
    widths = np.diff(np.floor(np.cumsum(rates) + 0.5), prepend=0).clip(0, WIDEST_WINDOW).astype(np.int64)

    window = _window_bits(widths)
    levels = _gaussian_levels(2**window)
    spreads = _spreads(coordinates, variances, rates, levels[-1] / _LEVEL_UNIT)
    return Tables(
        mean=mean,
        axes=axes,
        scales=_few_digits(spreads / _LEVEL_UNIT / np.linalg.norm(axes, axis=1), 16).astype(np.float32),
        ends=np.append(np.cumsum(widths), [length_start, bits]).astype(np.uint32),
        multipliers=_multipliers(widths, window, rng),
        offsets=rng.integers(len(levels), size=count, dtype=np.uint16),
        levels=levels,
        radii=radii,
        lengths=lengths,
        weights=((variances / variances.max()) ** (_QUERY_POWER / 2)).astype(np.float32),
    )


def inverse_of_axes(axes: NDArray[np.int8]) -> Float64:
    """(dims, axes): gives coordinates along the axes at unit length. Rounded, they are not quite orthogonal."""
    units = directions_of(axes.astype(np.float64))
    return np.asarray(np.linalg.solve(units @ units.T, units).T, np.float64)


def exact_product(left: Float64, right: Float64) -> Float64:
    """Of rows and columns about as long as 1. With no rounding in the sums, twins get the same result."""
    product: Float64 = np.rint(left * 2**24) @ np.rint(right * 2**24) / 2**48
    return product


def _sampled_directions(rows: Rows, rng: np.random.Generator) -> Floats:
    ids = np.flatnonzero(rows.lengths)
    if not len(ids):
        return np.zeros((1, rows.dims), np.float32)
    ids = np.sort(rng.choice(ids, min(len(ids), _SAMPLED_ROWS), replace=False))
    parts = np.array_split(ids, 1 + len(ids) // rows.block_size)
    return np.concatenate([directions_of(rows[part]).astype(np.float32) for part in parts])


def _radii(rows: Rows, mean: Float32) -> Float64:
    """How far each word's direction lies from the mean."""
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


def _rates(variances: Float64, bits: int) -> Float64:
    """Bits for each axis, in fractions, that leave the same weighted error on all that get any."""
    wants = (1 + _QUERY_POWER) * np.log2(variances) / 2
    low, high = wants.min() - WIDEST_WINDOW, wants.max()
    for _ in range(50):
        level = (low + high) / 2
        if np.clip(wants - level, 0, WIDEST_WINDOW).sum() > bits:
            low = level
        else:
            high = level
    rates: Float64 = np.clip(wants - high, 0, WIDEST_WINDOW)
    return rates


def _as_int8(axes: Floats) -> NDArray[np.int8]:
    rounded: NDArray[np.int8] = np.rint(127 * axes / np.abs(axes).max(axis=1, keepdims=True)).astype(np.int8)
    return rounded


def _window_bits(widths: Ids) -> int:
    """Each bit more doubles the time to encode, and helps only while a window spans few axes."""
    wanted = max(round(widths.mean()) + 7, widths.max() + 2)
    return int(np.clip(wanted, min(_MULTIPLIERS), WIDEST_WINDOW))


def _gaussian_levels(count: int) -> NDArray[np.int16]:
    from statistics import NormalDist  # Slow to import, and every lookup imports this module.

    quantile = NormalDist(0, _LEVEL_UNIT).inv_cdf
    return np.array([round(quantile((place + 0.5) / count)) for place in range(count)], np.int16)


def _spreads(coordinates: Floats, variances: Float64, rates: Float64, highest_level: float) -> Float64:
    """The standard deviation of each axis's levels: what suits a Gaussian, or more to reach a long tail."""
    usual = np.sqrt(variances * (1 - 4.0 ** -np.maximum(rates, _LEAST_RATE)))
    usual *= np.interp(rates, list(_SPREAD_AT), list(_SPREAD_AT.values()))
    sizes = np.abs(coordinates)
    rows, axes = np.nonzero(sizes > highest_level * usual)
    widenings = 2 ** np.arange(0, 4, 0.125)
    errors = []
    for widening in widenings:
        out_of_reach = np.maximum(sizes[rows, axes] - highest_level * widening * usual[axes], 0)
        clipping = np.bincount(axes, out_of_reach**2, len(usual)) / len(coordinates)
        errors.append(clipping + widening * variances * 4.0**-rates)
    spreads: Float64 = usual * widenings[np.argmin(errors, axis=0)]
    return spreads


def _few_digits(values: Float64, digits: int) -> Float64:
    """Positive whole multiples of one power of two, the largest with this many binary digits."""
    unit = 2.0 ** (np.ceil(np.log2(values.max())) - digits)
    rounded: Float64 = np.ceil(values / unit) * unit
    return rounded


def _multipliers(widths: Ids, window: int, rng: np.random.Generator) -> NDArray[np.uint16]:
    """An axis with no bits of its own shares a window with the one before, so it must scatter it differently."""
    odd = rng.integers(2**window, size=len(widths)) | 1
    return np.where(widths > 0, np.take(_MULTIPLIERS[window], widths), odd).astype(np.uint16)
