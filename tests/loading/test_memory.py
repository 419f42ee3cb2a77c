import numpy as np
import pandas as pd
import pytest
from loading.samples import MATRIX, WORDS, assert_model
from scipy import sparse

from embexplore.errors import OptionError
from embexplore.loading import model_from_arrays


@pytest.mark.parametrize(
    "matrix", [MATRIX.tolist(), np.asfortranarray(MATRIX), pd.DataFrame(MATRIX, dtype=object)]
)
@pytest.mark.parametrize("words", [WORDS, np.array(WORDS), pd.Index(WORDS), dict.fromkeys(WORDS).keys()])
def test_anything_like_a_list_and_a_matrix(words, matrix):
    assert_model(model_from_arrays(words, matrix))


def test_the_callers_array_is_neither_changed_nor_shared():
    mine = MATRIX.copy()
    view = mine.view()
    view.flags.writeable = False
    models = [model_from_arrays(WORDS, mine), model_from_arrays(WORDS, view)]
    mine[:] = 0
    for model in models:
        assert_model(model)


def test_a_mapped_file_is_copied(tmp_path):
    np.save(tmp_path / "m.npy", MATRIX)
    model = model_from_arrays(WORDS, np.load(tmp_path / "m.npy", mmap_mode="r"))
    np.load(tmp_path / "m.npy", mmap_mode="r+")[:] = 0
    assert_model(model)


ROWS = {WORDS[row]: row for row in (3, 0, 4, 2, 1)}


@pytest.mark.parametrize(
    "words",
    [
        ROWS,
        pd.Series(ROWS),
        {row: word for word, row in ROWS.items()},
        {word: np.int64(row + 1) for word, row in ROWS.items()},
        dict(zip(WORDS, MATRIX, strict=True)),
        pd.Series(WORDS, [3, 0, 4, 2, 1]),
    ],
)
def test_row_numbers_are_obeyed_and_a_column_goes_by_position(words):
    assert_model(model_from_arrays(words, MATRIX))


def test_a_repeated_word_gets_a_notice(notices):
    assert_model(model_from_arrays(list("abacb"), MATRIX), "abc", MATRIX[[0, 1, 3]])
    assert "'a'" in notices[0]


@pytest.mark.parametrize(
    ("words", "matrix", "mention"),
    [
        (["a", "b"], [[1], [np.nan]], "'b'"),
        (["a", "b"], [[1e39], [1]], "'a'"),
        (["a", "b"], np.ma.masked_equal([[1], [2]], 2), "'b'"),
        (["a", "b"], [[1, 2], [3]], "one length"),
        (["a", "b"], [1, 2], "two axes"),
        (["a", "b"], [["1"], ["2"]], "real numbers"),
        (["a", "b"], np.zeros((2, 0)), "0 dimensions"),
        (["a", "b"], sparse.eye_array(2), "sparse"),
        (WORDS, MATRIX.T, "Transpose"),
        (WORDS[:4], MATRIX, "4 words"),
        ([], np.zeros((0, 3)), "empty"),
        ({"a": 90, "b": 7}, [[1], [2]], "row numbers"),
        ("ab", [[1], [2]], "not a str"),
        ({"a", "b"}, [[1], [2]], "not a set"),
        (["a", float("nan")], [[1], [2]], "row 1"),
    ],
)
def test_mistakes(words, matrix, mention):
    with pytest.raises(OptionError, match=mention):
        model_from_arrays(words, matrix)
