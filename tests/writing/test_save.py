import json
import tempfile
import tracemalloc
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from reference import datapath
from safetensors import safe_open

import embexplore as ee
from embexplore._support.text import quote
from embexplore.display.spreadsheet import from_text
from embexplore.writing import check_target, dtypes_for, keyed, rows_written, save, tensors, to_gensim

NAMES = [
    "a.txt",
    "a.vec.gz",
    "a.bin",
    "a.bin.gz",
    "a.kv",
    "a.npz",
    "a.safetensors",
    "a.csv",
    "a.csv.gz",
    "a.tsv",
    "a.npy",
    "a.parquet",
]
SHARING = ("a.npz", "a.safetensors", "a.parquet")
ODD_WORDS = [
    "word",
    "0",
    "1",
    "0.5",
    "nan",
    "#",
    '"',
    '"a"',
    "'",
    "=1+1",
    "'=a",
    "-",
    ",",
    ";",
    "|",
    "[a]",
    "sep=,",
]
ODD_WORDS += [
    "",
    " ",
    "a b",
    " a",
    "a\t",
    "\n",
    "a\r",
    "\0",
    "\x85",
    "\xa0",
    "\u2028",
    "\ufeffa",
    "\ud800",
    "\\xe9",
]
FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False)


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path_factory, monkeypatch):
    """Opening a new file takes longer as the cache fills."""
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(tmp_path_factory.mktemp("cache")))


def read_elsewhere(path):
    """The words and the matrix, by the tool that the format is for, if it is installed."""
    kind = path.suffixes[0]
    if kind in (".txt", ".vec", ".bin", ".kv"):
        if not find_spec("gensim"):
            return None
        from gensim.models import KeyedVectors

        load_other = KeyedVectors.load_word2vec_format
        kv = KeyedVectors.load(str(path)) if kind == ".kv" else load_other(path, binary=kind == ".bin")
        assert kv.key_to_index == {key: row for row, key in enumerate(kv.index_to_key)}
        return kv.index_to_key, kv.vectors
    if kind == ".csv":
        frame = pd.read_csv(path, dtype={"word": object}, na_filter=False)
        return [from_text(word) for word in frame.pop("word")], frame.to_numpy(np.float32)
    if kind == ".tsv":
        words = path.with_name("a_metadata.tsv").read_bytes().decode().split("\n")[:-1]
        return words, np.loadtxt(path, np.float32, delimiter="\t", ndmin=2)
    if kind == ".npy":
        matrix, beside = np.load(path), path.with_name("a.words.txt")
        if not beside.exists():
            return [str(row) for row in range(len(matrix))], matrix
        return beside.read_bytes().decode().split("\n")[:-1], matrix
    if kind == ".parquet":
        table = pyarrow.parquet.read_table(path)
        return table["word"].to_pylist(), np.stack(table["vector"].to_numpy())
    if kind == ".npz":
        with np.load(path, allow_pickle=False) as file:
            words, matrix, scales = file["words"].tolist(), file["vectors"], file.get("scales")
    else:
        with safe_open(path, "np") as file:
            words, matrix = json.loads(file.metadata()["words"]), file.get_tensor("embeddings")
            scales = file.get_tensor("scales") if matrix.dtype == np.int8 else None
    return words, matrix if scales is None else matrix * scales[:, None]


def assert_holds(path, words, matrix):
    space = ee.load(path)
    for found_words, found in filter(None, [(space.words, space.vectors), read_elsewhere(path)]):
        assert found_words == words
        np.testing.assert_array_equal(found, matrix)


def random_space(count=40, dims=6):
    return ee.Space([f"w{row}" for row in range(count)], np.random.default_rng(0).normal(size=(count, dims)))


@st.composite
def tables(draw, words):
    keys = draw(st.lists(words, min_size=1, max_size=5, unique=True))
    shape = len(keys), draw(st.integers(1, 5))
    return keys, draw(arrays(np.float32, shape, elements=FLOATS | st.sampled_from([0.0, 1.0, 2.0])))


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(tables(st.text(st.characters(categories=["L"]), min_size=1, max_size=6)))
@example((["a", "b"], np.float32([[7.0385307e-26, 1e-45, -0.0], [-7.0385307e-26, 3.4028235e38, 0.1]])))
def test_ordinary_words_and_any_numbers_come_back_exactly(name, table):
    assume(name != "a.tsv" or table[1].shape[1] > 1)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        assert_holds(save(ee.Space(*table), Path(folder, name))[0], *table)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in NAMES if not name.endswith(".gz")])
@settings(max_examples=35)
@given(tables(st.sampled_from(ODD_WORDS) | st.text(max_size=4)))
def test_odd_words_come_back_exactly_or_are_refused_with_a_format_that_holds_them(name, table):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            path = save(ee.Space(*table), Path(folder, name))[0]
        except ee.FileError as error:
            assert not list(Path(folder).iterdir())
            path = save(ee.Space(*table), Path(folder, "a" + str(error).split()[-2]))[0]
        assert_holds(path, *table)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.txt", "a.bin", "a.csv", "a.tsv", "a.npy"])
