import numkong
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import SHAPES, brute_force, hard_matrices, hard_matrix, space_of, wordlike_matrix, words

import embexplore as ee
from embexplore.search import sketch
from embexplore.search.nearest import FEWEST_FOR_TILES
from embexplore.search.ranking import UNRANKED, Ranking
from embexplore.search.sketch import SEARCHES_BEFORE_SKETCHING, sketcher_of
from embexplore.vectors.metrics import METRICS, directions_of

ALL_METRICS = list(METRICS)


def assert_exact(found, matrix, point, excluded, k):
    ids, scores = brute_force(matrix, point, found.metric, excluded)
    assert found.ids == ids[:k].tolist()
    # arccos turns one unit of float64 rounding near 1 into 1e-8.
    np.testing.assert_allclose(
        found.scores, scores[:k], rtol=1e-9, atol=1e-8 if found.metric == "angular" else 0
    )


def answerable(space, count):
    return np.flatnonzero(space.vectors.any(axis=1))[:count].tolist()


@given(hard_matrices, st.integers(1, 450))
def test_one_query_equals_brute_force(matrix, k):
    space = space_of(matrix)
    for row in answerable(space, 3):
        for metric in ALL_METRICS:
            assert_exact(space.near(row, k, metric=metric), matrix, matrix[row], [row], k)


