import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from loading.samples import (
    MATRIX,
    WORDS,
    assert_model,
    binary,
    murmur,
    npy,
    npz,
    parquet,
    random_model,
    refusal,
    spacy_files,
    tensors,
)

from embexplore.loading import load_model

INTEGERS = (MATRIX * 8).astype(np.int8)
SCALES = np.array([0.1, 0.2, 0.3, 0.4, 0.5], np.float32)
TOKENIZER = json.dumps({"model": {"vocab": {word: row for row, word in reversed(list(enumerate(WORDS)))}}})


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_word2vec_binary_over_many_chunks(put, end):
    words, matrix = random_model(3000, 200)
    assert_model(load_model(put(binary(words, matrix, end=end))), words, matrix)


@pytest.mark.slow
@given(st.integers(1, 4), st.integers(1, 4), st.sampled_from([b"", b"\n"]), st.data())
def test_word2vec_binary_holds_any_numbers(put, count, dims, end, data):
    number = st.floats(width=32, allow_nan=False, allow_infinity=False) | st.sampled_from([0.7, 1e-5])
    matrix = np.reshape(
        data.draw(st.lists(number, min_size=count * dims, max_size=count * dims)), (count, dims)
    )
    assert_model(load_model(put(binary(WORDS[:count], matrix, end=end))), WORDS[:count], matrix)


def test_words_cut_inside_a_character_stay_apart(put, notices):
    model = load_model(put(binary([b"a\xc3", b"a\xc4", "b", "c", "d"])))
    assert_model(model, ["a\\xc3", "a\\xc4", "b", "c", "d"])
    assert "2 words" in notices[0]


def test_a_huge_count_allocates_nothing(put):
    assert_model(load_model(put(binary(count=10**15))))


def test_damaged_binary_files(put):
    assert "incomplete" in refusal(put(binary()[:-1]))
    assert "65,536" in refusal(put(b"1 999999999\na \x00\x01\x02\x03"))
    words, matrix = random_model(50, 20)
    assert "float32" in refusal(put(binary(words, matrix).replace(b"50 20", b"50 10", 1)))


@pytest.mark.parametrize("phrase", ["new york", "new hat", "new south wales"])
def test_a_phrase_in_a_binary_file_is_refused_rather_than_misread(put, phrase):
    words, matrix = random_model(50, 20)
    words[7] = phrase
    assert "starting 'new'" in refusal(put(binary(words, matrix)))


@pytest.mark.parametrize("matrix", [MATRIX, MATRIX.astype(">f8"), np.asfortranarray(MATRIX), INTEGERS])
def test_npy_with_labels(put, matrix):
    assert_model(load_model(put(npy(matrix)), labels=put("\n".join(WORDS), "words")), matrix=matrix)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "arrays",
    [
        {"words": WORDS, "vectors": MATRIX.astype(np.float16)},
        {"arr_0": MATRIX, "arr_1": [word.encode() for word in WORDS], "about": "animals"},
        {"vocab": np.array(WORDS, object), "embeddings": MATRIX, "other": np.eye(2)},
    ],
)
def test_npz(put, save, arrays):
    assert_model(load_model(put(npz(save, **arrays))))


def test_npz_with_scales_and_aliases(put):
    extras = {"scales": SCALES, "aliases": ["Fox", "YAK", "Emu", "b"], "alias_rows": [0, 3, 4, 0]}
    path = put(npz(words=["a", "b", "a", "c", "d"], vectors=INTEGERS, **extras))
    model = load_model(path)
    assert_model(model, "abcd", (INTEGERS * SCALES[:, None])[[0, 1, 3, 4]])
    assert list(model.vocabulary.items())[4:] == [("Fox", 0), ("YAK", 2), ("Emu", 3)]
    assert dict(load_model(path, limit=3).vocabulary.items()) == {"a": 0, "b": 1, "c": 2, "Fox": 0, "YAK": 2}


