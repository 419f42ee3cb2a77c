import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from loading.samples import MATRIX, WORDS, assert_model, random_model, refusal, table, text

from embexplore.loading import limits, load_model

FRAME = pd.DataFrame(MATRIX, index=WORDS)
DIALECTS = {
    "glove": text(),
    "word2vec": text(header="5 3"),
    "trailing spaces": text(header="5 3", end=" \n"),
    "notepad": "\ufeff" + text(header="5 3", end="\r\n"),
    "mark without header": "\ufeff" + text(),
    "blank lines": "\n\n" + text(header="5 3", end="\n \n"),
    "no last newline": text(header="5 3").rstrip(),
    "aligned": text(number="{:9.3f}"),
    "indented": text(end="\n  "),
    "signs and exponents": text(number="{:+.4E}"),
    "whole numbers among fractions": text(number="{:g}"),
    "decimal commas": text(header="5 3").replace(".", ","),
    "comment": "# made on a rainy day\n" + text(header="5 3"),
    "title": "My small model\n" + text(header="5 3"),
    "column names": text(header="word x y z"),
    "tabs": text(gap="\t"),
    "tabs under a header": text(gap="\t", header="5 3"),
    "tabs and decimal commas": text(gap="\t").replace(".", ","),
    "a tab, then spaces": "".join(line.replace(" ", "\t", 1) for line in text().splitlines(True)),
    "tabs on some lines": text().replace(" ", "\t", 9),
    "csv": table(),
    "csv without heading": text(gap=","),
    "csv with spaces": text(gap=" , "),
    "csv all quoted": table(quoting=1),
    "csv with empty columns and rows": text(gap=",", header="word,x,y,z", end=",,\r\n") + ",,,,,\r\n",
    "csv with a title": "Animals,,,\n\n" + table(),
    "csv with a foreign heading": table(heading="palavra"),
    "csv with quoted decimal commas": table(quoting=1).replace(".", ","),
    "semicolons": "sep=;\n" + table(delimiter=";").replace(".", ","),
    "macintosh": table(lineterminator="\r"),
    "empty first column": "".join(f",{line}" for line in table().splitlines(True)),
    "heading formatted as numbers": text(gap=",", header="word,0.00,1.00,2.0E+00"),
    "r": text([f'"{word}"' for word in WORDS], header='"V1" "V2" "V3"'),
    "tabs all quoted": table(quoting=1, delimiter="\t"),
    "pandas": FRAME.to_csv(),
    "pandas tabs": FRAME.to_csv(sep="\t"),
    "pandas row numbers": FRAME.reset_index(names="word").to_csv(),
    "word last": FRAME.assign(word=WORDS).to_csv(index=False, lineterminator="\r\n"),
    "word last, no heading": FRAME.assign(word=WORDS).to_csv(index=False, header=False, sep="\t"),
    "word last, row numbers": pd.DataFrame(MATRIX).assign(palavra=WORDS).to_csv(),
    "word last, row numbers, no heading": pd.DataFrame(MATRIX).assign(w=WORDS).to_csv(header=False),
    "word last, shuffled rows": pd.DataFrame(MATRIX, [7, 2, 9, 4, 0], list("xyz")).assign(w=WORDS).to_csv(),
    "word last, decimal commas": FRAME.assign(word=WORDS).to_csv(index=False, sep=";", decimal=","),
    "pandas lists": pd.DataFrame({"text": WORDS, "embedding": MATRIX.tolist()}).to_csv(index=False),
}
matrices = arrays(
    np.float32,
    st.tuples(st.integers(1, 6), st.integers(1, 6)),
    elements=st.floats(width=32, allow_nan=False, allow_infinity=False),
)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_give_the_same_model(put, dialect):
    assert_model(load_model(put(DIALECTS[dialect])))


@pytest.mark.parametrize(
    "words",
    [
        ["\u00a0", "a\u0085b", "\u2028", "\u3000", "x\u2009y"],
        ['"', "#", "nan", "null", "1990"],
        ["new york", "r$ 0,0", "route 66", "a  b", "emu"],
        ["1", "2", "3", "4", "5"],
        ["fox", " ", "", "a\rb", "3.14"],
        [",", ";", "1,5", "|", "a,b,c,d,e"],
    ],
)
@pytest.mark.parametrize("header", [None, "5 3"])
def test_odd_words_stay_as_they_are(put, words, header):
    assert_model(load_model(put(text(words, header=header))), words)


@pytest.mark.parametrize("layout", [{"header": "5 3"}, {"gap": "\t"}, {"gap": ","}])
def test_words_that_all_end_in_a_number(put, layout):
    words = [f"doc {row}" for row in range(5)]
    assert_model(load_model(put(text(words, **layout))), words)


