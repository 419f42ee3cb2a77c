import numpy as np
import pytest
from matplotlib.colors import to_rgb
from plot_checks import all_text, assert_legible, drawn, random_space, words_on
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.decomposition import PCA

import embexplore as ee
from embexplore import plots
from embexplore.analysis.spectrum import spectrum_of
from embexplore.queries.pairing import pair_up
from embexplore.survival.shepard import shepard_of

pytestmark = pytest.mark.filterwarnings("error")
METRICS = ("cosine", "euclidean")


@pytest.fixture(scope="module")
def space():
    return random_space()


@pytest.fixture(scope="module")
def study(space):
    return ee.study(space, dims=[2, 4, 8, 12], sample=60, measures=["rnx"])


def toy_points(figure):
    return {kind: drawn(figure.axes[0], kind) for kind in (*METRICS, "both", "other")}


def test_toy_marks_the_true_neighbours_of_its_seeded_points():
    figure = plots.toy(points=80, k=7, seed=3, vector=(1, 2))
    groups = toy_points(figure)
    points = np.concatenate(list(groups.values()))
    assert len(points) == 80
    for metric in METRICS:
        nearest = points[cdist([(1, 2)], points, metric)[0].argsort()[:7]]
        assert sorted(nearest.tolist()) == sorted(np.vstack([groups[metric], groups["both"]]).tolist())
    assert_legible(figure)
    again, other = (
        toy_points(plots.toy(points=80, k=7, seed=seed, vector=(1, 2)))["other"] for seed in (3, 4)
    )
    assert np.array_equal(again, groups["other"])
    assert not np.array_equal(other, groups["other"])


@pytest.mark.parametrize("dims", [3, 12])
def test_flow_joins_each_words_true_ranks(space, dims):
    reduced = space.reduce(dims)
    figure = plots.flow(space, reduced, "w0", 6)
    assert_legible(figure)
    for axes, metric in zip(figure.axes, METRICS, strict=True):
        orders = [
            cdist(side.vectors[:1], side.vectors[1:], metric)[0].argsort() + 1 for side in (space, reduced)
        ]
        ranks = [{f"w{row}": str(rank) for rank, row in enumerate(order, 1)} for order in orders]
        words = {f"w{row}" for order in orders for row in order[:6]}

        def beside(x, y, side, axes=axes):
            near = [text for text in axes.texts if abs(text.get_position()[1] - y) < 5]
            return [text.get_text() for text in near if side * (text.get_position()[0] - x) > 0]

        curves = [line.get_xydata() for line in axes.lines if line.get_label() in ("kept", "lost", "new")]
        found = sorted(beside(*curve[0], -1) + beside(*curve[-1], +1) for curve in curves)
        assert found == sorted([ranks[0][word], word, ranks[1][word], word] for word in words)


@pytest.mark.parametrize("second", ["reduction", "model"])
def test_shepard_draws_true_pairs_and_their_correlation(second):
    space = random_space(40)
    after = space.reduce(4) if second == "reduction" else random_space(40, 5, seed=1)
    figure = plots.shepard(space, after)
    assert_legible(figure)
    for axes, metric in zip(figure.axes, METRICS, strict=True):
        truth = np.column_stack([pdist(side.vectors.astype(np.float64), metric) for side in (space, after)])
        truth = np.degrees(np.arccos(1 - truth)) if metric == "cosine" else truth
        assert cdist(drawn(axes, metric)[:500], truth).min(axis=1).max() < 1e-6
        correlation = shepard_of(pair_up(space, after)).correlation[metric]
        assert correlation == pytest.approx(spearmanr(truth).statistic, abs=0.02)
        assert f"pair correlation {correlation:z.2f}" in all_text(figure)


def test_spectrum_matches_an_svd_and_scikit_learn(space):
    vectors = space.vectors.astype(np.float64)
    energies = np.linalg.svd(vectors, compute_uv=False) ** 2
    figure = plots.spectrum(space)
    assert_legible(figure)
    each, total = figure.axes
    for line, shares in enumerate([energies / energies.sum(), PCA().fit(vectors).explained_variance_ratio_]):
        np.testing.assert_allclose(each.lines[line].get_ydata(), shares)
        np.testing.assert_allclose(total.lines[line].get_ydata()[1:], shares.cumsum())
    assert spectrum_of(space).dims_for("svd", 0.9) == 1 + (energies.cumsum() < 0.9 * energies.sum()).sum()


@pytest.mark.parametrize("shape", [(3, 12), (50, 1)])
def test_spectrum_of_few_words_or_dimensions(shape):
    assert_legible(plots.spectrum(random_space(*shape)))


