"""Every form of an answer says how its words were read, and what its space was fitted for."""

import csv
import io
import json

import numpy as np
import pytest
from matplotlib.text import Text

import embexplore as ee
from embexplore.display.spreadsheet import write_csv
from embexplore.queries.query import unknown_words
from embexplore.queries.remarks import Remark, remark_paragraphs
from embexplore.reduction.method import Caveat, MatrixMethod
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.model import Model
from embexplore.vectors.vocabulary import Vocabulary

WORDS = [
    "tambem",
    "coração",
    "rei",
    "Lisboa",
    "São",
    "Sao",
    "Paulo",
    "Sao_Paulo",
    "SaoPaulo",
    *map(str, range(40)),
]
CAVEAT = Caveat("Fitted to these very lists, it keeps 12% of others.", {"kept": 0.12})
SAID = {
    "coracao": "'coracao' has no vector of its own: it shares that of 'tambem'; did you mean 'coração'?",
    "lisboa": "'lisboa' is not in the vocabulary as typed: using 'Lisboa'.",
    "reizinho": "'reizinho' is not in the vocabulary: its vector is built from subwords.",
}
RESULTS = {
    "near": lambda space, small, word: small.near(word),
    "cosmul": lambda space, small, word: small.near(f"{word} + rei", cosmul=True),
    "compare": lambda space, small, word: ee.compare(space, small, word),
    "pair": lambda space, small, word: ee.pair(space, "rei", word, reduced=small),
    "odd": lambda space, small, word: ee.odd(space, ["rei", "Paulo", word], reduced=small),
}
FIGURES = {
    "plane": lambda space, small, word: ee.plots.plane(space, small, word, 3),
    "slide": lambda space, small, word: ee.plots.plane(space, small, word, 3, only="after"),
    "flow": lambda space, small, word: ee.plots.flow(space, small, word, 3),
    "map": lambda space, small, word: ee.plots.map(small, ["rei", "Paulo", word]),
}


class Fitted(MatrixMethod):
    name = "fitted"
    fits_neighbors = True

    def matrix(self, rows, options):
        return rows.matrix()[:, : options.dims]

    def caveat(self, before, after, options):
        return CAVEAT


@pytest.fixture(scope="module")
def space():
    matrix = np.random.default_rng(0).standard_normal((len(WORDS), 6)).astype(np.float32)

    def subwords(word):
        return matrix[2] + 1 if word == "reizinho" else None

    vocabulary = Vocabulary.of(WORDS, {"coracao": 0, "REI": 2})
    return ee.Space(BaseSpace.of(Model(vocabulary, matrix, "pt", "test", subwords=subwords)))


def table_text(result):
    return " ".join(str(result).split())


def figure_text(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


def json_remarks(result):
    return json.loads(json.dumps(result.to_dict()))["remarks"]


@pytest.mark.parametrize("word", SAID)
@pytest.mark.parametrize("kind", RESULTS)
def test_the_table_json_and_csv_say_how_a_word_was_read(space, kind, word):
    result = RESULTS[kind](space, space.reduce(3), word)
    assert SAID[word] in table_text(result)
    assert [(remark["word"], remark["text"]) for remark in json_remarks(result)] == [(word, SAID[word])]
    assert {row["remarks"] for row in result.rows()} == {SAID[word]}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_plain_word_has_no_remarks(space, kind):
    result = RESULTS[kind](space, space.reduce(3), "REI" if kind != "odd" else "Lisboa")
    assert not result.remarks
    assert "remarks" not in result.rows()[0]


def test_one_csv_of_many_queries_has_one_set_of_columns(space):
    stream = io.StringIO()
    write_csv((row for found in space.near_many(["rei", "coracao"], 1) for row in found.rows()), stream)
    assert [row["remarks"] for row in csv.DictReader(io.StringIO(stream.getvalue()))] == ["", SAID["coracao"]]


@pytest.mark.parametrize("kind", [*RESULTS, "info"])
def test_results_carry_the_caveat(space, kind):
    small = space.reduce(3, Fitted())
    result = small.info() if kind == "info" else RESULTS[kind](space, small.rounded("int8"), "Lisboa")
    text = (
        CAVEAT.text
        if kind == "info"
        else f"{CAVEAT.text} Those figures are from before the rounding to int8."
    )
    assert text in table_text(result)
    assert [(one["kind"], one["text"], one["figures"]) for one in json_remarks(result)] == [
        ("caveat", text, CAVEAT.figures)
    ]


def test_the_caveat_survives_pairing_with_another_model(space):
    other = ee.Space(WORDS[:20], space.vectors[:20])
    assert CAVEAT.text in table_text(ee.compare(other, space.reduce(3, Fitted()), "rei"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", FIGURES)
def test_figures_carry_remarks_and_the_caveat(space, kind):
    text = figure_text(FIGURES[kind](space, space.reduce(3, Fitted()), "coracao"))
    assert SAID["coracao"] in text
    assert CAVEAT.text in text


@pytest.mark.slow
def test_the_shepard_figure_carries_the_caveat(space):
    assert CAVEAT.text in figure_text(ee.plots.shepard(space, space.reduce(3, Fitted())))


def test_many_remarks_of_a_kind_are_counted():
    remarks = [Remark("token", f"{word}.", word) for word in "abcdef"]
    assert remark_paragraphs(remarks) == ["a. b. c. 3 more words are read as tokens."]
    assert remark_paragraphs(remarks[:4]) == ["a. b. c. d."]


@pytest.mark.parametrize("kind", [*RESULTS, "a listed query"])
def test_without_a_map_a_word_from_subwords_is_not_called_unknown(space, kind):
    ask = RESULTS.get(kind, lambda space, small, word: unknown_words(small, word))
    for small in (space.reduce(3, Fitted()), space.reduce(3, Fitted()).rounded("int8")):
        with pytest.raises(ee.QueryError, match="fitted has no map"):
            ask(space, small, "reizinho")
    with pytest.raises(ee.UnknownWordError):
        small.near("zzz")


@pytest.mark.parametrize("text", ["Sao Paulo", "São Paulo"])
def test_accents_do_not_change_the_suggestions(space, text):
    with pytest.raises(ee.UnknownWordError, match=r"did you mean 'Sao_Paulo' or 'SaoPaulo'\?"):
        space.near(text)


def test_a_list_says_which_of_its_words_borrow(space, caplog):
    space.near("rei", among=["coracao", "REI", "Paulo"])
    assert "1 listed word to another word's vector, such as 'coracao'" in caplog.text