@pytest.mark.slow
@given(matrices, st.data())
def test_csv_holds_any_word_and_any_number(put, matrix, data):
    any_word = st.text(st.characters(codec="utf-8") | st.sampled_from('",;\t\r\n 01.['), max_size=6)
    words = data.draw(st.lists(any_word, min_size=len(matrix), max_size=len(matrix), unique=True))
    assert_model(load_model(put(table(words, matrix))), words, matrix)


@pytest.mark.slow
@given(matrices, st.data())
def test_word2vec_text_holds_any_word_without_gaps(put, matrix, data):
    letters = st.characters(codec="utf-8", exclude_characters=" \t\r\n") | st.sampled_from('",;01.|')
    word = st.text(letters, min_size=1, max_size=6)
    words = data.draw(st.lists(word, min_size=len(matrix), max_size=len(matrix), unique=True))
    content = text(words, matrix, header="{} {}".format(*matrix.shape))
    assert_model(load_model(put(content)), words, matrix)


@pytest.mark.parametrize("quoting", [0, 1])
def test_odd_words_in_the_last_column(put, quoting):
    words = ["[CLS]", 'a,"b', "1990", "", "new york"]
    assert_model(load_model(put(FRAME.assign(word=words).to_csv(index=False, quoting=quoting))), words)


def test_numbers_are_rounded_twice_as_gensim_does(put):
    just_above_a_tie = "1.00000005960464477539062500001"
    model = load_model(put(f"a {just_above_a_tie} 1e-46\nb .5 5.\n"))
    assert_model(model, "ab", [[1, 0], [0.5, 5]])


@pytest.mark.parametrize("gap", [" ", ","])
def test_a_file_of_many_chunks(put, gap):
    words, matrix = random_model(1500, 120)
    lines = text(words, matrix, gap=gap, end="\r\n").splitlines(True)
    assert_model(load_model(put("".join(lines))), words, matrix)
    lines[1400] = lines[1400].replace(".", ":", 1)
    path = put("".join(lines))
    assert "line 1,401" in refusal(path)
    assert_model(load_model(path, limit=1400), words[:1400], matrix[:1400])


def test_a_long_first_word_does_not_make_text_binary(put):
    words = ["a" * 70_000, "b"]
    assert_model(load_model(put(text(words, MATRIX[:2, :2], header="2 2"))), words, MATRIX[:2, :2])


def test_one_dimension_is_not_mistaken_for_a_header(put):
    assert_model(load_model(put("7 3\n8 0.5\n")), ["7", "8"], [[3], [0.5]])


def test_a_row_of_whole_numbers_like_the_next_is_no_header(put):
    assert_model(load_model(put("7 2 9\n8 1 4\n")), ["7", "8"], [[2, 9], [1, 4]])


def test_a_vector_that_counts_up_is_not_a_heading(put):
    assert_model(load_model(put("a,1,2,3\nb,0.5,0.5,0.5\n")), "ab", [[1, 2, 3], [0.5] * 3])


@pytest.mark.parametrize("promised", [4, 2_000_000])
def test_a_wrong_count_loads_every_row_and_gives_both(put, notices, promised):
    assert_model(load_model(put(text(header=f"{promised} 3"))))
    assert notices == [f"vectors: The header says {promised:,} words, but the file has 5, and all were read."]


def test_a_repeated_word_keeps_its_first_row_and_does_not_use_up_the_limit(put, notices):
    path = put(text(["a", "b", "a", "c", "b"]))
    assert_model(load_model(path), "abc", MATRIX[[0, 1, 3]])
    assert "2 rows" in notices[0]
    assert_model(load_model(path, limit=3), "abc", MATRIX[[0, 1, 3]])


