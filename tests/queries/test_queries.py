import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import embexplore as ee
from embexplore.queries.expression import parse_expression
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.model import Model
from embexplore.vectors.vocabulary import Vocabulary

WORDS = ["king", "Paris", "maçã", "a - b", "a", "b", "/c/en/cat", "dance_NOUN", "Ġqueen", "New_York", "+"]


@pytest.fixture
def space():
    matrix = np.random.default_rng(0).standard_normal((len(WORDS), 4)).astype(np.float32)
    vocabulary = Vocabulary.of(WORDS, {"KING": 0, "monarch": 0})
    subwords = lambda word: matrix[0] * 2 if word == "kingly" else None  # noqa: E731
    return ee.Space(BaseSpace.of(Model(vocabulary, matrix, "test", "test", subwords=subwords)))


@given(st.lists(st.text(st.characters()), unique=True, min_size=1))
def test_the_vocabulary_finds_any_text(words):
    vocabulary = Vocabulary.of(words)
    assert list(vocabulary) == vocabulary[:] == words
    assert [vocabulary.row_of(word) for word in words] == list(range(len(words)))
    assert vocabulary.row_of("".join(words) + "?") is None


def test_words_with_one_hash_stay_apart():
    vocabulary = Vocabulary.of(["plumless", "buckeroo"])
    assert len(set(vocabulary.arrays["hashes"].tolist())) == 1
    assert (vocabulary.row_of("plumless"), vocabulary.row_of("buckeroo")) == (0, 1)
    for others, expected in [(["x", "buckeroo"], [[1], [1]]), (["buckeroo", "plumless"], [[0, 1], [1, 0]])]:
        np.testing.assert_array_equal(vocabulary.shared_keys(Vocabulary.of(others)), expected)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("king - man + woman", [(1, "king"), (-1, "man"), (1, "woman")]),
        ("0.5 * cat + dog", [(0.5, "cat"), (1, "dog")]),
        ("cat − dog * 2", [(1, "cat"), (-2, "dog")]),
        ("- cat", [(-1, "cat")]),
        ("  porto alegre  -  1990 ", [(1, "porto alegre"), (-1, "1990")]),
        ("e-mail + +", [(1, "e-mail"), (1, "+")]),
    ],
)
def test_expressions(text, terms):
    assert parse_expression(text) == terms


@pytest.mark.parametrize("text", ["cat +", "cat * dog", "nan * cat", "2 * 3 * cat"])
def test_bad_expressions(text):
    with pytest.raises(ee.QueryError, match="as in"):
        parse_expression(text)


def test_a_string_in_the_vocabulary_is_a_word(space):
    assert {"a", "b"} <= set(space.near("a - b", 20).words)
    assert {"b", "a"}.isdisjoint(space.near("b - a", 20).words)


@pytest.mark.parametrize(
    ("text", "word", "notice"),
    [
        ("king", "king", None),
        ("KING", "king", None),
        ("monarch", "king", "shares that of 'king'"),
        ("paris", "Paris", "using 'Paris'"),
        ("mac\u0327a\u0303", "maçã", "as typed"),
    ],
)
def test_text_finds_its_row(space, caplog, text, word, notice):
    assert space.near(text, 20).ids == space.near(WORDS.index(word), 20).ids
    assert notice in caplog.text if notice else not caplog.text


def test_subwords_build_a_flagged_point_in_every_space(space, caplog):
    for one in (space, space.reduce(3), space.prepared(normalize=True)):
        found = one.near("kingly", 1)
        assert (found.words, found.to_dict()["from_subwords"]) == (["king"], ["kingly"])
    assert "subwords" in caplog.text
    assert ee.compare(space, space.reduce(3), "kingly").to_dict()["from_subwords"] == ["kingly"]
    assert ee.pair(space, "kingly", "king").original.cosine_similarity == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("kign", "'king'"),
        ("cat", "'/c/en/cat'"),
        ("dance", "'dance_NOUN'"),
        ("queen", "'Ġqueen'"),
        ("new york", "'New_York'"),
        ("king-a+b", "spaces around"),
        ("maca", "'maçã'"),
        ("king -a +b", "spaces around"),
        ("king Paris", "pair"),
        ("zzzzzz", "check its spelling"),
    ],
)
def test_an_unknown_word_gets_a_remedy(space, text, remedy):
    with pytest.raises(ee.UnknownWordError) as error:
        space.near(text)
    assert f"'{text}'" in str(error.value)
    assert remedy in str(error.value)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ([1, 2], "2 numbers: give 4"),
        ([1, 2, np.nan, 4], "nan"),
        (11, "row is 11.*0 to 10"),
        (["a", "b"], "near_many"),
        ("", "empty"),
    ],
)
def test_bad_queries(space, query, message):
    with pytest.raises(ee.EmbexploreError, match=message):
        space.near(query)


def test_cosmul_refuses_what_it_cannot_multiply(space):
    with pytest.raises(ee.QueryError, match="only words"):
        space.near("2 * king", cosmul=True)
    with pytest.raises(ee.OptionError, match="cosmul"):
        space.near("king", metric="dot", cosmul=True)


def test_neighbours_unpack_and_fill_a_data_frame(space):
    found = space.near("king", 3)
    assert found[0] == (found.words[0], found.scores[0])
    assert pd.DataFrame(found).word.tolist() == pd.DataFrame(found.rows()).word.tolist() == found.words


def test_two_forms_of_one_word_are_suggested_once():
    space = ee.Space(["caf\u00e9", "cafe\u0301"], np.eye(2))
    with pytest.raises(ee.UnknownWordError, match=r"did you mean 'caf\u00e9'\?"):
        space.near("cafe")
