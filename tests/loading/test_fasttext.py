import os
import struct
import subprocess
import sys

import numpy as np
import pytest
from reference import datapath

from embexplore.loading import load_model

BUCKETS, DIMS = 53, 4
RAW_WORDS = [b"</s>", b"cat", "café".encode(), b"caf\xe9", b"\x80\xbfx", b"\xa9", "猫😀".encode(), b"a"]


def table_for(words, seed=0):
    return np.random.default_rng(seed).normal(size=(len(words) + BUCKETS, DIMS)).astype(np.float32)


def fasttext_bin(words, table, shortest=3, longest=6):
    settings = struct.pack("<12id", DIMS, 5, 5, 1, 5, 1, 2, 2, BUCKETS, shortest, longest, 100, 1e-4)
    counts = struct.pack("<3i2q", len(words), len(words), 0, 1000, -1)
    dictionary = b"".join(word + struct.pack("<xqb", 1, 0) for word in words)
    matrix = struct.pack("<?2q", False, *table.shape) + table.tobytes()
    return struct.pack("<2i", 793712314, 12) + settings + counts + dictionary + matrix


def buckets_of(raw, shortest=3, longest=6):
    """One n-gram at a time, in plain integers."""
    characters = []
    for byte in b"<" + raw + b">":
        if 0x80 <= byte < 0xC0:
            characters[-1].append(byte)
        else:
            characters.append([byte])
    for start in range(len(characters)):
        for size in range(shortest, min(longest, len(characters) - start) + 1):
            if size == 1 and start in (0, len(characters) - 1):
                continue
            state = 2166136261
            for character in characters[start : start + size]:
                for byte in character:
                    state = (state ^ (byte if byte < 128 else byte + 0xFFFFFF00)) * 16777619 % 2**32
            yield state % BUCKETS


def expected_rows(words, table, *lengths):
    rows = []
    for row, raw in enumerate(words):
        buckets = [] if raw == b"</s>" else buckets_of(raw, *lengths)
        rows.append(table[[row, *(len(words) + bucket for bucket in buckets)]].mean(axis=0))
    return rows


def expected_unknown(raw, table):
    return table[-BUCKETS:][list(buckets_of(raw))].mean(axis=0)


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize("lengths", [(1, 2), (3, 6), (5, 5)])
def test_a_words_raw_bytes_are_hashed_and_the_end_of_sentence_has_no_ngrams(put, lengths, encoding):
    table = table_for(RAW_WORDS)
    model = load_model(put(fasttext_bin(RAW_WORDS, table, *lengths)), encoding=encoding)
    np.testing.assert_allclose(model.matrix, expected_rows(RAW_WORDS, table, *lengths), atol=1e-6)
    np.testing.assert_array_equal(model.matrix[0], table[0])


@pytest.mark.parametrize("encoding", ["utf-8", "cp852"])
def test_an_unknown_word_is_hashed_in_the_models_encoding(put, encoding):
    path = put(fasttext_bin([b"cat"], table := table_for([b"cat"])))
    for _ in ("converted", "cached"):
        subwords = load_model(path, encoding=encoding).subwords
        expected = expected_unknown("který".encode(encoding), table)
        np.testing.assert_allclose(subwords("který"), expected, atol=1e-6)
        assert subwords("</s>") is None
        assert (subwords("猫猫") is None) == (encoding == "cp852")


@pytest.mark.parametrize("name", ["crime-and-punishment", "lee_fasttext"])
def test_the_end_of_sentence_is_as_in_the_vec_file_that_fasttext_wrote(name):
    binary, text = (load_model(datapath(name + ending)) for ending in (".bin", ".vec"))
    row = binary.vocabulary.row_of("</s>")
    assert text.vocabulary[row] == "</s>"
    np.testing.assert_allclose(binary.matrix[row], text.matrix[row], rtol=1e-4)


@pytest.mark.parametrize("cached", [True, False])
def test_training_the_file_anew_does_not_reach_an_open_model(put, monkeypatch, cached):
    if not cached:
        monkeypatch.setenv("EMBEXPLORE_CACHE", str(put("a file, not a folder", "obstacle") / "cache"))
    path = put(fasttext_bin(RAW_WORDS, table := table_for(RAW_WORDS)))
    models = [load_model(path), load_model(path)]
    put(fasttext_bin(RAW_WORDS, retrained := table_for(RAW_WORDS, seed=1)))
    for model in models:
        np.testing.assert_allclose(model.subwords("dogs"), expected_unknown(b"dogs", table), atol=1e-6)
    expected = expected_unknown(b"dogs", retrained)
    np.testing.assert_allclose(load_model(path).subwords("dogs"), expected, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("cached", [True, False])
def test_emptying_the_file_does_not_kill_the_process(put, cached):
    script = (
        "import sys, embexplore; space = embexplore.load(sys.argv[1]); open(sys.argv[1], 'wb').close();"
        "print(space.model.subwords('dogs')[0])"
    )
    path = put(fasttext_bin(RAW_WORDS, table := table_for(RAW_WORDS)))
    environment = os.environ if cached else os.environ | {"EMBEXPLORE_CACHE": str(path / "cache")}
    printed = subprocess.check_output([sys.executable, "-c", script, path], env=environment)
    assert float(printed) == pytest.approx(expected_unknown(b"dogs", table)[0], abs=1e-6)
