"""The four metrics. Each has a key that is higher for nearer rows, and a score that users see."""

from abc import ABC, abstractmethod

import numpy as np

from embexplore._support.arrays import Float64, Floats
from embexplore._support.checks import one_of


def dots_of(a: Floats, b: Floats) -> Float64:
    """Row-by-row dot products in float64. A row's result does not depend on the rows around it."""
    a, b = a.astype(np.float64, copy=False), b.astype(np.float64, copy=False)
    products: Float64 = np.einsum("...i,...i->...", a, b)
    return products


def lengths_of(vectors: Floats) -> Float64:
    exact = vectors.astype(np.float64, copy=False)
    return np.sqrt(dots_of(exact, exact))


def inverse_of(lengths: Float64) -> Float64:
    """1 / length, and 0 for a zero vector."""
    inverse: Float64 = np.divide(1.0, lengths, out=np.zeros(np.shape(lengths)), where=lengths > 0)
    return inverse


def directions_of(vectors: Floats) -> Float64:
    """Unit vectors. A zero vector stays zero."""
    return vectors * inverse_of(lengths_of(vectors))[..., None]


def degrees_of(cosines: Float64) -> Float64:
    return np.degrees(np.arccos(np.clip(cosines, -1.0, 1.0)))


def length_part(lengths: Float64, other_lengths: Float64) -> Float64:
    """(‖a‖ − ‖b‖)²: what the squared distance would be at an angle of zero."""
    return (lengths - other_lengths) ** 2


def _bar(needed: Float64, gain: Float64) -> Float64:
    """The least x with x · gain ≥ needed. Where both are zero, any x will do."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.fmax(needed / gain, -np.inf)


class Metric(ABC):
    name: str
    title: str
    score_name: str
    needs_direction = False

    @abstractmethod
    def keys(self, rows: Floats, points: Floats) -> Float64:
        """The deciding float64 key of each row against its point, or against one point."""

    @abstractmethod
    def keys_at(self, cosines: Floats, lengths: Float64, point_lengths: Float64) -> Floats:
        """The same key from a cosine and two lengths. It never falls as the cosine rises."""

    @abstractmethod
    def least_cosines(self, keys: Float64, short: Float64, long: Float64, point_lengths: Float64) -> Float64:
        """The inverse: below this cosine, no row with a length from `short` to `long` reaches the key."""

    def scores(self, keys: Float64) -> Float64:
        return keys

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        """There is one of each, and a copy must be that one."""
        return self.name.upper()


class _Cosine(Metric):
    name = title = "cosine"
    score_name = "similarity"
    needs_direction = True

    def keys(self, rows: Floats, points: Floats) -> Float64:
        """NaN for a zero vector, which has no angle."""
        rows, points = rows.astype(np.float64, copy=False), points.astype(np.float64, copy=False)
        with np.errstate(invalid="ignore"):
            return dots_of(rows, points) / (lengths_of(rows) * lengths_of(points))

    def keys_at(self, cosines: Floats, lengths: Float64, point_lengths: Float64) -> Floats:
        return cosines

    def least_cosines(self, keys: Float64, short: Float64, long: Float64, point_lengths: Float64) -> Float64:
        return keys

    def scores(self, keys: Float64) -> Float64:
        return np.clip(keys, -1.0, 1.0)


class _Angular(_Cosine):
    name = title = "angular"
    score_name = "distance"

    def scores(self, keys: Float64) -> Float64:
        return degrees_of(keys) / 180.0


class _Euclidean(Metric):
    name = "euclidean"
    title = "Euclidean"
    score_name = "distance"

    def keys(self, rows: Floats, points: Floats) -> Float64:
        # Subtract first: ‖a‖² − 2a·b + ‖b‖² cancels to nothing far from the origin.
        gaps = np.subtract(rows, points, dtype=np.float64)
        return -dots_of(gaps, gaps)

    def keys_at(self, cosines: Floats, lengths: Float64, point_lengths: Float64) -> Floats:
        # Minus the squared distance: its angle part, 2‖a‖‖b‖(1 − cos), and its length part.
        keys = (cosines - 1.0) * lengths
        keys *= 2.0 * point_lengths
        keys -= length_part(lengths, point_lengths)
        return keys

    def least_cosines(self, keys: Float64, short: Float64, long: Float64, point_lengths: Float64) -> Float64:
        # A ball about the point looks widest from the origin at the length of its tangent.
        tangents_squared = point_lengths**2 + keys
        lengths = np.maximum(np.sqrt(np.maximum(tangents_squared, 0.0)), short)
        np.minimum(lengths, long, out=lengths)
        needed = np.square(lengths)
        needed += tangents_squared
        lengths *= 2.0 * point_lengths
        return _bar(needed, lengths)

    def scores(self, keys: Float64) -> Float64:
        return np.sqrt(np.abs(keys))


class _Dot(Metric):
    name = title = "dot"
    score_name = "product"

    def keys(self, rows: Floats, points: Floats) -> Float64:
        return dots_of(rows, points)

    def keys_at(self, cosines: Floats, lengths: Float64, point_lengths: Float64) -> Floats:
        return cosines * lengths * point_lengths

    def least_cosines(self, keys: Float64, short: Float64, long: Float64, point_lengths: Float64) -> Float64:
        return _bar(keys, np.where(keys > 0, long, short) * point_lengths)


COSINE, EUCLIDEAN, ANGULAR, DOT = _Cosine(), _Euclidean(), _Angular(), _Dot()
METRICS: dict[str, Metric] = {metric.name: metric for metric in (COSINE, EUCLIDEAN, ANGULAR, DOT)}
RIVALS: tuple[Metric, Metric] = (COSINE, EUCLIDEAN)


def rivals_named(name: str | None) -> tuple[Metric, ...]:
    """Cosine or Euclidean distance or, without a name, both."""
    if name is None:
        return RIVALS
    return (METRICS[one_of("metric", name, [metric.name for metric in RIVALS])],)


def metric_named(name: str) -> Metric:
    return METRICS[one_of("metric", name, METRICS)]