def test_each_odd_word_far_down_a_file_comes_back_or_is_named(tmp_path, name):
    plain, refusals = random_space(300, 3), {}
    for index, word in enumerate(ODD_WORDS):
        words, path = [*plain.words[:-1], word], tmp_path / str(index) / name
        path.parent.mkdir()
        try:
            save(ee.Space(words, plain.vectors), path)
        except ee.FileError as error:
            refusals[word] = str(error)
        else:
            assert_holds(path, words, plain.vectors)
    assert all(f"the word {quote(word)}." in message for word, message in refusals.items())
    assert not refusals.keys() & {"word", "0.5", "nan", "#", '"', "=1+1", ","}


@pytest.mark.parametrize(
    ("name", "word", "remedy"),
    [
        ("a.txt", "new york", ".npz"),
        ("a.bin", "new york", ".npz"),
        ("a.tsv", "a\tb", ".npz"),
        ("a.npz", "a\0", ".safetensors"),
    ],
)
def test_a_word_that_does_not_fit_is_named(tmp_path, name, word, remedy):
    with pytest.raises(ee.FileError) as error:
        save(ee.Space(["cat", word], np.eye(2)), tmp_path / name)
    assert f"the word {quote(word)}. Save as {remedy} instead" in str(error.value)
    assert not list(tmp_path.iterdir())


def test_csv_holds_phrases_and_keeps_formulas_as_text(tmp_path):
    words = ["=1+1", "'=1+1", "-ing", "@home", "new york", 'say "hi", then\nleave', " padded "]
    (path,) = save(ee.Space(words, np.eye(7, 2)), tmp_path / "a.csv")
    assert path.read_text().startswith("word,0,1\n'=1+1,1.0,0.0\n''=1+1,0.0,1.0\n'-ing,")
    assert_holds(path, words, np.eye(7, 2))


def test_apostrophes_stay_in_a_csv_under_another_header(tmp_path):
    (tmp_path / "a.csv").write_text("token,x,y\n'=a,0.5,1.5\ncat,2.5,3.5\n")
    assert ee.load(tmp_path / "a.csv").words == ["'=a", "cat"]


@pytest.mark.parametrize("name", NAMES)
def test_a_reduced_space_of_many_blocks(tmp_path, name, monkeypatch):
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)
    small = random_space(700).reduce(3, "pca")
    assert_holds(save(small, tmp_path / name)[0], small.words, small.vectors)


@pytest.mark.parametrize("name", ["a.npz", "a.safetensors", "a.kv", "a.npy", "a.parquet"])
@pytest.mark.parametrize("dtype", ["float16", "int8"])
def test_lower_precision(tmp_path, name, dtype, monkeypatch):
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)
    space = random_space(301, 99)
    if dtype not in dtypes_for(name):
        with pytest.raises(ee.OptionError, match=r"int8, which .* cannot hold: save as \.npz or \.safe"):
            save(space, tmp_path / name, dtype=dtype)
        return
    path = save(space, tmp_path / name, dtype=dtype)[0]
    scales = np.abs(space.vectors).max(axis=1, keepdims=True) / np.float32(127)
    expected = (
        space.vectors.astype(np.float16) if dtype == "float16" else np.rint(space.vectors / scales) * scales
    )
    assert_holds(path, space.words, expected)
    assert path.stat().st_size < 1.2 * space.vectors.size * np.dtype(dtype).itemsize


@pytest.fixture
def aliased(tmp_path):
    arrays = {
        "words": ["king", "cat"],
        "vectors": np.eye(2),
        "aliases": ["Cat", "monarch"],
        "alias_rows": [1, 0],
    }
    np.savez(tmp_path / "source.npz", **arrays)
    return ee.load(tmp_path / "source.npz")


@pytest.mark.parametrize("name", NAMES)
def test_every_key_is_written(tmp_path, aliased, name, caplog):
    back = ee.load(save(aliased, tmp_path / name)[0])
    assert [back[key].tolist() for key in ("king", "monarch", "cat", "Cat")] == [
        [1, 0],
        [1, 0],
        [0, 1],
        [0, 1],
    ]
    assert len(back) == rows_written(aliased, name) == (2 if name in SHARING else 4)
    assert ("2 are copies" in caplog.text) == (name not in SHARING)


def test_to_gensim_has_every_key_and_its_own_matrix(aliased):
    kv = to_gensim(aliased)
    assert kv.index_to_key == ["king", "cat", "Cat", "monarch"]
    assert kv.most_similar("king", topn=1) == [("monarch", 1.0)]
    kv["king"] = np.float32([5, 5])
    kv["dog"] = np.float32([1, 2])
    assert (len(kv), aliased["king"].tolist()) == (5, [1, 0])


