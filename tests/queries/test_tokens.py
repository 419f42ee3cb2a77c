"""In a token table, a typed word is its whole-word token."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import embexplore as ee
from embexplore.explorer.completion import Completer
from embexplore.queries.lookup import match, query_for, rows_of
from embexplore.queries.pairing import pair_up
from embexplore.queries.query import vector_of
from embexplore.vectors.tokens import BYTE_LEVEL_BPE
from embexplore.vectors.vocabulary import Vocabulary

WORDS = ["king", "queen", "man", "woman", "café", "Paris"]
BYTE_LETTERS = [chr(code) for code in range(0x100, 0x144)]
# For each scheme: the tokens of WORDS, and then those of the pieces "king" and "ked".
TABLES = {
    "byte-level": ["Ġking", "Ġqueen", "Ġman", "Ġwoman", "ĠcafÃ©", "ĠParis", "king", "ked"],
    "sentencepiece": ["▁king", "▁queen", "▁man", "▁woman", "▁café", "▁Paris", "king", "ked"],
    "wordpiece": [*WORDS, "##king", "##ked"],
    "end-of-word": [*(f"{word}</w>" for word in WORDS), "king", "ked"],
    "clip": [*(f"{word}</w>".replace("é", "Ã©") for word in WORDS), "king", "ked", *BYTE_LETTERS],
}


def table_of(tokens, seed=0):
    return ee.Space(tokens, np.random.default_rng(seed).standard_normal((len(tokens), 5)))


@pytest.fixture(params=TABLES)
def table(request):
    return table_of(TABLES[request.param])


def test_typed_words_find_whole_word_tokens(table, caplog):
    for row, word in enumerate(WORDS):
        assert table.near(word).ids == table.near(row).ids
    assert rows_of(table.vocabulary, WORDS, option="among").tolist() == list(range(6))
    assert sorted(table.near("man", among=["king", "café"]).ids) == [0, 4]
    assert not caplog.text

    found = table.near("king - man + woman", 1, metric="euclidean", among=["queen"])
    king, queen, man, woman = table.vectors[:4].astype(np.float64)
    assert found.scores[0] == pytest.approx(np.linalg.norm(king - man + woman - queen))
    assert ee.pair(table, "king", "queen").original.dot_product == pytest.approx(king @ queen)


def test_other_cases_and_forms_find_whole_words_too(table):
    for text, row in [("paris", 5), ("KING", 0), ("CAFÉ", 4), ("cafe\u0301", 4)]:
        assert match(table.vocabulary, text)[1:] == (row, "respelt")


def test_every_token_can_be_reached_and_keys_stay_exact(table):
    for row, token in enumerate(table.words):
        assert match(table.vocabulary, f"token:{token}").row == row
        assert table.near(query_for(table.vocabulary, token)).ids == table.near(row).ids
        np.testing.assert_array_equal(vector_of(table, token), table.vectors[row])
    assert ("queen" in table) == ("queen" in table.words)
    for entry in ee.compare(table, table.reduce(3), "man").to_dict()["words"]:
        assert match(table.vocabulary, entry["query"]).key == entry["word"]


def test_a_piece_answers_only_where_no_whole_word_does_and_says_so():
    table = table_of([*TABLES["byte-level"], "paris", "Ã±", "ñ"])
    assert match(table.vocabulary, "paris").key == "ĠParis"
    assert match(table.vocabulary, "ñ").key == "Ã±"  # The token 'ñ' is one byte of some other letter.
    assert "piece of a word" in str(table.near("ked"))
    with pytest.raises(ee.UnknownWordError, match=r"only common words whole; did you mean 'queen'\?"):
        table.near("queeen")


def test_scripts_without_spaces_need_no_mark():
    assert match(Vocabulary.of([*TABLES["byte-level"], "ä¸ŃåĽ½"]), "中国")[1:] == (8, "token")
    assert match(Vocabulary.of([*TABLES["sentencepiece"], "中国"]), "中国")[1:] == (8, "exact")


def test_an_uncased_wordpiece_table_has_no_accents():
    assert match(Vocabulary.of(["cafe", "##s", "##ing"]), "Café").key == "cafe"
    assert match(Vocabulary.of(["cafe", "é", "##s", "##ing"]), "café") is None


@given(
    st.text(st.characters(exclude_categories=["Cs"]), min_size=1).filter(lambda text: text == text.strip())
)
def test_any_word_comes_back_from_its_bytes(word):
    token = BYTE_LEVEL_BPE.tokens_for(word)[0]
    assert token.isprintable()
    assert len(token) == 1 + len(word.encode())
    assert BYTE_LEVEL_BPE.word_of(token) == word


@pytest.mark.parametrize(
    "words",
    [
        ["Ġanni", "Ġunju", "anni", "żiemel"],
        ["##", "###", "▁", "▁▁", "Ġx", "Ġy", "x", *map(str, range(5000))],
    ],
)
def test_a_vocabulary_of_words_is_no_token_table(words):
    assert Vocabulary.of(words).token_scheme is None


@pytest.mark.parametrize("name", ["t.txt", "t.bin", "t.npz", "t.safetensors"])
def test_a_saved_table_is_still_one(tmp_path, name):
    table_of(TABLES["byte-level"]).reduce(3).save(tmp_path / name)
    assert ee.load(tmp_path / name).near("café").remarks[0].used == "ĠcafÃ©"


@pytest.mark.parametrize("other", [*TABLES.values(), WORDS])
def test_two_models_are_paired_on_whole_words(table, other):
    second = table_of(other[::-1], seed=1)
    result = ee.pair(table, "king", "café", reduced=second)
    assert result.original.dot_product == pytest.approx(table.vectors[0] @ table.vectors[4], rel=1e-5)
    assert result.reduced.dot_product == pytest.approx(second.vectors[-1] @ second.vectors[-5], rel=1e-5)

    pairing = pair_up(table, second)
    assert list(pairing.before.vocabulary) == (other if other == table.words else WORDS)
    assert (
        ee.compare(table, pairing, 0).original.cosine.ids
        == ee.compare(table, pairing, "KING").original.cosine.ids
    )


def test_a_fragment_is_compared_with_the_same_fragment():
    first, second = table_of(TABLES["byte-level"]), table_of(TABLES["byte-level"][1:], seed=1)
    assert ee.compare(first, second, 6).query == "token:king"
    with pytest.raises(ee.UnknownWordError, match=r"'king' is in .* but not in"):
        ee.compare(first, second, "king")


def test_benchmarks_score_whole_words_and_no_pieces(table, tmp_path):
    pairs = [("king", "queen"), ("man", "woman"), ("café", "paris"), ("king", "man"), ("king", "ked")]
    (tmp_path / "p.csv").write_text("".join(f"{a},{b},{n}.5\n" for n, (a, b) in enumerate(pairs)), "utf-8")
    plain = ee.Space(WORDS, table.vectors[:6])
    scores = [
        [
            (row["score"], row["covered"], row["by_alias"])
            for row in ee.evaluate(one, pairs=tmp_path / "p.csv").rows()
        ]
        for one in (table, plain)
    ]
    assert scores[0] == scores[1]
    assert scores[0][0][1:] == (4, 0)


def test_the_answer_names_the_token():
    found = table_of(TABLES["byte-level"]).near("king")
    assert "'king' is read as the token 'Ġking'." in str(found)
    assert json.loads(json.dumps(found.to_dict()))["remarks"][0]["used"] == "Ġking"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k", ["king"]),
        ("CAF", ["café"]),
        ("man + q", ["man + queen"]),
        ("Ġq", ["Ġqueen"]),
        ("token:k", ["token:king", "token:ked"]),
    ],
)
def test_completion_offers_whole_words(text, expected):
    completer = Completer(Vocabulary.of(TABLES["byte-level"]))
    assert [kept + word for kept, word in completer.complete(text)] == expected
