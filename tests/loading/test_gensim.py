"""gensim is the reference here: its own real files, and what it saves today."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("gensim")

from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import common_texts, datapath
from loading.samples import MATRIX, WORDS, assert_model, refusal

from embexplore.loading import load_model

UNKNOWN_WORDS = ["zzz", "преступность", "a", "😀 é", "long" * 30]
OLD_MODELS = [f"old_w2v_models/{path.name}" for path in sorted(Path(datapath("old_w2v_models")).iterdir())]


def keyed_vectors(words=WORDS):
    vectors = KeyedVectors(3)
    vectors.add_vectors(words, MATRIX)
    return vectors


def assert_same(model, reference):
    assert_model(model, reference.index_to_key, reference.vectors)
    for word in UNKNOWN_WORDS if getattr(reference, "bucket", 0) else []:
        if word not in reference.key_to_index and reference[word].any():
            np.testing.assert_array_equal(model.subwords(word), reference[word])


@pytest.mark.parametrize(
    "name",
    [
        "test_glove.txt",
        "word2vec_pre_kv_c",
        "lee_fasttext.vec",
        "crime-and-punishment.vec",
        "EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt",
        "pang_lee_polarity_fasttext.vec",
        "high_precision.kv.txt",
        "euclidean_vectors.bin",
        "poincare_vectors.bin",
    ],
)
def test_word2vec_files(name):
    options = {"binary": name.endswith(".bin"), "no_header": "glove" in name}
    reference = KeyedVectors.load_word2vec_format(
        datapath(name), unicode_errors="backslashreplace", **options
    )
    assert_same(load_model(datapath(name)), reference)


@pytest.mark.parametrize(
    "name", ["crime-and-punishment.bin", "lee_fasttext.bin", "lee_fasttext_new.bin", "non_ascii_fasttext.bin"]
)
def test_fasttext_files(put, name):
    reference = load_facebook_vectors(datapath(name))
    if name in ("crime-and-punishment.bin", "lee_fasttext_new.bin"):  # Here gensim departs from fastText.
        row = reference.key_to_index["</s>"]
        reference.vectors[row] = reference.vectors_vocab[row]
    packed = put(gzip.compress(Path(datapath(name)).read_bytes()))
    for source in (datapath(name), datapath(name), packed, packed):  # The second of each is cached.
        assert_same(load_model(source), reference)


@pytest.mark.parametrize("lengths", [(1, 2), (3, 6), (5, 5)])
def test_fasttext_in_every_form(tmp_path, lengths):
    trained = FastText(
        common_texts, vector_size=4, min_count=1, bucket=97, min_n=lengths[0], max_n=lengths[1]
    )
    trained.save(str(tmp_path / "model"), sep_limit=0)
    trained.wv.save(str(tmp_path / "kv"))
    save_facebook_model(trained, str(tmp_path / "bin"))
    for source in (tmp_path / "model", tmp_path / "kv", tmp_path / "bin", trained, trained.wv):
        assert_same(load_model(source), trained.wv)
    assert load_model(trained).subwords("") is None or lengths == (1, 2)


def test_fasttext_models_that_are_not_read(put):
    assert ".vec" in refusal(datapath("pang_lee_polarity_fasttext.bin"))
    assert "incomplete" in refusal(put(Path(datapath("lee_fasttext_new.bin")).read_bytes()[:50_000]))


class _Plain(pickle.Unpickler):
    """Today's gensim cannot open its oldest files, so read them with real NumPy and empty classes."""

    def find_class(self, module, name):
        if module.startswith(("gensim", "numpy.random")):
            return type(name, (), {"__init__": lambda *_: None, "__setstate__": _keep_state})
        return super().find_class("collections" if name == "defaultdict" else module, name)


def _keep_state(self, state):
    vars(self).update(state if isinstance(state, dict) else {})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    [
        *OLD_MODELS,
        "model-from-gensim-3.8.0.w2v",
        "old_keyedvectors_320.dat",
        "word2vec_pre_kv_py3_4",
        "word2vec_pre_kv_sep_py2",
        "word2vec_pre_kv_sep_py3",
    ],
)
def test_pickles_of_every_age(name):
    with Path(datapath(name)).open("rb") as file:
        saved = _Plain(file, encoding="latin-1").load()
    state = vars(getattr(saved, "wv", saved))
    matrix = (
        np.load(datapath(f"{name}.syn0.npy")) if "sep" in name else state.get("vectors", state.get("syn0"))
    )
    assert_model(load_model(datapath(name)), state["index2word"], matrix)


@pytest.mark.parametrize("protocol", [0, 2, 3, 4, 5])
def test_every_pickle_protocol(put, protocol):
    assert_model(load_model(put(pickle.dumps(keyed_vectors(list(np.array(WORDS))), protocol))))


@pytest.mark.parametrize(("name", "beside"), [("m", "m.wv.vectors.npy"), ("m.gz", "m.gz.wv.vectors.npz")])
def test_arrays_beside_the_pickle(tmp_path, name, beside):
    trained = Word2Vec(common_texts, vector_size=4, min_count=1)
    trained.save(str(tmp_path / name), sep_limit=0)
    assert_same(load_model(tmp_path / name), trained.wv)
    assert_same(load_model(tmp_path), trained.wv)
    (tmp_path / beside).unlink()
    assert beside in refusal(tmp_path / name)


def test_a_pickle_that_names_another_callable_is_refused_without_running_it(put, tmp_path):
    class Errand:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    for protocol in (0, 2, 5):
        assert "refused" in refusal(put(pickle.dumps(Errand(), protocol)))
    assert not (tmp_path / "ran").exists()


def test_nor_does_a_callable_inside_gensim_run(put, tmp_path):
    from gensim import utils

    class Errand:
        def __reduce__(self):
            return utils.pickle, ("content", str(tmp_path / "ran"))

    assert "no gensim word vectors" in refusal(put(pickle.dumps(Errand())))
    assert not (tmp_path / "ran").exists()


def test_keyed_vectors_in_memory():
    vectors = keyed_vectors([1, 2, 3, "a", "b"])
    model = load_model(vectors, limit=4)
    vectors.vectors[:] = 0
    assert_model(model, "123a", MATRIX[:4])
    assert "KeyedVectors" in refusal({"fox": [1, 2]})


def test_a_file_saved_from_a_mapped_load(tmp_path):
    keyed_vectors(WORDS).save(str(tmp_path / "first.kv"), separately=["vectors"])
    mapped = type(keyed_vectors(WORDS)).load(str(tmp_path / "first.kv"), mmap="r")
    mapped.save(str(tmp_path / "second.kv"))
    assert b"memmap" in (tmp_path / "second.kv").read_bytes()
    assert_model(load_model(tmp_path / "second.kv"))


def test_an_object_may_change_under_an_open_model():
    vectors = pytest.importorskip("gensim.models").FastText([WORDS], vector_size=2, min_count=1, bucket=5).wv
    model, rows, unknown = load_model(vectors), vectors.vectors.copy(), vectors["foxes"].copy()
    vectors.vectors[:], vectors.vectors_ngrams[:] = 0, 0
    np.testing.assert_array_equal(model.matrix, rows)
    np.testing.assert_allclose(model.subwords("foxes"), unknown, rtol=1e-5)
