"""A fitted map from one space to another, and the rows that it gives without making a copy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import spans
from embexplore.vectors.metrics import directions_of, inverse_of, lengths_of
from embexplore.vectors.rows import Estimate, Rows, checked_lengths, cosine_margin
from embexplore.vectors.store import Store

PointMap = Callable[[Floats], Float64]
_NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class Projection:
    """x ↦ (x − mean) · axes · scale, in float64. Then `rescale` may set its length."""

    dims: int
    axes: Float64 | None = None  # (source dims, dims). None keeps the first coordinates.
    mean: Float64 | None = None
    scale: float | Float64 | None = None  # One factor for all coordinates, or one for each.
    rescale: str | None = None

    def __call__(self, points: Floats) -> Float64:
        return self.finish(self.coordinates(points), points)

    def coordinates(self, points: Floats) -> Float64:
        """The costly step. Narrower projections of the same fit can `finish` from the same result."""
        if self.axes is None:
            return self._centred(points)
        if points.ndim == 1:
            return self.coordinates(points[None]).ravel()
        # In parts, so that the float64 copy stays in the processor's cache.
        coordinates = np.empty((len(points), self.dims))
        for part in spans(len(points), 512):
            centred = self._centred(points[part])
            _clear_noise(np.matmul(centred, self.axes, out=coordinates[part]), lengths_of(centred))
        return coordinates

    def _centred(self, points: Floats) -> Float64:
        return points.astype(np.float64) if self.mean is None else points - self.mean

    def finish(self, coordinates: Float64, points: Floats) -> Float64:
        reduced = self._scaled(coordinates[..., : self.dims])
        return reduced if self.rescale is None else with_lengths(reduced, points, self.rescale)

    def _scaled(self, coordinates: Float64) -> Float64:
        return coordinates if self.scale is None else coordinates * self.scale

    def as_matrix(self, source_dims: int) -> Float64:
        """(source dims, dims), with the scale folded in."""
        return self._scaled(np.eye(source_dims, self.dims) if self.axes is None else self.axes)

    def pull_back(self, directions: Float64, source_dims: int) -> Float64:
        """For each q, the vector b in the source space with projected(x) · q = (x − mean) · b."""
        if self.axes is None:
            return np.pad(directions, ((0, 0), (0, source_dims - self.dims)))
        return self._scaled(directions) @ self.axes.T


def with_lengths(reduced: Floats, points: Floats, rescale: str) -> Float64:
    """`reduced` at length 1, or at the lengths of the `points` that they came from."""
    directions = directions_of(reduced)
    return directions if rescale == "unit" else directions * lengths_of(points)[..., None]


def _clear_noise(coordinates: Float64, lengths: Float64) -> None:
    """Past the data's rank there is only rounding, which differs from block to block and would part twins."""
    sizes, limits = np.abs(coordinates), lengths[:, None] * _NOISE
    if sizes.min() < limits.max():
        coordinates[sizes < limits] = 0.0


class ProjectedRows(Rows):
    """`measure_lengths` gives every row's length, where a method knows a quicker way than to project them all."""

    def __init__(
        self,
        parent: Rows,
        projection: Projection,
        store: Store,
        measure_lengths: Callable[[], Float64] | None = None,
    ) -> None:
        own_store = store.within(projection.rescale) if projection.rescale else store
        super().__init__(parent.count, projection.dims, own_store, source_dims=parent.source_dims)
        self.parent = parent
        self.projection = projection
        self._measure_lengths = measure_lengths

    def __getitem__(self, which: slice | Ids) -> Float32:
        return self.projection(self.parent[which]).astype(np.float32)

    @cached_property
    def mean(self) -> Float64:
        return super().mean if self.projection.rescale else self.projection(self.parent.mean)

    @cached_property
    def lengths(self) -> Float64:
        return self._measures[0]  # type: ignore[no-any-return]

    @cached_property
    def _measures(self) -> Float64:
        """(2, rows): each row's length, and the inverse of the length that it had before any rescaling."""

        def measure(block: Float32) -> Float64:
            coordinates = self.projection.coordinates(block)
            lengths = checked_lengths(
                lengths_of(self.projection.finish(coordinates, block).astype(np.float32))
            )
            if self.projection.rescale is None:
                return np.array([lengths, inverse_of(lengths)])
            unscaled = lengths_of(replace(self.projection, rescale=None).finish(coordinates, block))
            return np.array([lengths, inverse_of(unscaled) * (lengths > 0)])

        def measure_all() -> Float64:
            if self._measure_lengths is None:
                return np.hstack(list(self.parent.map_blocks(measure, "Reducing")))
            lengths = self._measure_lengths()
            return np.array([lengths, inverse_of(lengths)])

        return self.store.array("measures", measure_all)

    def estimate_cosines(self, directions: Float64) -> Iterator[Estimate]:
        """Reads only the parent's rows: a reduced dot product is an original one with a pulled-back query."""
        if not self.suits_float32:
            yield from super().estimate_cosines(directions)
            return
        rounding, inverse_lengths = cosine_margin(0, np.float32), self._measures[1]
        pulled = self.projection.pull_back(directions, self.parent.dims)
        for back, before in zip(pulled, self.parent.estimate_cosines(directions_of(pulled)), strict=True):
            gain = self.parent.lengths * inverse_lengths
            gain *= lengths_of(back)
            cosines = before.cosines * gain
            margin = np.multiply(before.margin + rounding, gain, out=gain)
            margin += rounding
            if (mean := self.projection.mean) is not None:
                shift = inverse_lengths * (mean @ back)
                cosines -= shift
                margin += np.multiply(
                    inverse_lengths, rounding * lengths_of(mean) * lengths_of(back), out=shift
                )
            yield Estimate(cosines, margin)
