import copy
import pickle

import numpy as np
import pytest
from reference import brute_force, space_of, wordlike_matrix, words
from scipy.spatial import distance

import embexplore as ee
from embexplore.queries.pairing import pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.model import Model
from embexplore.vectors.vocabulary import Vocabulary

METRICS = ("cosine", "euclidean")


@pytest.fixture(scope="module")
def space():
    return space_of(wordlike_matrix())


def order_from(space, row, metric):
    return brute_force(space.vectors, space.vectors[row], metric, [row])[0].tolist()


@pytest.mark.parametrize("method", ["svd", "pca", "random"])
def test_lists_ranks_and_shares_equal_brute_force(space, method):
    small = space.reduce(5, method)
    result = ee.compare(space, small, "w7").to_dict()
    orders = {
        (name, m): order_from(one, 7, m)
        for name, one in [("original", space), ("reduced", small)]
        for m in METRICS
    }
    for (name, metric), order in orders.items():
        assert [entry["word"] for entry in result[name][metric]] == [f"w{row}" for row in order[:10]]
        assert [entry["rank_after"] for entry in result[name][metric]] == [
            orders["reduced", metric].index(row) + 1 for row in order[:10]
        ]
    tops = {key: set(order[:10]) for key, order in orders.items()}
    for metric in METRICS:
        assert result["kept"][metric] == pytest.approx(
            len(tops["original", metric] & tops["reduced", metric]) / 10
        )
    for name in ("original", "reduced"):
        assert result["agreement"][name] == len(tops[name, "cosine"] & tops[name, "euclidean"]) / 10


def test_the_table_marks_and_explains():
    space = ee.Space(["q", "long", "close", "hidden"], [[1, 0, 0], [9, 0.9, 0], [1, 0.5, 0], [1, 0, 3]])
    text = str(ee.compare(space, space.reduce(2, "truncate"), "q", k=1))
    row = next(line for line in text.splitlines() if line.startswith("1"))
    assert row.split() == [
        "1",
        "long*",
        "→2",
        "1.00",
        "close*",
        "→2",
        "0.50",
        "+",
        "hidden",
        "1.00",
        "+",
        "hidden",
        "0.00",
    ]
    assert "(6° against 27°), but it is longer (9.0 against 1.1)" in " ".join(text.split())


@pytest.mark.slow
def test_it_fits_80_columns_even_with_long_words():
    sample = ee.load()
    small = sample.reduce()
    for query in ("mouse", "misunderstanding", "king - man + woman", np.ones(300)):
        assert max(map(len, str(ee.compare(sample, small, query)).splitlines())) <= 80


def test_k_above_the_vocabulary_and_zero_rows():
    space = ee.Space(["a", "b", "c", "zero"], [[1, 0, 1], [1, 1, 0], [0, 0, 2], [0, 0, 0]])
    result = ee.compare(space, space.reduce(2, "truncate"), "a", k=99)
    assert (result.original.cosine.words, result.reduced.cosine.words) == (["c", "b"], ["b"])
    assert result.kept == {"cosine": 0.5, "euclidean": 1.0}
    assert "c →none" in str(result)


def test_against_searches_only_shared_rows(space, caplog):
    shared = np.arange(500, 100, -2)
    other = ee.Space([*(f"w{row}" for row in shared), "extra"], wordlike_matrix(201, 7, seed=1))
    result = ee.compare(space, other, "w300 - w200 + w102")
    assert "share 200 words" in caplog.text

    rows = other.vectors[:200].astype(np.float64)
    point = rows[100] - rows[150] + rows[199]
    expected = brute_force(rows, point, "euclidean", [100, 150, 199])[0][:10]
    assert result.reduced.euclidean.words == [other.words[row] for row in expected]
    assert ee.compare(space, other, 300).original.cosine.words == space.near("w300", among=other.words).words
    with pytest.raises(ee.QueryError, match="No map"):
        ee.compare(space, other, np.ones(24))
    with pytest.raises(ee.UnknownWordError, match=r"'w3' is in .* but not in"):
        ee.compare(space, other, "w3")


