"""Chooses a packed code's axes, and shares a word's bits among them."""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float64, Ids
from embexplore.codecs.packed import magnitudes
from embexplore.codecs.packed.survey import Histogram, sampled_ids, survey_of
from embexplore.codecs.packed.tables import WIDEST_WINDOW, Ceilings, Tables
from embexplore.vectors.rows import Rows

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


def fit(rows: Rows, bits: int) -> Tables:
    rng, most = np.random.default_rng(0), Ceilings.at(rows.dims, bits)
    survey = survey_of(rows, sampled_ids(rows, rng))
    variances = survey.principal_variances[: most.axes]

    # The radius and the length get about the precision at which a bit does as much good as in an axis.
    error = np.average(variances * 4.0 ** -_rates(variances, bits), weights=variances)
    step = _MAGNITUDE_STEP * np.sqrt(error / len(variances))
    radii = magnitudes.fit(survey.radii, step, most.radius_bits)
    lengths = magnitudes.fit(rows.lengths, step * np.median(radii), most.length_bits)
    length_start = bits - magnitudes.bits_of(lengths)
    heading_bits = length_start - magnitudes.bits_of(radii)

    count = max(1, int(np.count_nonzero(_rates(variances, heading_bits) >= _LEAST_RATE)))
    axes, variances = survey.axes[:count], survey.variances[:count]
    lead = min(_LEAD_BITS, count, heading_bits)
    rates = _rates(variances, heading_bits - lead)
    rates[:lead] = np.minimum(rates[:lead] + 1, WIDEST_WINDOW)
    # The trellis shares bits among neighbouring axes, so whole widths can stand for fractions of a bit.
    widths = np.diff(np.floor(np.cumsum(rates) + 0.5), prepend=0).clip(0, WIDEST_WINDOW).astype(np.int64)

    window = _window_bits(widths)
    levels = _gaussian_levels(2**window)
    spreads = _spreads(survey.histogram, variances, rates, levels[-1] / _LEVEL_UNIT)
    return Tables(
        mean=survey.mean,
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


def _window_bits(widths: Ids) -> int:
    """Each bit more doubles the time to encode, and helps only while a window spans few axes."""
    wanted = max(round(widths.mean()) + 7, widths.max() + 2)
    return int(np.clip(wanted, min(_MULTIPLIERS), WIDEST_WINDOW))


def _gaussian_levels(count: int) -> NDArray[np.int16]:
    quantile = NormalDist(0, _LEVEL_UNIT).inv_cdf
    return np.array([round(quantile((place + 0.5) / count)) for place in range(count)], np.int16)


def _spreads(histogram: Histogram, variances: Float64, rates: Float64, highest_level: float) -> Float64:
    """The standard deviation of each axis's levels: what suits a Gaussian, or more to reach a long tail."""
    usual = np.sqrt(variances * (1 - 4.0 ** -np.maximum(rates, _LEAST_RATE)))
    usual *= np.interp(rates, list(_SPREAD_AT), list(_SPREAD_AT.values()))
    used = histogram.axes < len(usual)
    axes, sizes, shares = histogram.axes[used], histogram.sizes[used], histogram.shares[used]
    widenings = 2 ** np.arange(0, 4, 0.125)
    errors = []
    for widening in widenings:
        out_of_reach = np.maximum(sizes - highest_level * widening * usual[axes], 0)
        clipping = np.bincount(axes, shares * out_of_reach**2, len(usual))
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