def test_encodings(put, notices):
    latin = put(text().encode("cp1252"))
    assert load_model(latin).vocabulary[2] == "\\xe9lan"
    assert "--encoding" in notices[0]
    assert_model(load_model(latin, encoding="cp1252"))
    wide = put(table().encode("utf-16"))
    assert "--encoding utf-16" in refusal(wide)
    assert_model(load_model(wide, encoding="UTF16"))
    assert "'klingon'" in refusal(wide, encoding="klingon")


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        ("a 1 2 3\nb 7\nc 1 2 3\n", "line 2"),
        ("a\nb 1 2 3\nc 1 2 3\n", "line 1"),
        ("a 1 2 3\n\nb 1 2x 3\nc 1 2 3\n", "line 3: '2x'"),
        ("a 1 2 3\nb 1 2 3\nnew york 1 2\n", "line 3"),
        ("a 0,5 1,5\nb 0,5 1.234\n", "'1.234'"),
        ("a,1,2,3\nb,1,,3\nc,1,2,3\n", "line 2"),
        ("a,1,2,3\nb,1,2,3,4\nc,1,2,3\n", "line 2"),
        ("a,1,2,3\nb,,,\nc,1,2,3\n", "line 2"),
        ('a,1,2\n"b\nb",1,2\nc,1,2\n"d,1,2\ne,1,2\n', "line 5: a quotation mark"),
        ("word,x,y,z\na,1,2,3\nb,1,(1.25),3\nc,1,(2.5),3\n", "line 3: '(1.25)' is not a number"),
        ("word,0,1,2\na,1,1.25-,3\nb,1,2.5-,3\nc,1,2,3\n", "line 2: '1.25-' is not a number"),
        ("a;1;2;5%\nb;1;2;6%\n", "line 1: '5%'"),
        ("a,(1),(2),(3)\nb,1,2,3\nc,1,2,3\n", "line 1: '(1)'"),
        ("a,NOUN,1,2\nb,VERB,3,4\n", "column 1 ('a') and column 2 ('NOUN')"),
        ("x,y,word\n1.5,2,a\n3.5,7\n5,6,c\n", "line 3"),
        ("x,y,word\n1.5,2,a\n3.5,7,8,b\n5,6,c\n", "line 3"),
        ("a 1 2\nb nan 2\n", "'b'"),
        ("a 1 2\nb 1e39 2\n", "too large for float32"),
        (text(header="5 300"), "300 dimensions"),
        ("a −0.5 1 2\nb −0.5 1 2\n", "line 1: '−0.5'"),
        ("a\t1\t2\nb\tabout 1\t2\nc\t1\t2\n", "line 2"),
        ("2 90\na 4:0.5 8:1\nb 9:2\n", "sparse"),
        ("Once upon a time\nthere was a fox\n", "does not look like word vectors"),
        ("\n<!DOCTYPE html>\n<p>Not found", "web page"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "LFS"),
        (" \n", "empty"),
    ],
)
def test_bad_files_are_refused_with_the_cause(put, content, mention):
    assert mention in refusal(put(content))


@pytest.mark.slow
def test_a_download_cut_anywhere_never_gives_a_wrong_number(put):
    whole = text(header="5 3").encode()
    for size in range(whole.index(b"owl") + 1, len(whole) - 6):
        path = put(whole[:size], f"cut{size}")
        if whole[size - 1 : size] == b"\n":
            rows = whole[:size].count(b"\n") - 1
            assert_model(load_model(path), WORDS[:rows], MATRIX[:rows])
        else:
            assert "incomplete" in refusal(path)


@pytest.mark.slow
def test_limits(put):
    assert "65,536" in refusal(put("a" + " 1" * (limits.WIDEST + 1)))
    assert load_model(put("a" + " 1" * limits.WIDEST)).matrix.shape == (1, limits.WIDEST)
    assert "100,000" in refusal(put("a" * (limits.LONGEST_WORD + 1) + " 1 2\n"))
    assert "4.0 MB" in refusal(put(gzip.compress(b"a" * 30_000_000, 1)))
    assert "4.0 MB" in refusal(put(gzip.compress(text(*random_model(900, 9)).encode() + b"a" * 9_000_000, 1)))


@pytest.mark.parametrize(
    ("tensors", "metadata"),
    [("tensors.tsv", "metadata.tsv"), ("x.tsv", "x_metadata.tsv"), ("x_tensor.tsv", "x_metadata.tsv")],
)
@pytest.mark.parametrize(
    "labels", ["\n".join(WORDS), "n\tWord\n" + "".join(f"1\t{word}\n" for word in WORDS)]
)
def test_projector(put, tensors, metadata, labels):
    folder = put({tensors: FRAME.to_csv(sep="\t", header=False, index=False), metadata: labels})
    assert_model(load_model(folder / tensors))
    assert_model(load_model(folder))
    assert_model(load_model(folder, limit=2), WORDS[:2], MATRIX[:2])


@pytest.mark.parametrize(
    "matrix", [[[1, 1], [0, 1], [2, 5]], [[0, 1, 2], [1, 0, 0], [2, 5, 1]], [[1], [2], [3]]]
)
def test_a_projector_matrix_of_whole_numbers_has_no_header_and_no_words(put, matrix):
    words = ["word", " b", '"c"']
    rows = "".join("\t".join(map(str, row)) + "\n" for row in matrix)
    assert_model(load_model(put({"tensors.tsv": rows, "metadata.tsv": "\n".join(words)})), words, matrix)


@pytest.mark.parametrize("row_numbers", [False, True])
@pytest.mark.parametrize("heading", [False, True])
def test_a_bare_table_takes_labels(put, row_numbers, heading):
    path = put(pd.DataFrame(MATRIX + 0.01).to_csv(index=row_numbers, header=heading))
    assert_model(load_model(path, labels=put("\n".join(WORDS), "words")), matrix=MATRIX + 0.01)
    assert "4 words" in refusal(path, labels=put("\n".join(WORDS[:4]), "words"), limit=1)


def test_labels_are_refused_where_there_are_words(put):
    assert "own words" in refusal(put(text()), labels=put("\n".join(WORDS), "words"))
