"""Small files of odd words come back whole, or are refused. None is misread.

Each is written here, from a seed, by code that shares nothing with the readers.
"""

import csv
import io
import random

import pytest

from embexplore.errors import FileError
from embexplore.loading.convert import read_into_memory
from embexplore.loading.sources.request import Request
from embexplore.loading.tables.judgements import read_questions, read_ratings
from embexplore.loading.tables.wordlists import read_word_list

pytestmark = pytest.mark.slow

ROUNDS = 150
PLAIN = ["fox", "owl", "élan", "yak", "emu", "rio", "mar"]
LIKE_NUMBERS = ["nan", "NA", "null", "50%", "5%", "$3", "(1)", "1.2.3"]
MARKS = ['"', ",", ";", "|", "...", "[CLS]", "##ing", "a,b", "word", "text"]
PHRASES = ["Apollo 13", "Toy Story 3", "Pixel 7", "Xbox 360", "Python 3.11", "Blade Runner 2049"]
SENTENCES = ["Well, I think so.", "No, thanks", "In 1990, we moved", "One, two, three", "First; then second"]


def as_text(rows, separator):
    if separator in " \t":
        return "".join(separator.join(map(str, row)) + "\n" for row in rows)
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def some(chance, *pools):
    pool = chance.choice(pools)
    return chance.sample(pool, chance.randint(1, len(pool)))


def vectors(chance, count):
    dims, values = chance.choice([1, 2, 3, 7]), chance.choice([[0, 1], [4, 90, -2], [0.5, -1.25, 3.75]])
    return [chance.choices(values, k=dims) for _ in range(count)]


def model_in(path):
    model = read_into_memory(Request(str(path), path.name))
    return list(model.vocabulary), model.matrix.tolist()


@pytest.mark.parametrize("separator", [",", " "])
def test_the_layouts_that_save_writes_always_open(put, separator):
    chance = random.Random(separator)
    for _ in range(ROUNDS):
        words = some(chance, LIKE_NUMBERS, MARKS, PLAIN + MARKS, ["0", "1", "2", "0.5", "1e5", "sep=,"])
        matrix = vectors(chance, len(words))
        dims = len(matrix[0])
        first = ["word", *range(dims)] if separator == "," else [len(words), dims]
        rows = [[word, *map(float, row)] for word, row in zip(words, matrix, strict=True)]
        assert model_in(put(as_text([first, *rows], separator))) == (words, matrix)


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_models_are_whole_or_refused(put, separator):
    chance, opened = random.Random(separator), 0
    for _ in range(ROUNDS):
        words = some(chance, PLAIN, LIKE_NUMBERS, PLAIN + LIKE_NUMBERS, PHRASES)
        matrix = vectors(chance, len(words))
        dims = range(len(matrix[0]))
        top = chance.choice([[], [["word", *dims]], [["", *dims]], [["token", *(dim + 1 for dim in dims)]]])
        rows = [[word, *row] for word, row in zip(words, matrix, strict=True)]
        try:
            model = model_in(put(as_text(top + rows, separator)))
        except FileError:
            continue
        assert model == (words, matrix)
        opened += 1
    assert opened > 0.8 * ROUNDS


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_no_line_of_a_benchmark_is_lost(put, separator):
    chance = random.Random(separator)
    for _ in range(ROUNDS):
        pools = [PLAIN, PLAIN, PLAIN, LIKE_NUMBERS + PLAIN[:2]]
        chance.shuffle(pools)
        questions = [tuple(map(chance.choice, pools)) for _ in range(chance.randint(1, 6))]
        assert read_questions(put(as_text(questions, separator)))[0] == questions
        pairs, ratings = [one[:2] for one in questions], chance.choices([1.5, 0.5], k=len(questions))
        rows = [[*pair, rating] for pair, rating in zip(pairs, ratings, strict=True)]
        assert read_ratings(put(as_text(rows, separator)), None)[:2] == (pairs, ratings)


def test_a_list_keeps_whole_lines_or_names_both_readings(put):
    chance, errors = random.Random(0), []
    for _ in range(ROUNDS):
        lines = some(chance, PHRASES, SENTENCES, PLAIN + PHRASES, PLAIN + MARKS, LIKE_NUMBERS)
        try:
            assert read_word_list(put("\n".join(lines))) == lines
        except FileError as error:
            errors.append(str(error))
    assert len(errors) < 0.25 * ROUNDS
    assert all("--list-column line" in error for error in errors)
