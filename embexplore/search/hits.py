"""What a search finds, and the tolerance that every shortlist shares."""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Floats, Ids

NO_ROW = -1


class Hits(NamedTuple):
    """Row ids and their keys, nearest first along the last axis. Short lists end in NO_ROW and −∞."""

    ids: Ids
    keys: Float64

    def without(self, excluded: Ids, k: int) -> "Hits":
        """The first `k` hits of each query (queries, hits) that are not among its `excluded` (queries, any)."""
        dropped = (self.ids[:, :, None] == excluded[:, None, :]).any(axis=2)
        order = np.argsort(dropped, axis=1, kind="stable")[:, :k]
        ids, keys = np.where(dropped, NO_ROW, self.ids), np.where(dropped, -np.inf, self.keys)
        return Hits(np.take_along_axis(ids, order, 1), np.take_along_axis(keys, order, 1))


def slightly_below(keys: Floats) -> Floats:
    """Leaves room for the float64 rounding of a bound, where the cosine's margin does not cover it."""
    return keys - np.abs(keys) * 1e-10


def overlap(first: Ids, second: Ids) -> Float64:
    """The share of each list in `first` (…, k) that is also in its partner in `second` (…, any)."""
    merged = np.sort(np.concatenate([first, second], axis=-1), axis=-1)
    twice = (merged[..., 1:] == merged[..., :-1]) & (merged[..., 1:] != NO_ROW)
    share: Float64 = np.count_nonzero(twice, axis=-1) / first.shape[-1]
    return share
