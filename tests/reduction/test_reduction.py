import tracemalloc

import numpy as np
import pytest
from reference import brute_force, space_of, wordlike_matrix
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.manifold import TSNE
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection

import embexplore as ee

MATRIX = wordlike_matrix(count=30_000)  # More than one block.
EXACT = MATRIX.astype(np.float64)


@pytest.fixture(scope="module")
def space():
    return space_of(MATRIX)


def assert_equal_up_to_sign(ours, theirs):
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=2e-6)


@pytest.mark.parametrize(
    ("method", "peer"),
    [("pca", PCA(6, svd_solver="full")), ("svd", TruncatedSVD(6, algorithm="arpack", random_state=0))],
)
def test_fits_agree_with_scikit_learn(space, method, peer):
    small, expected = space.reduce(6, method), peer.fit_transform(EXACT)
    assert_equal_up_to_sign(small.vectors, expected)
    assert small.reduction.variance_kept == pytest.approx(peer.explained_variance_ratio_.sum())
    shares = np.linalg.norm(expected, axis=1) / np.linalg.norm(EXACT, axis=1)
    assert small.reduction.length_kept == pytest.approx(shares.mean())


def test_pca_keeps_its_precision_far_from_the_origin():
    matrix = (wordlike_matrix() + 1e5).astype(np.float32)
    expected = PCA(4, svd_solver="full").fit_transform(matrix.astype(np.float64))
    assert_equal_up_to_sign(space_of(matrix).reduce(4, "pca").vectors, expected)


def test_wide_vectors_fit_too():
    matrix = wordlike_matrix(count=80, dims=800)
    expected = PCA(3, svd_solver="full").fit_transform(matrix.astype(np.float64))
    assert_equal_up_to_sign(space_of(matrix).reduce(3, "pca").vectors, expected)


def test_each_axis_has_its_largest_entry_positive(space):
    axes = space.reduce(24).rows.projection.axes
    assert (axes.max(axis=0) > -axes.min(axis=0)).all()


def test_random_is_scikit_learns_projection_for_the_same_seed(space):
    expected = GaussianRandomProjection(8, random_state=5).fit_transform(EXACT)
    np.testing.assert_allclose(space.reduce(8, "random", seed=5).vectors, expected, atol=1e-6)


def test_truncate_keeps_the_first_coordinates(space):
    np.testing.assert_array_equal(space.reduce(3, "truncate").vectors, MATRIX[:, :3])


def test_full_width_svd_changes_nothing_and_pca_changes_only_angles(space):
    def measure(one, metric):
        return pdist(one.vectors[:100].astype(np.float64), metric)

    svd, pca = space.reduce(24), space.reduce(24, "pca")
    for reduced, metric in [(svd, "cosine"), (svd, "euclidean"), (pca, "euclidean")]:
        np.testing.assert_allclose(measure(reduced, metric), measure(space, metric), atol=1e-6)
    assert np.abs(measure(pca, "cosine") - measure(space, "cosine")).max() > 0.1


def test_a_row_is_the_same_alone_or_in_a_block(space):
    small = space.reduce(7, "pca")
    for row in range(0, 30_000, 997):
        np.testing.assert_array_equal(small[f"w{row}"], small.vectors[row])
    assert small.vectors.dtype == np.float32
    assert not small.vectors.flags.writeable


@pytest.mark.parametrize("method", ["pca", PCA()])
def test_rescaling_sets_lengths_and_keeps_directions(space, method):
    plain = space.reduce(5, method).vectors
    unit = plain / np.linalg.norm(plain, axis=1, keepdims=True)
    np.testing.assert_allclose(space.reduce(5, method, rescale="unit").vectors, unit, atol=1e-6)
    kept = [space.reduce(5, method, rescale=how).reduction.variance_kept for how in (None, "unit")]
    assert kept[0] == kept[1]
    restored = unit * np.linalg.norm(MATRIX, axis=1, keepdims=True)
    np.testing.assert_allclose(space.reduce(5, method, rescale="original").vectors, restored, atol=1e-5)


def test_centring_comes_before_normalising_and_both_before_the_fit(space):
    centred = EXACT - EXACT.mean(axis=0)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    np.testing.assert_allclose(space.prepared(center=True).vectors, centred, atol=1e-6)
    prepared = space.prepared(center=True, normalize=True)
    np.testing.assert_allclose(prepared.vectors, unit, atol=1e-6)
    assert_equal_up_to_sign(prepared.reduce(2, "pca").vectors, PCA(2, svd_solver="full").fit_transform(unit))


def test_kept_results_never_answer_for_another_reduction(tmp_path):
    path = tmp_path / "vectors.npz"
    fresh = space_of(MATRIX[:200])
    np.savez(path, words=fresh.words, vectors=fresh.vectors)
    recipes = [
        (prepare, {"dims": dims, "method": method, "seed": seed, "rescale": rescale})
        for prepare in ({}, {"center": True}, {"normalize": True}, {"center": True, "normalize": True})
        for dims in (3, 4)
        for method, seed in [("svd", 0), ("pca", 0), ("truncate", 0), ("random", 0), ("random", 1)]
        for rescale in (None, "unit", "original")
    ]
    for prepare, recipe in recipes:
        cached, expected = (
            ee.load(path, **prepare).reduce(**recipe),
            fresh.prepared(**prepare).reduce(**recipe),
        )
        np.testing.assert_allclose(cached.rows.lengths, np.linalg.norm(expected.vectors, axis=1), rtol=1e-6)


