import numpy as np
import pytest
from reference import SHAPES, brute_force, hard_matrix, kept_by_word, space_of, wordlike_matrix
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

import embexplore as ee
from embexplore.reduction import principal

MATRIX = wordlike_matrix(count=500, dims=40)
EXACT = MATRIX.astype(np.float64)
BOTH = pytest.mark.parametrize("method", ["whiten", "ppa"])


def assert_equal_up_to_sign(ours, theirs):
    signs = np.where((ours * theirs).sum(axis=0) < 0, -1, 1)
    np.testing.assert_allclose(ours * signs, theirs, atol=1e-5)


def without_top(matrix, count):
    centred = matrix - matrix.mean(axis=0)
    top = PCA(svd_solver="full").fit(centred).components_[:count]
    return centred - centred @ top.T @ top


def ppa_in_three_steps(matrix, dims, removed):
    return without_top(PCA(dims, svd_solver="full").fit_transform(without_top(matrix, removed)), removed)


@pytest.mark.parametrize("dims", [1, 6, 40])
def test_whiten_is_scikit_learns(dims):
    expected = PCA(dims, whiten=True, svd_solver="full").fit_transform(EXACT)
    assert_equal_up_to_sign(space_of(MATRIX).reduce(dims, "whiten").vectors, expected)


@pytest.mark.parametrize(
    ("dims", "removed"), [(1, 0), (2, 1), (7, 3), (13, 6), (14, 7), (20, 7), (36, 7), (40, 7)]
)
def test_ppa_is_the_three_steps_of_the_paper(dims, removed):
    ours = space_of(MATRIX).reduce(dims, "ppa").vectors
    assert_equal_up_to_sign(ours, ppa_in_three_steps(EXACT, dims, removed))
    assert ours.any(axis=1).all()


@pytest.mark.parametrize(("rank", "removed"), [(2, 0), (6, 2), (14, 4)])
def test_ppa_leaves_a_third_of_a_low_rank(rank, removed):
    matrix = (EXACT[:, :rank] @ EXACT[:rank]).astype(np.float32)
    expected = ppa_in_three_steps(matrix.astype(np.float64), 20, removed)
    assert_equal_up_to_sign(space_of(matrix).reduce(20, "ppa").vectors, expected)


@pytest.mark.parametrize("offset", [0, 100])
@pytest.mark.parametrize(("count", "rank"), [(300, 5), (9, 8), (20, 19)])
def test_whiten_does_not_blow_up_the_rounding_past_the_rank(count, rank, offset):
    rng = np.random.default_rng(0)
    matrix = (rng.standard_normal((count, rank)) @ rng.standard_normal((rank, 24)) + offset).astype("f4")
    ours = space_of(matrix).reduce(24, "whiten").vectors
    expected = PCA(rank, whiten=True, svd_solver="full").fit_transform(matrix.astype(np.float64))
    assert not ours[:, rank:].any()
    np.testing.assert_allclose(pdist(ours), pdist(expected), rtol=1e-4)


@pytest.mark.parametrize("factor", [1e-30, 1e30])
def test_whiten_ignores_the_scale_of_the_vectors(factor):
    scaled = space_of(MATRIX * np.float32(factor)).reduce(6, "whiten")
    np.testing.assert_allclose(scaled.vectors, space_of(MATRIX).reduce(6, "whiten").vectors, atol=1e-4)


def test_whiten_keeps_as_much_variance_and_length_as_pca():
    white, plain = (space_of(MATRIX).reduce(6, method).reduction for method in ("whiten", "pca"))
    assert (white.variance_kept, white.length_kept) == (plain.variance_kept, plain.length_kept)


def test_rescaling_keeps_the_whitened_directions():
    white = space_of(MATRIX).reduce(6, "whiten").vectors
    unit = space_of(MATRIX).reduce(6, "whiten", rescale="unit").vectors
    np.testing.assert_allclose(unit, white / np.linalg.norm(white, axis=1, keepdims=True), atol=1e-6)


@BOTH
@pytest.mark.parametrize("shape", SHAPES)
def test_search_is_exact(method, shape):
    space = space_of(hard_matrix(shape, 200, 20, seed=1))
    small = space.reduce(min(16, space.dims), method)
    for row in np.flatnonzero(small.vectors.any(axis=1))[:3]:
        for metric in ("cosine", "euclidean"):
            expected = brute_force(small.vectors, small.vectors[row], metric, [row])[1][:5]
            np.testing.assert_allclose(small.near(int(row), 5, metric=metric).scores, expected, atol=1e-9)


@BOTH
def test_a_study_of_several_widths_measures_each_one(method):
    space = space_of(MATRIX[:120])
    for row in ee.study(space, method=method, dims=[6, 20], sample="all").results:
        expected = kept_by_word(MATRIX[:120], space.reduce(row.dims, method).vectors, "cosine", 10)
        assert row.neighbors_kept.cosine == pytest.approx(expected.mean())


@BOTH
@pytest.mark.parametrize("rescale", [None, "original"])
def test_the_saved_projection_carries_new_vectors(method, rescale, tmp_path):
    small = space_of(MATRIX[:400]).reduce(16, method, rescale=rescale)
    small.save_projection(tmp_path / "map.npz")
    with np.load(tmp_path / "map.npz") as saved:
        carried = (EXACT - saved["mean"]) @ saved["axes"]
    if rescale:
        carried *= (np.linalg.norm(EXACT, axis=1) / np.linalg.norm(carried, axis=1))[:, None]
    np.testing.assert_allclose(carried[:400], small.vectors, atol=1e-5)
    np.testing.assert_allclose(carried[400:], small.project(MATRIX[400:]), atol=1e-9)


@BOTH
def test_a_cached_fit_is_not_made_again(method, tmp_path, monkeypatch):
    np.savez(tmp_path / "vectors.npz", words=space_of(MATRIX).words, vectors=MATRIX)
    first = ee.load(tmp_path / "vectors.npz").reduce(16, method).vectors
    monkeypatch.delattr(np.linalg, "eigh")
    np.testing.assert_array_equal(ee.load(tmp_path / "vectors.npz").reduce(16, method).vectors, first)


def test_one_covariance_serves_every_method(monkeypatch):
    space = space_of(MATRIX)
    space.reduce(16, "pca")
    monkeypatch.delattr(principal, "_scatter")
    assert [space.reduce(16, method).dims for method in ("whiten", "ppa")] == [16, 16]