def test_the_loss_of_subwords_is_told(tmp_path, caplog):
    save(ee.load(datapath("lee_fasttext_new.bin")), tmp_path / "a.bin")
    assert "Subwords cannot be kept in a.bin" in caplog.text


def test_a_large_kv_keeps_its_matrix_where_gensim_can_map_it(tmp_path, monkeypatch):
    monkeypatch.setattr(keyed, "_FEWEST_VALUES_APART", 10)
    space = random_space()
    paths = save(space, tmp_path / "a.kv")
    assert [path.name for path in paths] == ["a.kv", "a.kv.vectors.npy"]
    mapped = pytest.importorskip("gensim.models").KeyedVectors.load(str(paths[0]), mmap="r")
    assert isinstance(mapped.vectors, np.memmap)
    assert_holds(paths[0], space.words, space.vectors)


@pytest.mark.parametrize(
    ("name", "metadata"),
    [
        ("tensors.tsv", "metadata.tsv"),
        ("a_tensor.tsv", "a_metadata.tsv"),
        ("vectors.tsv", "vectors_metadata.tsv"),
    ],
)
def test_the_projector_gets_its_metadata(tmp_path, name, metadata):
    space = random_space()
    assert save(space, tmp_path / name) == [tmp_path / name, tmp_path / metadata]
    assert ee.load(tmp_path / name).words == space.words
    (tmp_path / name).unlink()
    with pytest.raises(ee.FileError, match=f"{metadata}: it already exists"):
        check_target(tmp_path / name)


@pytest.mark.parametrize("name", NAMES)
def test_writing_over_the_file_that_is_being_read(tmp_path, name):
    (path, *_) = save(random_space(), tmp_path / name)
    small = ee.load(path).reduce(2)
    save(small, path, force=True)
    assert_holds(path, small.words, small.vectors)


@pytest.mark.parametrize(
    ("name", "dtype", "message"),
    [
        ("a.xlsx", None, "does not say which format"),
        ("a.npz.gz", None, "Add .gz to compress .txt"),
        ("a.txt", "float16", r"save as \.npz, \.safetensors, \.parquet, \.kv or \.npy"),
        ("a.npz", "int4", "choose float32"),
    ],
)
def test_bad_targets_are_refused_before_any_work(tmp_path, name, dtype, message):
    with pytest.raises(ee.OptionError, match=message):
        check_target(tmp_path / name, dtype=dtype)


def test_numbers_that_do_not_fit_leave_no_file(tmp_path):
    space = ee.Space(["a", "b"], np.full((2, 4), 3e38))
    with pytest.raises(ee.OptionError, match="too large for float16"):
        save(space, tmp_path / "a.npz", dtype="float16")
    with pytest.raises(ee.OptionError, match="'a' grows past"):
        save(space.reduce(1), tmp_path / "a.txt")
    assert not list(tmp_path.iterdir())


def test_vocabularies_too_large_for_a_format_are_refused(tmp_path, monkeypatch):
    plain = random_space(1000, 2)
    space = ee.Space(["x" * 100_000, *plain.words[1:]], plain.vectors)
    with pytest.raises(ee.FileError, match=r"word 'xxx.*400.0 MB. Save as \.safetensors"):
        save(space, tmp_path / "a.npz")
    monkeypatch.setattr(tensors, "_LONGEST_HEADER", 1000)
    with pytest.raises(ee.FileError, match=r"header is limited to 1.0 kB. Save as \.parquet"):
        save(space, tmp_path / "a.safetensors")


@pytest.mark.parametrize("name", ["a.txt", "a.kv", "a.npz", "a.safetensors", "a.npy"])
def test_no_whole_copy_is_made(tmp_path, name, monkeypatch):
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)
    monkeypatch.setattr("embexplore._support.parallel.worker_count", lambda: 2)
    monkeypatch.setattr(keyed, "_FEWEST_VALUES_APART", 10)
    monkeypatch.setattr("embexplore.writing.saving._misreading", lambda *_: None)
    small = random_space(12_000, 200).reduce(190, "truncate")
    tracemalloc.start()
    try:
        save(small, tmp_path / name)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 12_000 * 190 * 4 / 2


@pytest.mark.parametrize("dtype", [np.float16, np.dtype("float16"), np.int8])
def test_numpy_dtypes_work_like_their_names(tmp_path, dtype):
    space = ee.Space(["a", "b"], [[0.1, 2], [3, 4]])
    by_type = space.save(tmp_path / "a.safetensors", dtype=dtype)[0]
    by_name = space.save(tmp_path / "b.safetensors", dtype=np.dtype(dtype).name)[0]
    assert by_type.read_bytes() == by_name.read_bytes()
    with pytest.raises(ee.OptionError, match="dtype is 'float64'"):
        space.save(tmp_path / "c.npz", dtype=np.float64)