def test_a_vocabulary_indexed_in_parts_finds_every_key(put, monkeypatch):
    monkeypatch.setattr("embexplore.loading.distinct._MOST_LOOSE", 7)
    monkeypatch.setattr("embexplore.loading.contents.CHUNK", 100)
    words = [f"é{number}" for number in np.random.default_rng(0).integers(40, size=90)]
    matrix, distinct = random_model(90, 2)[1], list(dict.fromkeys(words))
    model = load_model(put(npz(words=words, vectors=matrix, aliases=["x", words[0]], alias_rows=[1, 1])))
    assert_model(model, distinct, matrix[[words.index(word) for word in distinct]])
    assert [model.vocabulary.row_of(key) for key in [*distinct, "x", "y"]] == [*range(len(distinct)), 1, None]
    assert model.vocabulary.alias_count == 1


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        (npy(MATRIX[0]), "(3,)"),
        (npy(MATRIX.astype(complex)), "complex"),
        (npy(np.array({"fox": 1})), "pickled"),
        (npz(words=WORDS[:4], vectors=MATRIX), "4 words and 5 vectors"),
        (npz(words=WORDS, left=MATRIX, right=MATRIX), "left and right"),
        (npz(words=WORDS, vectors=INTEGERS, scales=SCALES[:2]), "scales"),
        (npz()[:-30], "incomplete"),
        (tensors({"layer.bias": MATRIX, "layer.gain": MATRIX}), "layer.bias and layer.gain"),
        (tensors({"embeddings": MATRIX}), "tokenizer.json"),
        (tensors({"embeddings": MATRIX}, WORDS[:4]), "4 words"),
        (tensors({"embeddings": MATRIX}, WORDS)[:-1], "incomplete"),
        (tensors({"wte.weight": INTEGERS}, WORDS), "quantised"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arrays_are_refused_with_the_cause(put, content, mention):
    assert mention in refusal(put(content))


def test_safetensors_with_its_own_words(put):
    assert_model(load_model(put(tensors({"embeddings": MATRIX.astype(np.float16)}, WORDS))))
    path = put(tensors({"embeddings": INTEGERS, "scales": SCALES}, WORDS))
    assert_model(load_model(path), matrix=INTEGERS * SCALES[:, None])


PADDED = np.vstack([MATRIX, np.zeros((3, 3), np.float32)])
UNIGRAM = {
    "model": {"vocab": [[word, -1.0] for word in WORDS[:4]]},
    "added_tokens": [{"id": 4, "content": "emu"}, {"id": 99, "content": "<no row>"}],
}
FOLDERS = {
    "gpt": {
        "model.safetensors": tensors({"wpe.weight": PADDED, "wte.weight": MATRIX}),
        "tokenizer.json": TOKENIZER,
    },
    "bert, padded": {
        "model.safetensors": tensors({"bert.embeddings.word_embeddings.weight": PADDED}),
        "vocab.txt": "\n".join(WORDS),
        "2_Dense/model.safetensors": tensors({"linear.weight": MATRIX}),
    },
    "t5": {
        "model.safetensors": tensors({"encoder.embed_tokens.weight": PADDED, "shared.weight": MATRIX}),
        "tokenizer.json": json.dumps(UNIGRAM),
    },
    "sharded bfloat16": {
        "model.safetensors.index.json": json.dumps(
            {"weight_map": {"model.embed_tokens.weight": "2.safetensors"}}
        ),
        "2.safetensors": tensors({"model.embed_tokens.weight": (MATRIX.view("u4") >> 16).astype("u2")}),
        "vocab.json": json.dumps({word: row for row, word in enumerate(WORDS)}),
    },
    "static": {
        "0_StaticEmbedding/model.safetensors": tensors({"embedding.weight": MATRIX}),
        "0_StaticEmbedding/tokenizer.json": TOKENIZER,
    },
    "nilc": {"embeddings.safetensors": tensors({"embeddings": MATRIX}), "vocab.txt": "\r\n".join(WORDS)},
}


@pytest.mark.parametrize("kind", FOLDERS)
def test_model_folders(put, kind):
    assert_model(load_model(put(FOLDERS[kind])))


def test_model2vec_maps_and_weights_its_rows(put):
    mapping = np.array([1, 0, 1, 1, 0], np.int64)
    file = tensors({"embeddings": MATRIX[:2], "mapping": mapping, "weights": SCALES})
    model = load_model(put({"model.safetensors": file, "tokenizer.json": TOKENIZER}))
    assert_model(model, matrix=MATRIX[mapping] * SCALES[:, None])


def test_an_index_cannot_point_outside_its_folder(put):
    put(tensors({"embeddings": MATRIX}, WORDS), "outside.safetensors")
    index = json.dumps({"weight_map": {"embeddings": "../outside.safetensors"}})
    assert "missing" in refusal(put({"model.safetensors.index.json": index}))


@pytest.mark.parametrize(
    "table",
    [
        {"token": WORDS, "vector": MATRIX.tolist(), "count": range(5), "language": ["en"] * 5},
        {"v": pa.array(MATRIX.tolist(), pa.list_(pa.float32(), 3)), "w": pa.array(WORDS).dictionary_encode()},
        pd.DataFrame(MATRIX, index=WORDS),
        pd.DataFrame(MATRIX, columns=["d0", "d1", "d2"]).assign(word=WORDS, frequency=0.5),
        pd.DataFrame(MATRIX, columns=list("xyz")).assign(word=WORDS, id=range(5)),
    ],
)
def test_parquet(put, table):
    assert_model(load_model(put(parquet(table))))


@pytest.mark.parametrize(
    ("table", "mention"),
    [
        ({"word": ["a", "b"], "vector": [[1.0, 2.0], [3.0]]}, "'b'"),
        ({"word": ["a", "b"], "vector": [[1.0, 2.0], None]}, "'b'"),
        ({"word": ["a", "b"], "x": [1.0, None]}, "'b'"),
        ({"word": ["a", None], "x": [1.0, 2.0]}, "row 2"),
        ({"left": ["a"], "right": ["b"], "x": [1.0]}, "'left' and 'right'"),
        ({"word": ["a"]}, "no column of vectors"),
    ],
)
def test_bad_parquet(put, table, mention):
    assert mention in refusal(put(parquet(table)))


def test_spacy_orders_rows_by_their_first_keys_and_keeps_the_rest_as_aliases(put):
    assert murmur("king") == 7464393751932445219
    keys = {"king": 3, 432: 0, "King": 3, "eight ch": 4, "a rather long ñame": 1, 456: 0}
    folder = put(spacy_files(keys), "package/version")
    for source in (folder, folder.parent, folder / "vocab", folder / "vocab" / "vectors"):
        model = load_model(source)
        assert_model(model, ["king", "number", "eight ch", "a rather long ñame"], MATRIX[[3, 0, 4, 1]])
        assert list(model.vocabulary.items())[4:] == [("King", 0), ("_", 1)]


def test_an_installed_spacy_model_is_found_but_not_imported(put, tmp_path, monkeypatch):
    put({"__init__.py": "raise SystemExit", "meta.json": "{}"}, "xx_toy_web_md")
    put(spacy_files({word: row for row, word in enumerate(WORDS)}), "xx_toy_web_md/xx_toy_web_md-1.0")
    monkeypatch.syspath_prepend(tmp_path)
    assert_model(load_model("xx_toy_web_md"))
    assert "spacy download xx_toy_web_lg" in refusal("xx_toy_web_lg")


def test_spacy_models_without_a_word_list(put):
    assert "floret" in refusal(put(spacy_files({}, mode="floret")))
    assert "no word vectors" in refusal(put(spacy_files({}, np.zeros((0, 0)))))
