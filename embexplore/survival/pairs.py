"""What survives of each metric over random pairs of words."""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Float64, Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore._support.ranks import spearman
from embexplore.survival.sweep import Sweep
from embexplore.vectors.metrics import COSINE, EUCLIDEAN, degrees_of, lengths_of

_VALUES_AT_ONCE = 2**15
_ROUNDING = 2e-7  # Values that tied before must not be told apart by float32 rounding after.


class PairValues(NamedTuple):
    """One batch of pairs in one space."""

    angles: Float64
    distances: Float64
    distances_from_lengths: Float64  # With each pair's own lengths, at another pair's angle.

    @classmethod
    def of(cls, first: Float32, second: Float32) -> "PairValues":
        # In parts, so that the float64 copies stay in the processor's cache.
        parts = spans(len(first), max(1, _VALUES_AT_ONCE // first.shape[1]))
        cosines, keys, *lengths = np.hstack([_measures(first[part], second[part]) for part in parts])
        shuffled = EUCLIDEAN.keys_at(np.roll(cosines, 1), *lengths).astype(np.float64)
        return cls(degrees_of(cosines), EUCLIDEAN.scores(keys), EUCLIDEAN.scores(shuffled))


def _measures(first: Float32, second: Float32) -> Float64:
    """(4, pair): the cosine, the Euclidean key and both lengths. A word reduced to zero counts as unrelated."""
    a, b = first.astype(np.float64), second.astype(np.float64)
    return np.array([np.nan_to_num(COSINE.keys(a, b)), EUCLIDEAN.keys(a, b), lengths_of(a), lengths_of(b)])


def pair_values(sweep: Sweep, pairs: Ids) -> list[list[PairValues]]:
    """For each space and each batch of `pairs` (2, batch, pair)."""

    def measure(batch: Ids) -> list[PairValues]:
        return list(map(PairValues.of, sweep.vectors(batch[0]), sweep.vectors(batch[1])))

    by_batch = in_parallel(measure, list(pairs.swapaxes(0, 1)))
    return [list(batches) for batches in zip(*by_batch, strict=True)]


def correlations(before: list[PairValues], after: list[PairValues]) -> Float64:
    """(3, batch): cosine's, Euclidean distance's, and what distance would get from lengths alone."""
    compared = [
        [(a.angles, b.angles), (a.distances, b.distances), (a.distances, b.distances_from_lengths)]
        for a, b in zip(before, after, strict=True)
    ]
    return np.array([[spearman(*pair, tolerance=_ROUNDING) for pair in batch] for batch in compared]).T


def stress(before: list[PairValues], after: list[PairValues]) -> Float64:
    """For angles and for distances: the relative error that is left after the best uniform scaling."""
    values = []
    for field in range(2):
        old, new = (np.concatenate([batch[field] for batch in side]) for side in (before, after))
        scale = old @ new / (new @ new) if new.any() else 0.0
        values.append(np.linalg.norm(old - scale * new) / np.linalg.norm(old) if old.any() else 0.0)
    return np.array(values)
