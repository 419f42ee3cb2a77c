import io

import numpy as np
import pytest
from loading.samples import npy, refusal

from embexplore.errors import FileError
from embexplore.loading import load_model
from embexplore.loading.tables.wordlists import read_word_list

WORDS = ["fox", "new york", "a,b", "élan"]
SAVED = [
    "fox\nnew york\na,b\nélan",
    "\ufefffox\r\nnew york\r\na,b\r\nélan\r\n",
    "\nfox \n\nnew york\t\na,b\n \nélan\n\n\n",
    'fox\nnew york\n"a,b"\nélan\n',
    "fox\rnew york\ra,b\rélan\r",
    '"fox"\n"new york"\n"a,b"\n"élan"\n',
    'fox,,\nnew york,,\n"a,b",,\nélan,,\n',
    'count,Word\n1,fox\n2,new york\n3,"a,b"\n4,élan\n',
    "word\tcount\nfox\t1\nnew york\t2\na,b\t3\nélan\t4\n",
]


@pytest.fixture
def labels(put):
    def read(content, count):
        return list(load_model(put(npy(np.eye(count))), labels=put(content, "labels")).vocabulary)

    return read


@pytest.mark.parametrize("content", SAVED)
def test_lists_as_people_save_them(put, labels, content):
    assert read_word_list(put(content)) == WORDS
    assert labels(content, 4) == WORDS


def test_a_typed_list_keeps_its_repeats_and_odd_words(put):
    assert read_word_list(put('word\r  #\r"\r,\rword\u00a0\rking - man\r')) == [
        "word",
        "#",
        '"',
        ",",
        "word",
        "king - man",
    ]


def test_columns_without_a_known_heading(put, labels, notices):
    content = "fox,12\nowl,7\nemu,3\n"
    assert read_word_list(put(content)) == labels(content, 3) == ["fox", "owl", "emu"]
    assert all("Left out column 2" in notice for notice in notices)
    with pytest.raises(FileError, match=r"several columns.*--list-column"):
        read_word_list(put("fox,noun\nrun,verb\nred,adjective\n"))
    assert read_word_list(put("fox,noun\nrun,verb\n"), word_column="2") == ["noun", "verb"]
    assert read_word_list(put("1,000\n2,000\nParis, France\n")) == ["1,000", "2,000", "Paris, France"]


def test_a_typed_list_from_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a\nb\n")))
    assert read_word_list("-") == ["a", "b"]


def test_a_typed_list_in_another_encoding(put):
    for encoding, mention in (("cp1252", "line 4"), ("utf-16", "UTF-16")):
        with pytest.raises(FileError, match=f"{mention}.* Save the words as UTF-8") as caught:
            read_word_list(put(SAVED[0].encode(encoding)))
        assert "--encoding" not in str(caught.value)


def test_a_typed_list_that_is_empty_or_missing(put, tmp_path):
    with pytest.raises(FileError, match="empty"):
        read_word_list(put("\ufeff\r\n"))
    with pytest.raises(FileError, match="nowhere"):
        read_word_list(tmp_path / "nowhere")


@pytest.mark.parametrize(
    "tokens",
    [
        ["the", " the", "the ", " "],
        ["a", "", "\u2028", "\x85"],
        ['"', '"a"', "b", "c"],
        ['"a"', "a", "b", "c"],
        ["word", "a", ",", ";"],
    ],
)
def test_labels_may_be_odd_tokens(labels, tokens):
    assert labels("\n".join(tokens) + "\n", 4) == tokens


def test_a_heading_is_dropped_only_if_it_says_so(put, labels):
    assert labels("Word\na\nb\n", 2) == ["a", "b"]
    matrix = put(npy(np.eye(2)))
    assert "If 'x' is a heading" in refusal(matrix, labels=put("x\na\nb\n", "labels"))
    assert "1 word" in refusal(matrix, labels=put("word\tcount\na\t1\n", "labels"))