def test_pca_map_matches_scikit_learn_and_joins_the_arrows_words(space):
    figure = plots.map(space, ["w0", "w1", "w2", "w1"], arrows=[("w1", "w3"), ("w4", "w5")])
    (axes,) = figure.axes
    vectors = space.vectors[:6].astype(np.float64)
    pca, places = PCA(2).fit(vectors), drawn(axes, "words")
    np.testing.assert_allclose(pdist(places), pdist(pca.transform(vectors)))
    assert words_on(axes) == space.words[:6]
    figure.draw_without_rendering()
    tails = [arrow.get_path().vertices[0] for arrow in axes.patches]
    assert cdist(tails, places).argmin(axis=1).tolist() == [1, 4]
    cosine = 1 - pdist(vectors[[3, 5]] - vectors[[1, 4]], "cosine")[0]
    flat = PCA(2).fit_transform(full := space.vectors[:6].astype(np.float64))
    lengths = [np.linalg.norm(points[[3, 5]] - points[[1, 4]], axis=1).sum() for points in (flat, full)]
    assert f"drawn at {lengths[0] / lengths[1]:.0%} of their full length" in all_text(figure)
    assert f"between two arrows is {cosine:.2f}" in all_text(figure)
    assert f"shows {pca.explained_variance_ratio_.sum():.0%}" in all_text(figure)
    assert_legible(figure)


def test_tsne_map_keeps_clusters_apart_and_follows_its_seed():
    noise = random_space(12)
    space = ee.Space(noise.words, noise.vectors + 40 * (np.arange(12)[:, None] % 2))
    first, again = (drawn(plots.map(space, space.words, layout="tsne").axes[0], "words") for _ in range(2))
    assert np.array_equal(first, again)
    assert (cdist(first, first).argsort(axis=1)[:, 1] % 2 == np.arange(12) % 2).all()


def test_rnx_draws_the_studys_curves(study):
    figure = plots.rnx(study)
    assert_legible(figure)
    rows = study.by_method["svd"][::-1]
    assert words_on(figure.axes[0]) == [str(row.dims) for row in rows]
    for metric in METRICS:
        assert drawn(figure.axes[0], metric)[:, 1].tolist() == [
            v for r in rows for v in r.extras["rnx"][metric]
        ]


def test_cosine_is_always_blue_and_euclidean_always_red(space, study):
    reduced = space.reduce(4)
    figures = [
        plots.toy(),
        plots.plane(space, reduced, "w0"),
        plots.shepard(space, reduced),
        plots.rnx(study),
    ]
    for figure in figures:
        lines = [line for axes in figure.axes for line in axes.lines if line.get_label() in METRICS]
        channels = {(line.get_label(), int(np.argmax(to_rgb(line.get_markerfacecolor())))) for line in lines}
        assert channels == {("cosine", 2), ("euclidean", 0)}


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda _: plots.toy(points=0), "points is 0"),
        (lambda _: plots.toy(vector=(1, 2, 3)), "give 2"),
        (lambda space: plots.flow(space, space, "w0", 101), "k is 101"),
        (lambda space: plots.plane(space, space, "w0", only="both"), "'both': choose before or after"),
        (lambda space: plots.survival(ee.compare(space, space, "w0")), "Comparison: give a Study"),
        (plots.rnx, "Space: give a Study"),
        (lambda _: plots.spectrum("vectors.txt"), "str: give a Space"),
        (lambda _: plots.map(["w0", "w1"]), "list: give a Space"),
        (lambda space: plots.shepard(None, space), "not a Space"),
        (lambda space: plots.flow("w0", space, "w0"), "not a Space"),
        (lambda space: plots.save(space, "a.png"), "Space: give a Figure"),
        (lambda space: plots.map(space, []), "at least 2"),
        (lambda space: plots.map(space, ["w0", "w1", "w2"], layout="tsne"), "at least 4"),
        (lambda space: plots.map(space, ["w0", "w1"], layout="umap"), "'umap': choose pca or tsne"),
        (lambda space: plots.map(space, arrows=("w0", "w1")), "give pairs"),
        (lambda space: plots.map(space, ["w1"], arrows=[("w0", "w0")]), "to itself"),
        (lambda space: plots.map(space, map(str, range(2001))), "at most 2,000"),
        (lambda _: plots.map(ee.Space(["a", "b"], [[1, 2], [1, 2]]), ["a", "b"]), "add a different one"),
        (lambda _: plots.spectrum(ee.Space(["a", "b"], [[1, 2], [1, 2]])), "do not vary"),
        (lambda space: plots.rnx(ee.study(space, dims=2, method="svd", sample=20)), "measures="),
    ],
)
def test_mistakes_name_the_remedy(space, draw, message):
    with pytest.raises(ee.EmbexploreError, match=message):
        draw(space)