@pytest.mark.slow
@given(hard_matrices, st.sampled_from([1, 2, 10, 450]))
def test_all_words_equal_brute_force(matrix, k):
    lists = list(space_of(matrix).near_many(k=k, metric=ALL_METRICS))
    assert [found.metric for found in lists] == ALL_METRICS * len(matrix)
    for index, found in enumerate(lists[: 4 * 60]):
        row = index // 4
        if matrix[row].any() or found.metric in ("euclidean", "dot"):
            assert_exact(found, matrix, matrix[row], [row], k)
        else:
            assert not found.words


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_many_blocks_equal_brute_force(shape):
    matrix = hard_matrix(shape, 40_000, 6, seed=1)
    space = space_of(matrix)
    rows = np.random.default_rng(0).choice(answerable(space, None), 300, replace=False).tolist()
    lists = list(space.near_many(rows, 7, metric=["cosine", "euclidean", "dot"]))
    for index in range(0, len(lists), 71):
        row = rows[index // 3]
        assert_exact(lists[index], matrix, matrix[row], [row], 7)
        assert lists[index].ids == space.near(row, 7, metric=lists[index].metric).ids


@given(
    st.builds(
        hard_matrix,
        st.sampled_from(["plain", "twins", "zeros", "far", "uneven"]),
        st.just(150),
        st.just(9),
        st.integers(0, 99),
    ),
    st.sampled_from(["svd", "pca", "random", "truncate"]),
    st.integers(2, 9),
    st.sampled_from([None, "original", "unit"]),
    st.sampled_from([2, FEWEST_FOR_TILES]),
)
def test_reduced_search_equals_brute_force_on_its_rows(matrix, method, dims, rescale, count):
    small = space_of(matrix).reduce(dims, method, rescale=rescale)
    rows = answerable(small, count)
    for index, found in enumerate(small.near_many(rows, 8, metric=["cosine", "euclidean"])):
        row = rows[index // 2]
        assert_exact(found, small.vectors, small.vectors[row], [row], 8)


@given(hard_matrices, st.sampled_from(ALL_METRICS))
def test_ranks_equal_brute_force(matrix, name):
    space = space_of(matrix)
    for row in answerable(space, 1):
        point = matrix[row].astype(np.float64)
        (estimate,) = space.rows.estimate_cosines(directions_of(point[None]))
        ranking = Ranking.by_metric(space.rows, METRICS[name], point, estimate, np.array([row]))
        expected = np.full(len(matrix), UNRANKED)
        order = brute_force(matrix, point, name, [row])[0]
        expected[order] = np.arange(1, len(order) + 1)
        ids = np.arange(0, len(matrix), 7)
        assert ranking.ranks_of(ids).tolist() == expected[ids].tolist()


def test_float32_alone_would_be_wrong_in_a_crowded_plane():
    matrix = hard_matrix("plane", 100_000, 2, seed=3)
    found = space_of(matrix).near(0)
    assert_exact(found, matrix, matrix[0], [0], 10)
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    assert np.argsort(-(unit[1:] @ unit[0]), kind="stable")[:10].tolist() != [row - 1 for row in found.ids]


@pytest.mark.parametrize("count", [1, FEWEST_FOR_TILES])
def test_among_searches_only_those_words(count):
    matrix = wordlike_matrix()
    allowed = [0, *range(100, 130)]
    barred = np.setdiff1d(np.arange(len(matrix)), allowed).tolist()
    lists = space_of(matrix).near_many(
        range(count), 40, metric="euclidean", among=[f"w{row}" for row in allowed[::-1]]
    )
    for row, found in enumerate(lists):
        assert_exact(found, matrix, matrix[row], [row, *barred], 40)


@pytest.fixture(scope="module")
def twins():
    matrix = wordlike_matrix()
    peer = pytest.importorskip("gensim.models").KeyedVectors(matrix.shape[1])
    peer.add_vectors(words(len(matrix)), matrix)
    return space_of(matrix), peer


def assert_like_gensim(found, expected):
    assert found.words == [word for word, _ in expected]
    np.testing.assert_allclose(found.scores, [score for _, score in expected], rtol=2e-5)


def test_cosine_agrees_with_gensim(twins):
    space, peer = twins
    assert_like_gensim(space.near("w5"), peer.most_similar("w5"))
    assert_like_gensim(space.near("w1 - w2 + w3"), peer.most_similar(["w1", "w3"], ["w2"]))
    assert_like_gensim(space.near("0.5 * w1 + w3"), peer.most_similar([("w1", 0.5), ("w3", 1.0)]))
    assert_like_gensim(
        space.near("w1 - w2 + w3", cosmul=True), peer.most_similar_cosmul(["w1", "w3"], ["w2"])
    )


def test_many_analogies_agree_with_gensim(twins):
    space, peer = twins
    triples = np.arange(3 * FEWEST_FOR_TILES).reshape(-1, 3)
    lists = space.near_many([f"w{a} - w{b} + w{c}" for a, b, c in triples], 3, metric=["cosine", "euclidean"])
    for a, b, c in triples:
        assert_like_gensim(next(lists), peer.most_similar([f"w{a}", f"w{c}"], [f"w{b}"], topn=3))
        point = space.vectors[a].astype(np.float64) - space.vectors[b] + space.vectors[c]
        assert_exact(next(lists), space.vectors, point, [a, b, c], 3)


def test_a_zero_vector_has_no_cosine_neighbours_and_is_no_ones():
    space = ee.Space(["nothing", "east", "west"], [[0, 0], [1, 0], [-1, 0]])
    assert space.near("east").words == ["west"]
    assert [found.words for found in space.near_many(cosmul=True)] == [[], ["west"], ["east"]]
    assert space.near("nothing", metric="euclidean").words == ["east", "west"]
    for query in ("nothing", "east - east", "east + nothing", "1e-170 * east"):
        with pytest.raises(ee.QueryError, match="zero vector"):
            space.near(query)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_all_words_over_several_blocks_equal_brute_force(shape):
    matrix = hard_matrix(shape, 4500, 5, seed=2)
    lists = list(space_of(matrix).near_many(k=4, metric=["cosine", "euclidean", "dot"]))
    for index in range(0, len(lists), 97):
        row = index // 3
        if matrix[row].any() or lists[index].metric != "cosine":
            assert_exact(lists[index], matrix, matrix[row], [row], 4)


@pytest.fixture
def sketched(monkeypatch):
    """Grows by one whenever a search takes its estimates from a sketch."""
    uses, estimate = [], sketch._Sketch.estimate

    def counted(self, direction):
        uses.append(direction)
        return estimate(self, direction)

    monkeypatch.setattr(sketch._Sketch, "estimate", counted)
    return uses


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_searches_through_the_sketch_equal_brute_force(shape, sketched, monkeypatch):
    monkeypatch.setattr(sketch, "_FEWEST_VALUES", 0)
    monkeypatch.setattr(
        sketch, "_COST_OF_SCORING", 0
    )  # Or the hardest shapes would soon be searched without it.
    matrix = hard_matrix(shape, 3000, 70, seed=4)
    space = space_of(matrix)
    for turn, row in enumerate(answerable(space, SEARCHES_BEFORE_SKETCHING + 7)):
        found = space.near(row, metric=ALL_METRICS[turn % 4])
        if sketched:
            assert_exact(found, matrix, matrix[row], [row], 10)
    assert len(sketched) == 8


@pytest.mark.parametrize(("shape", "is_kept"), [("plain", True), ("far", False)])
def test_the_sketch_is_kept_only_while_it_tells_rows_apart(shape, is_kept, sketched):
    space = space_of(hard_matrix(shape, 15_000, 70, seed=4))
    for row in range(SEARCHES_BEFORE_SKETCHING + 9):
        space.near(row)
    assert len(sketched) == (10 if is_kept else 1)


@pytest.mark.parametrize("dropped", range(sum(numkong.get_capabilities().values())))
def test_the_sketchs_margin_holds_with_each_kernel_that_this_processor_has(dropped, sketched):
    # Rows of ±1 make every int8 product as large as it can be, which is where some kernels saturate.
    matrix = np.random.default_rng(0).choice([-1.0, 1.0], (4000, 301))
    matrix[::2] = np.random.default_rng(1).standard_t(3, (2000, 301))
    matrix[1], matrix[3] = 1, -1
    rows, units = space_of(matrix).rows, directions_of(matrix.astype(np.float32))
    newest = [name for name, present in numkong.get_capabilities().items() if present][::-1][:dropped]
    try:
        list(map(numkong.disable_capability, newest))
        for turn in range(SEARCHES_BEFORE_SKETCHING + 4):
            (estimate,) = sketcher_of(rows).estimates(rows, units[turn % 4, None])
            assert (np.abs(estimate.cosines - units @ units[turn % 4]) <= estimate.margin).all()
    finally:
        list(map(numkong.enable_capability, newest))
    assert len(sketched) == 5


@pytest.mark.parametrize("kind", ["one shared vector", "a line", "one-hot"])
def test_masses_of_ties_come_in_row_order(kind):
    matrix = hard_matrix("plain", 6000, 1 if kind == "a line" else 40, seed=6)
    if kind == "one shared vector":
        matrix[::2] = matrix[0]
    elif kind == "one-hot":
        matrix = np.eye(600, dtype=np.float32) * np.arange(600, 0, -1, dtype=np.float32)[:, None]
    for index, found in enumerate(space_of(matrix).near_many(range(30), 5, metric=["cosine", "euclidean"])):
        assert_exact(found, matrix, matrix[index // 2], [index // 2], 5)


def test_twins_stay_twins_past_the_rank_of_the_data():
    rng = np.random.default_rng(0)
    small = space_of(rng.standard_normal((40, 300))[rng.integers(40, size=600)]).reduce(50)
    for row in range(20):
        assert_exact(small.near(row, 20, metric="euclidean"), small.vectors, small.vectors[row], [row], 20)
