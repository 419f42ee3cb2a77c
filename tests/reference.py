"""Small, slow, independent versions of what the package computes, and data that is hard for it."""

import numpy as np
import pytest
from hypothesis import strategies as st

import embexplore as ee

SHAPES = ["plain", "twins", "zeros", "ties", "far", "plane", "uneven", "huge", "tiny", "sorted"]


def datapath(name):
    """One of the real files that come with gensim."""
    return pytest.importorskip("gensim.test.utils").datapath(name)


def words(count):
    return [f"w{row}" for row in range(count)]


def space_of(matrix):
    return ee.Space(words(len(matrix)), matrix)


def hard_matrix(shape, count, dims, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.standard_normal((count, 2 if shape == "plane" else dims))
    if shape == "twins":
        matrix = matrix[rng.integers(max(1, count // 4), size=count)]
    elif shape == "zeros":
        matrix[rng.random(count) < 0.3] = 0
    elif shape == "ties":
        matrix = np.rint(matrix)
    elif shape == "far":
        matrix += 1e4
    elif shape == "uneven":
        matrix *= np.exp(3 * rng.standard_normal((count, 1)))
    elif shape in ("huge", "tiny"):
        matrix *= 1e36 if shape == "huge" else 1e-41
    elif shape == "sorted":
        matrix = matrix[np.argsort(matrix[:, 0])]
    return matrix.astype(np.float32)


hard_matrices = st.builds(
    hard_matrix, st.sampled_from(SHAPES), st.integers(2, 400), st.integers(1, 24), st.integers(0, 10**6)
)


def wordlike_matrix(count=600, dims=24, seed=0):
    """A falling spectrum, a mean away from the origin and uneven lengths, as real vectors have."""
    rng = np.random.default_rng(seed)
    matrix = rng.standard_normal((count, dims)) / np.sqrt(np.arange(1, dims + 1)) + 0.15
    rotation = np.linalg.qr(rng.standard_normal((dims, dims))).Q
    return (matrix @ rotation * rng.uniform(0.6, 1.6, (count, 1))).astype(np.float32)


def brute_force(matrix, point, metric, excluded=()):
    """Every answerable row, nearest first with ties in row order, and the scores."""
    rows, point = np.asarray(matrix, np.float64), np.asarray(point, np.float64)
    ids = np.setdiff1d(np.arange(len(rows)), list(excluded))
    if metric in ("cosine", "angular"):
        ids = ids[rows[ids].any(axis=1)]
    rows = rows[ids]
    if metric == "euclidean":
        scores = np.sqrt(((rows - point) ** 2).sum(axis=1))
        order = np.argsort(scores, kind="stable")
    else:
        scores = (rows * point).sum(axis=1)
        if metric != "dot":
            scores = scores / (np.sqrt((rows**2).sum(axis=1)) * np.sqrt((point**2).sum()))
        order = np.argsort(-scores, kind="stable")
        if metric == "angular":
            scores = np.arccos(np.clip(scores, -1, 1)) / np.pi
    return ids[order], scores[order]


def neighbor_lists(matrix, metric, k, queries=None):
    queries = range(len(matrix)) if queries is None else queries
    return [brute_force(matrix, matrix[row], metric, [row])[0][:k] for row in queries]


def kept_by_word(before, after, metric, k, within=None, queries=None):
    old, new = neighbor_lists(before, metric, k, queries), neighbor_lists(after, metric, within or k, queries)
    return np.array([len(set(a) & set(b)) / k for a, b in zip(old, new, strict=True)])
