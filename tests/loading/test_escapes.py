import pickle
from itertools import permutations

import numpy as np
import pytest

from embexplore.loading import load_model


def text_of(raw_words):
    return b"".join(b"%b %d.5 1.5\n" % (raw, row) for row, raw in enumerate(raw_words))


def binary_of(raw_words):
    rows = (raw + b" " + np.float32([row + 0.5, 1.5]).tobytes() + b"\n" for row, raw in enumerate(raw_words))
    return b"%d 2\n" % len(raw_words) + b"".join(rows)


def bytes_of(model):
    return [model.undecoded.get(word) or word.encode() for word in model.vocabulary]


@pytest.mark.parametrize("form", [text_of, binary_of])
@pytest.mark.parametrize("cached", [True, False])
def test_a_word_that_did_not_decode_keeps_its_bytes(put, monkeypatch, form, cached):
    if not cached:
        monkeypatch.setenv("EMBEXPLORE_CACHE", str(put("a file, not a folder", "obstacle") / "cache"))
    path = put(form([b"cat", b"caf\xe9", "thé".encode(), rb"tab\x09", b"\xd0\xb4\xd0"]))
    for model in (load_model(path), load_model(path), pickle.loads(pickle.dumps(load_model(path)))):
        assert model.undecoded == {r"caf\xe9": b"caf\xe9", r"д\xd0": b"\xd0\xb4\xd0"}
    assert load_model(path, limit=2).undecoded == {r"caf\xe9": b"caf\xe9"}
    assert load_model(path, encoding="latin-1").undecoded == {}


def test_a_clean_model_keeps_nothing_more(put, cache_path):
    assert load_model(put(text_of([b"cat", rb"caf\xe9"]))).undecoded == {}
    assert not list(cache_path.rglob("undecoded*"))


@pytest.mark.parametrize(
    "raw_words", list(permutations([b"a\xe9\xe8", b"a\xe9\\xe8", rb"a\xe9\xe8", rb"a\xe9\xe8#2"]))
)
def test_words_that_only_read_alike_all_keep_their_rows(put, notices, raw_words):
    model = load_model(put(text_of(raw_words)))
    assert bytes_of(model) == list(raw_words)
    assert model.matrix[:, 0].tolist() == [0.5, 1.5, 2.5, 3.5]
    assert any("read the same as escapes" in notice for notice in notices)
    assert not any("Left out" in notice for notice in notices)


def test_a_true_repeat_is_still_left_out(put, notices):
    model = load_model(put(text_of([b"cat", b"caf\xe9", rb"caf\xe9", b"caf\xe9", rb"caf\xe9"])))
    assert list(model.vocabulary) == ["cat", r"caf\xe9", r"caf\xe9#2"]
    assert any("Left out 2 rows" in notice for notice in notices)


def test_tables_labels_and_arrays_keep_the_bytes_too(put, tmp_path):
    raw_words = [b"cat", b"caf\xe9", rb"caf\xe9"]
    table = put(b"word,x,y\n" + b"".join(raw + b",0.5,1.5\n" for raw in raw_words), "table.csv")
    np.save(tmp_path / "bare.npy", np.eye(3))
    np.savez(tmp_path / "arrays.npz", words=np.array(raw_words), vectors=np.eye(3))
    labelled = load_model(tmp_path / "bare.npy", labels=put(b"\n".join(raw_words), "labels"))
    for model in (load_model(table), labelled, load_model(tmp_path / "arrays.npz")):
        assert bytes_of(model) == raw_words
