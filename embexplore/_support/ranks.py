"""Rank correlation, without SciPy's import time."""

import numpy as np

from embexplore._support.arrays import Float64


def average_ranks(values: Float64, tolerance: float) -> Float64:
    """Ranks from 1. Values within a relative `tolerance` of the next count as equal, and share the mean of theirs."""
    order = np.argsort(values)
    ordered = values[order]
    groups = np.append(0, np.cumsum(np.diff(ordered) > tolerance * np.abs(ordered[1:])))
    sizes, ranks = np.bincount(groups), np.empty(len(values))
    ranks[order] = (sizes.cumsum() - (sizes - 1) / 2)[groups]
    return ranks


def spearman(a: Float64, b: Float64, *, tolerance: float = 0.0) -> float:
    """0 where either side is constant, since it then orders nothing."""
    first, second = (average_ranks(values, tolerance) - (len(values) + 1) / 2 for values in (a, b))
    scale = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / scale) if scale else 0.0
