"""Sets each word's length after a reduction: to 1, or to the length that it had before."""

from dataclasses import replace
from functools import partial

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.checks import one_of
from embexplore.reduction.method import Fit
from embexplore.reduction.projection import PointMap, ProjectedRows, with_lengths
from embexplore.vectors.rows import Rows

RESCALINGS = {"original": "lengths restored", "unit": "unit lengths"}  # with what a title calls each


def check_rescale(rescale: str | None) -> None:
    if rescale is not None:
        one_of("rescale", rescale, RESCALINGS)


def rescaled(fit: Fit, original: Rows, rescale: str) -> Fit:
    if isinstance(fit.rows, ProjectedRows):  # As a part of the projection, it keeps the quick search.
        projection = replace(fit.rows.projection, rescale=rescale)
        return Fit(ProjectedRows(original, projection, fit.rows.store), projection)
    point_map = fit.point_map and partial(_mapped_and_rescaled, fit.point_map, rescale)
    return Fit(_RescaledRows(fit.rows, original, rescale), point_map)


def _mapped_and_rescaled(point_map: PointMap, rescale: str, points: Floats) -> Float64:
    return with_lengths(point_map(points), points, rescale)


class _RescaledRows(Rows):
    def __init__(self, reduced: Rows, original: Rows, rescale: str) -> None:
        store = reduced.store.within(rescale)
        super().__init__(reduced.count, reduced.dims, store, source_dims=original.source_dims)
        self._reduced, self._original, self._rescale = reduced, original, rescale

    def __getitem__(self, which: slice | Ids) -> Float32:
        return with_lengths(self._reduced[which], self._original[which], self._rescale).astype(np.float32)
