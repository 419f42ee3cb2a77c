"""Finds the bits for rows, from a packed code's tables. Decoding never needs this module, or numba."""

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Float64
from embexplore.codecs.packed import magnitudes
from embexplore.codecs.packed.survey import inverse_of_axes
from embexplore.codecs.packed.tables import Tables
from embexplore.codecs.packed.trellis import best_windows
from embexplore.vectors.metrics import directions_of, inverse_of, lengths_of

# Rows and axes are about as long as 1. As whole multiples of 2⁻²⁴ their products are summed with no rounding,
# so twins get the same coordinates wherever they stand in a block.
_STEPS_IN_ONE = 2**24


class Encoder:
    def __init__(self, fit: Tables) -> None:
        self._fit = fit
        self._to_coordinates = np.rint(inverse_of_axes(fit.axes) * _STEPS_IN_ONE)
        # (axes, windows): each coordinate that a window can stand for, in units of equal harm.
        every_window = np.arange(len(fit.levels), dtype=np.uint16)[:, None]
        values = fit.levels_at(every_window) * (lengths_of(fit.basis()) * fit.weights)
        self._values = np.ascontiguousarray(values.T, np.float32)

    def bits(self, block: Float32) -> NDArray[np.uint8]:
        fit = self._fit
        steps = directions_of(block) - fit.mean
        radii = lengths_of(steps)
        steps *= (inverse_of(radii) * _STEPS_IN_ONE)[:, None]
        targets: Float64 = np.rint(steps, out=steps) @ self._to_coordinates
        targets *= fit.weights.astype(np.float64) / _STEPS_IN_ONE**2
        widths = np.diff(fit.ends, prepend=0).astype(np.int64)
        fields = np.column_stack(
            [
                best_windows(targets, self._values, widths[:-2]),
                magnitudes.nearest(fit.radii, radii),
                magnitudes.nearest(fit.lengths, lengths_of(block)),
            ]
        )
        # Each field gives the stream its lowest bits, as many as its width.
        field_of_bit = np.repeat(np.arange(len(widths)), widths)
        place_of_bit = fit.ends[field_of_bit] - 1 - np.arange(len(field_of_bit))
        bits = fields.take(field_of_bit, axis=1)
        bits >>= np.minimum(place_of_bit, 16).astype(np.uint16)
        return np.packbits(bits.astype(np.uint8) & 1, axis=1)
