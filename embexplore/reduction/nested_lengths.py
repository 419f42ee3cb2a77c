"""The rows' lengths at a new width of a fit whose widths nest, without projecting on every axis again.

A search needs every row's length. The squared lengths are kept at a few widths along the way, so a new width only
adds the axes since the last of those. That is what lets the explorer's slider follow the hand.
"""

import math
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from embexplore._support.arrays import Float32, Float64
from embexplore._support.parallel import spans
from embexplore.reduction.projection import Projection
from embexplore.vectors.metrics import dots_of
from embexplore.vectors.rows import Rows, checked_lengths

_MOST_KEPT, _SMALLEST_STEP = 16, 16

# For each fit: the squared lengths at a width of one step, of two steps, and so on, as far as they are known.
_kept: WeakKeyDictionary[Rows, dict[str, list[Float64]]] = WeakKeyDictionary()


def nested_lengths(rows: Rows, fit_name: str, projection: Projection) -> Float64:
    """`projection` has axes, and no scale. The sums are made in the same order whatever was kept."""
    assert projection.axes is not None
    step = max(_SMALLEST_STEP, math.ceil(rows.dims / _MOST_KEPT))
    fits = _kept.setdefault(rows, {})
    totals = fits.get(fit_name, [])[: projection.dims // step]
    start = len(totals) * step
    if start < projection.dims:
        rest = replace(projection, dims=projection.dims - start, axes=projection.axes[:, start:].copy())
        totals += _running_totals(rows, rest, step, totals[-1] if totals else np.zeros(rows.count))
    if projection.dims // step > len(fits.get(fit_name, [])):
        fits[fit_name] = totals[: projection.dims // step]
    return checked_lengths(np.sqrt(totals[-1]))


def _running_totals(rows: Rows, projection: Projection, step: int, before: Float64) -> list[Float64]:
    steps = spans(projection.dims, step)

    def squares(block: Float32) -> list[Float64]:
        reduced = projection(block).astype(np.float32).astype(np.float64)  # As a search reads them.
        return [dots_of(reduced[:, part], reduced[:, part]) for part in steps]

    totals = [np.empty(rows.count) for _ in steps]
    for span, parts in zip(
        spans(rows.count, rows.block_size), rows.map_blocks(squares, "Reducing"), strict=True
    ):
        total = before[span]
        for own, part in zip(totals, parts, strict=True):
            own[span] = total = total + part
    return totals
