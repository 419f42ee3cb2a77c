"""What is more than words and numbers: row numbers, aliases, bytes that did not decode, and inputs."""

import numpy as np
import pyarrow.parquet
import pytest

import embexplore as ee
from embexplore.writing import save

MATRIX = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
MATRIX[3] = MATRIX[1]


@pytest.mark.parametrize("name", ["b.npy", "b.npz", "b.safetensors", "b.parquet"])
def test_a_matrix_with_no_labels_comes_back_row_for_row(tmp_path, name):
    np.savez(tmp_path / "a.npz", MATRIX)
    assert save(ee.load(tmp_path / "a.npz"), tmp_path / name) == [tmp_path / name]
    back = ee.load(tmp_path / name)
    assert back.words == ["0", "1", "2", "3", "4"]
    np.testing.assert_array_equal(back.vectors, MATRIX)


def test_old_words_do_not_name_the_rows_of_a_new_npy(tmp_path):
    paths = save(ee.Space(list("abcde"), MATRIX), tmp_path / "a.npy")
    assert paths[1].read_text() == "a\nb\nc\nd\ne\n"
    save(ee.Space(list("01234"), MATRIX), tmp_path / "a.npy", force=True)
    assert ee.load(tmp_path / "a.npy").words == list("01234")


def test_a_first_word_that_starts_with_a_byte_order_mark_keeps_it(tmp_path):
    words = ["\ufeffa", "a", "\ufeffb", "c", "d"]
    assert ee.load(save(ee.Space(words, MATRIX), tmp_path / "a.npy")[0]).words == words


def test_parquet_lists_each_rows_aliases(tmp_path, monkeypatch):
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)
    rng, words = np.random.default_rng(0), [f"w{row}" for row in range(700)]
    aliases = {f"a{place}": int(row) for place, row in enumerate(rng.integers(700, size=900))}
    arrays = {"words": words, "aliases": list(aliases), "alias_rows": list(aliases.values())}
    np.savez(tmp_path / "a.npz", vectors=rng.normal(size=(700, 2)), **arrays)
    table = pyarrow.parquet.read_table(save(ee.load(tmp_path / "a.npz"), tmp_path / "a.parquet")[0])
    assert table["word"].to_pylist() == words
    assert {key: row for row, keys in enumerate(table["aliases"].to_pylist()) for key in keys} == aliases


@pytest.mark.parametrize(
    ("name", "holder"),
    [("b.txt", "b.txt"), ("b.bin", "b.bin"), ("b.csv", "b.csv"), ("b.tsv", "b_metadata.tsv")],
)
def test_a_word_that_did_not_decode_gets_its_bytes_back(tmp_path, name, holder):
    (tmp_path / "a.txt").write_bytes(b"3 2\ncaf\xe9 1 2\ncaf\\xe9 3 4\ncaf\xc3\xa9 5 6\n")
    space = ee.load(tmp_path / "a.txt")
    save(space, tmp_path / name)
    written = (tmp_path / holder).read_bytes()
    assert all(word in written for word in (b"caf\xe9", b"caf\\xe9", b"caf\xc3\xa9"))
    assert ee.load(tmp_path / name).words == space.words


def test_the_projector_gets_no_file_of_one_dimension(tmp_path):
    with pytest.raises(
        ee.FileError, match=r"1 dimension, since the projector needs 2 or more. Save as \.npz"
    ):
        save(ee.Space(["a", "b"], [[1], [2]]), tmp_path / "a.tsv")
    assert not list(tmp_path.iterdir())


def test_vectors_replace_no_input_but_their_own_file(tmp_path):
    np.savez(tmp_path / "a.npz", MATRIX)
    (tmp_path / "words.txt").write_text("a\nb\nc\nd\ne\n")
    space = ee.load(tmp_path / "a.npz", labels=tmp_path / "words.txt").reduce(2)
    with pytest.raises(ee.OptionError, match="one of the files being read"):
        space.save(tmp_path / "words.txt", force=True)
    with pytest.raises(ee.OptionError, match="one of the files being read"):
        space.save_projection(tmp_path / "a.npz", force=True)
    assert (tmp_path / "words.txt").read_text() == "a\nb\nc\nd\ne\n"
    np.testing.assert_array_equal(np.load(tmp_path / "a.npz")["arr_0"], MATRIX)