def test_alignment_uses_every_key_and_each_row_once():
    def model(names, aliases):
        matrix = np.arange(len(names) * 2, dtype=np.float32).reshape(-1, 2)
        return ee.Space(BaseSpace.of(Model(Vocabulary.of(names, aliases), matrix, "test", "test")))

    first = model(["Cat", "kitten", "dog", "fish"], {"cat": 0})
    second = model(["puppy", "cat", "kitten"], {"dog": 0, "fish": 2})
    pairing = pair_up(first, second)
    assert list(pairing.before.vocabulary) == list(pairing.after.vocabulary) == ["cat", "kitten", "dog"]
    np.testing.assert_array_equal(pairing.after.rows.matrix(), second.vectors[[1, 2, 0]])
    with pytest.raises(ee.OptionError, match="share no words"):
        pair_up(first, model(["x"], {}))


def test_pair_equals_scipy(space):
    small = space.reduce(4, "pca")
    result = ee.pair(space, "w1", "w2", reduced=small)
    for measures, one in [(result.original, space), (result.reduced, small)]:
        a, b = one.vectors[1:3].astype(np.float64)
        cosine, lengths = 1 - distance.cosine(a, b), np.linalg.norm([a, b], axis=1)
        expected = {
            "euclidean_distance": distance.euclidean(a, b),
            "cosine_similarity": cosine,
            "cosine_distance": 1 - cosine,
            "angular_distance": np.arccos(cosine) / np.pi,
            "angular_similarity": 1 - np.arccos(cosine) / np.pi,
            "dot_product": a @ b,
            "length_part": (lengths[0] - lengths[1]) ** 2,
            "angle_part": 2 * lengths.prod() * (1 - cosine),
            **{f"{m}_rank_of_b": order_from(one, 1, m).index(2) + 1 for m in METRICS},
            **{f"{m}_rank_of_a": order_from(one, 2, m).index(1) + 1 for m in METRICS},
        }
        assert {name: getattr(measures, name) for name in expected} == pytest.approx(expected)


def test_pair_with_a_zero_vector_has_a_distance_but_no_angle():
    result = ee.pair(ee.Space(["zero", "b"], [[0, 0], [3, 4]]), "zero", "b")
    assert (result.original.euclidean_distance, result.original.cosine_similarity) == (5, None)
    assert "no angle" in str(result)


def test_odd_agrees_with_gensim_and_with_the_centroid(space):
    peer = pytest.importorskip("gensim.models").KeyedVectors(space.dims)
    peer.add_vectors(words(len(space)), space.vectors)
    for start in range(0, 100, 5):
        group, rows = space.words[start : start + 5], space.vectors[start : start + 5]
        result = ee.odd(space, group).original
        assert result["cosine"].word == peer.doesnt_match(group)
        assert result["euclidean"].word == group[np.linalg.norm(rows - rows.mean(axis=0), axis=1).argmax()]
    with pytest.raises(ee.QueryError, match="at least 3"):
        ee.odd(space, ["w1", "w2", "W1"])


def test_data_far_from_the_origin_is_not_called_equal_in_length():
    space = space_of(np.random.default_rng(0).normal(size=(200, 4)) + 1e5)
    text = ee.compare(space, space.reduce(2), "w20").explanation
    assert not space.info().equal_lengths
    assert "rank alike" not in text
    assert " 0° " not in text


def test_equal_angles_are_called_a_tie():
    space = ee.Space(["q", "long", "close"], [[1], [9], [1.5]])
    assert "same angle" in ee.compare(space, space.reduce(1), "q", k=1).explanation


def test_spaces_and_results_can_be_pickled(space):
    small = space.reduce(4).rounded("int8")
    comparison = ee.compare(space, small, "w1")
    assert pickle.loads(pickle.dumps(small)).near("w1") == small.near("w1")
    assert (
        pickle.loads(pickle.dumps(comparison)).to_dict()
        == copy.deepcopy(comparison).to_dict()
        == comparison.to_dict()
    )


def test_the_explanation_follows_the_rescaling(space):
    text = ee.compare(space, space.reduce(24, "pca", rescale="unit"), "w1").explanation
    assert "set to length 1" in text
    assert "but not distances" not in text
