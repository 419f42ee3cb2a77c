"""Two models: the word that was typed is the word that is compared."""

import pickle

import numpy as np
import pytest
from reference import brute_force, space_of, wordlike_matrix

import embexplore as ee
from embexplore.queries.lookup import rows_of
from embexplore.queries.pairing import pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.model import Model
from embexplore.vectors.vocabulary import Vocabulary

OTHERS = ["pear", "plum", "fig", "lime"]


def model(words, aliases=None, *, name, seed, subwords=None):
    matrix = np.random.default_rng(seed).standard_normal((len(words), 4)).astype(np.float32)
    return ee.Space(
        BaseSpace.of(Model(Vocabulary.of(words, aliases), matrix, name, "test", subwords=subwords))
    )


@pytest.fixture
def cased():
    return model([*OTHERS, "Apple", "apple"], name="cased", seed=0)


@pytest.fixture
def merged():
    return model([*OTHERS, "Apple"], {"apple": 4}, name="merged", seed=1)


@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("query", ["apple", "0.5 * apple + 0.5 * apple", 5])
def test_a_word_with_no_shared_row_keeps_its_own_vectors(cased, merged, center, query):
    result = ee.compare(cased.prepared(center=center), merged.prepared(center=center), query)
    for side, space, row in [(result.original, cased, 5), (result.reduced, merged, 4)]:
        vectors = space.vectors.astype(np.float64)
        if center:
            vectors -= vectors[:5].mean(axis=0)
        for found in (side.cosine, side.euclidean):
            ids, scores = brute_force(vectors[:4], vectors[row], found.metric, [])
            assert found.ids == ids.tolist()
            assert found.scores == pytest.approx(scores, abs=1e-5)
    assert "In the second model, 'apple' has no vector of its own" in str(result)
    assert pickle.loads(pickle.dumps(result)).plot()


def test_pair_and_odd_tell_the_two_spellings_apart(cased, merged):
    result = ee.pair(cased, "apple", "Apple", reduced=merged)
    assert result.original.dot_product == pytest.approx(cased.vectors[4] @ cased.vectors[5], rel=1e-5)
    assert result.reduced.euclidean_distance == 0
    assert ee.odd(cased, ["apple", "Apple", "fig"], reduced=merged).words == ["apple", "Apple", "fig"]


def test_a_word_that_one_model_has_is_never_respelt(cased):
    capitals = model([*OTHERS, "Apple"], name="capitals", seed=2)
    for first, second in [(cased, capitals), (capitals, cased)]:
        with pytest.raises(
            ee.UnknownWordError, match="is in cased but not in capitals: did you mean 'Apple'"
        ):
            ee.compare(first, second, "apple")
        assert ee.compare(first, second, "APPLE").remarks[0].used == "Apple"


def test_a_word_list_leaves_it_out_rather_than_swap_it(cased, merged, caplog):
    shared = pair_up(cased, merged).before.vocabulary
    assert rows_of(shared, ["apple", "fig"], option="queries").tolist() == [2]
    assert "do not share, such as 'apple'" in caplog.text


def test_a_benchmark_scores_the_word_itself(cased, merged, tmp_path):
    (tmp_path / "p.csv").write_text("".join(f"apple,{word},{n}.5\n" for n, word in enumerate(OTHERS)))
    together = ee.evaluate(cased, merged, pairs=tmp_path / "p.csv").rows()
    alone = [row for one in (cased, merged) for row in ee.evaluate(one, pairs=tmp_path / "p.csv").rows()]
    assert [(row["score"], row["covered"]) for row in together] == [(row["score"], 4) for row in alone]


def test_subwords_stand_in_only_in_the_model_that_lacks_the_word(tmp_path):
    def built(_word):
        return np.ones(4, np.float32)

    first = model([*OTHERS, "kiwi"], name="a", seed=0, subwords=built)
    second = model(OTHERS, name="b", seed=1, subwords=built)
    result = ee.pair(first, "kiwi", "pear", reduced=second)
    assert result.original.dot_product == pytest.approx(first.vectors[4] @ first.vectors[0], rel=1e-5)
    assert result.reduced.dot_product == pytest.approx(second.vectors[0].sum(), rel=1e-5)
    assert [remark.text[:27] for remark in result.remarks] == ["In the second model, 'kiwi'"]

    (tmp_path / "p.csv").write_text("".join(f"kiwi,{word},{n}.5\n" for n, word in enumerate(OTHERS)))
    together = ee.evaluate(first, second, pairs=tmp_path / "p.csv").rows()
    alone = [row for one in (first, second) for row in ee.evaluate(one, pairs=tmp_path / "p.csv").rows()]
    assert [row["score"] for row in together] == [row["score"] for row in alone]


def test_a_vector_borrowed_in_one_model_is_pointed_out():
    first, second = (
        model([*OTHERS, "dog"], name="a", seed=0),
        model([*OTHERS, "pup"], {"dog": 4}, name="b", seed=1),
    )
    (remark,) = ee.compare(first, second, "dog").remarks
    assert (remark.kind, remark.used) == ("borrowed", "pup")


@pytest.mark.parametrize("normalize", [False, True])
def test_a_centred_model_equals_a_centred_part_of_itself(normalize):
    matrix = wordlike_matrix()
    matrix[200:] += 3  # The whole then has another mean than its first rows.
    whole, part = (
        space_of(rows).prepared(center=True, normalize=normalize) for rows in (matrix, matrix[:200])
    )
    (row,) = ee.study(part, against=whole).to_dict()["rows"]
    assert (row["neighbors_kept"]["cosine"], row["neighbors_kept"]["euclidean"]) == (1, 1)
    assert {row[measure]["winner"] for measure in ("neighbors_kept", "pair_correlation")}.isdisjoint(
        {"cosine", "euclidean"}
    )
