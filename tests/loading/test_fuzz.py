"""Damaged files give a sound model or one clean line. ``EMBEXPLORE_FUZZ_ROUNDS`` makes the run longer."""

import gzip
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
from loading import samples
from loading.samples import MATRIX, WORDS
from reference import datapath

from embexplore.errors import EmbexploreError
from embexplore.loading.convert import read_into_memory
from embexplore.loading.sources.request import Request

ROUNDS = int(os.environ.get("EMBEXPLORE_FUZZ_ROUNDS", "120"))
SPLINTERS = [
    b"\n",
    b" ",
    b'"',
    b",",
    b"\t",
    b"\r",
    b"-",
    b"0",
    b"9" * 12,
    b"\0" * 4,
    b"\xff" * 4,
    b"\xff\xff\xff\x7f",
]


def fasttext_pickle():
    gensim = pytest.importorskip("gensim.models")
    return pickle.dumps(gensim.FastText([WORDS], vector_size=2, min_count=1, bucket=5).wv, 5)


SEEDS = {
    "text": lambda: {"v": samples.text(header="5 3")},
    "glove": lambda: {"v": samples.text(["a b", "1", '"', "d", "e"])},
    "csv": lambda: {"v": samples.table(['a"', "b,", "c\nd", "e", "f"])},
    "projector": lambda: {"tensors.tsv": "0.5\t1\n2\t3.5\n", "metadata.tsv": "word\tn\na\t1\nb\t2\n"},
    "binary": lambda: {"v": samples.binary(end=b"\n")},
    "gzip": lambda: {"v": gzip.compress(samples.binary())},
    "zip": lambda: {"v": samples.zipped({"a": "read me", "b": samples.text()})},
    "tar": lambda: {"v": samples.tarred({"b": samples.text()}, "w")[:1536]},
    "npz": lambda: {"v": samples.npz(words=np.array(WORDS, object), vectors=MATRIX, scales=MATRIX[:, 0])},
    "spacy": lambda: samples.spacy_files({"a": 1, "b": 0, "B": 0, 432: 4}),
    "safetensors": lambda: {"v": samples.tensors({"embeddings": MATRIX, "scales": MATRIX[:, 0]}, WORDS)},
    "transformer": lambda: {
        "model.safetensors": samples.tensors({"wte.weight": MATRIX}),
        "tokenizer.json": '{"model": {"vocab": {"a": 0, "b": 1}}, "added_tokens": [{"id": 3, "content": "c"}]}',
    },
    "parquet": lambda: {"v": samples.parquet({"word": WORDS, "vector": MATRIX.tolist()})},
    "fasttext": lambda: {"v": Path(datapath("toy-model.bin")).read_bytes()},
    "old pickle": lambda: {"v": Path(datapath("word2vec_pre_kv_py2")).read_bytes()},
    "new pickle": lambda: {"v": fasttext_pickle()},
}


def damaged(content, chance):
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(chance.randint(1, 3)):
        at = int(len(data) * chance.random() ** 2)  # Headers come first, and have the most to go wrong.
        splinter = chance.choice([*SPLINTERS, *(chance.randbytes(1) for _ in SPLINTERS), b""])
        data[at : at + chance.choice([len(splinter)] * 8 + [0, 1, 7, len(data)])] = splinter
    return bytes(data)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", SEEDS)
def test_damage(put, notices, monkeypatch, kind):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    files, chance, errors = SEEDS[kind](), random.Random(kind), []
    for _ in range(ROUNDS):
        victim = chance.choice(sorted(files))
        folder = put({**files, victim: damaged(files[victim], chance)})
        try:
            model = read_into_memory(Request(str(folder / "v" if "v" in files else folder), kind))
        except EmbexploreError as error:
            errors.append(str(error))
            continue
        assert len(set(model.vocabulary)) == len(model.matrix) > 0
        assert np.isfinite(model.matrix).all()
        del model  # Windows cannot overwrite a file that is still mapped.
    assert errors
    assert all(message.isprintable() for message in errors + notices)