def test_default_width(space):
    assert space.reduce().dims == 12
    assert space_of(wordlike_matrix(200, 120)).reduce().dims == 50


@pytest.mark.parametrize("method", ["pca", PCA(svd_solver="full")])
def test_a_euclidean_expression_has_the_mean_subtracted_once(space, method):
    peer = PCA(6, svd_solver="full").fit(EXACT)
    point = peer.transform([EXACT[1] + EXACT[2]])[0]
    expected = brute_force(peer.transform(EXACT), point, "euclidean", [1, 2])[0][:5]
    small = space.reduce(6, method)
    assert small.near("w1 + w2", 5, metric="euclidean").ids == expected.tolist()
    assert small.near(MATRIX[9], 1, metric="euclidean").words == ["w9"]


def test_a_transformer_is_copied_and_may_be_a_pipeline(space):
    pipeline = make_pipeline(StandardScaler(), PCA())
    expected = PCA(3).fit_transform(StandardScaler().fit_transform(EXACT))
    assert_equal_up_to_sign(space.reduce(3, pipeline).vectors, expected)
    assert pipeline[1].n_components is None


def test_without_a_projection_terms_are_summed_in_place_and_vectors_refused():
    flat = space_of(MATRIX[:40]).reduce(2, TSNE(perplexity=5, method="exact", max_iter=250))
    point = flat.vectors[1].astype(np.float64) + flat.vectors[2]
    expected = brute_force(flat.vectors, point, "euclidean", [1, 2])[0][:3]
    assert flat.near("w1 + w2", 3, metric="euclidean").ids == expected.tolist()
    with pytest.raises(ee.QueryError, match=r"TSNE has no map.*svd"):
        flat.near(MATRIX[0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dims": 0}, "dims is 0.*1 to 24"),
        ({"dims": 25}, "dims is 25.*1 to 24"),
        ({"dims": 2.5}, "dims is 2.5"),
        ({"method": "umap"}, "'umap'.*svd, pca, random, truncate"),
        ({"method": PCA}, "transformer"),
        ({"dims": 3, "method": StandardScaler()}, "24 dimensions, not 3"),
        ({"rescale": "big"}, "'big'.*original or unit"),
        ({"seed": -1}, "seed is -1"),
    ],
)
def test_bad_arguments_name_the_value_and_the_remedy(space, arguments, message):
    with pytest.raises(ee.OptionError, match=message):
        space.reduce(**arguments)


@pytest.mark.parametrize("method", ["svd", "pca"])
def test_a_few_wide_rows_cost_no_square_matrix(method):
    matrix = np.random.default_rng(0).standard_normal((60, 3000)).astype(np.float32) + 0.3
    space = space_of(matrix)
    tracemalloc.start()
    small = space.reduce(5, method).vectors
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 3000 * 8 / 5
    exact = matrix.astype(np.float64)
    reference = PCA(5, svd_solver="full") if method == "pca" else TruncatedSVD(5, algorithm="arpack")
    assert_equal_up_to_sign(small, reference.fit_transform(exact))


@pytest.mark.parametrize("matrix", [np.eye(4, 12), np.random.default_rng(0).standard_normal((4, 12))])
def test_full_width_is_a_rotation_even_with_fewer_rows_than_dimensions(matrix):
    space, new = space_of(matrix), np.random.default_rng(1).standard_normal((3, 12))
    turned = space.reduce(12).project(new)
    np.testing.assert_allclose(turned @ turned.T, new @ new.T)
    np.testing.assert_allclose(space.reduce(7).project(new), turned[:, :7], atol=1e-12)


def test_project_takes_vectors_as_the_file_has_them(space):
    for small in (
        space.prepared(center=True, normalize=True).reduce(5, "pca"),
        space.prepared(center=True).prepared(normalize=True),
        space.reduce(7).prepared(center=True),
    ):
        np.testing.assert_allclose(small.project(MATRIX[:9]), small.vectors[:9], atol=1e-6)
        assert next(small.near_many(query_vectors=MATRIX[3].tolist())).words[0] == "w3"


@pytest.mark.parametrize("method", ["svd", "truncate"])
@pytest.mark.parametrize("points", [np.ones(23), np.ones((2, 25)), [np.nan] * 24, "cat"])
def test_project_refuses_what_is_no_vector_of_the_model(space, method, points):
    with pytest.raises(ee.QueryError):
        space.reduce(5, method).project(points)


@pytest.mark.parametrize("method", ["svd", "pca"])
def test_lengths_at_a_width_do_not_depend_on_the_widths_asked_before(method):
    matrix = np.random.default_rng(3).normal(1, 1, (400, 70)).astype(np.float32)
    words = [f"w{row}" for row in range(len(matrix))]
    dragged = ee.Space(words, matrix)
    for dims in (40, 70, 3, 16, 33, 64, 48):
        small = dragged.reduce(dims, method)
        expected = np.linalg.norm(small.vectors.astype(np.float64), axis=1)
        np.testing.assert_allclose(small.rows.lengths, expected, rtol=1e-7)
        fresh = ee.Space(words, matrix).reduce(dims, method)
        np.testing.assert_allclose(small.rows.lengths, fresh.rows.lengths, rtol=1e-7)
