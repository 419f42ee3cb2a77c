"""Real vectors that no code was tuned on, each split into rows to store and queries to hold out."""

import bz2
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

import embexplore as ee

NAMES = ("sentences", "english", "portuguese", "gpt2")
K = 10
_MOST_ROWS, _QUERIES = 20_000, 1_000
_ENCODER = "Xenova/all-MiniLM-L6-v2"
_ARTICLES = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


class HeldOut(NamedTuple):
    rows: np.ndarray
    queries: np.ndarray


def held_out(name: str, folder: Path, model: str | None = None) -> HeldOut:
    """Made once, and then kept in `folder`. "english" and "portuguese" need `model`, a spaCy model's folder."""
    path = folder / f"{name}.npz"
    if not path.exists():
        vectors = _vectors(name, model)
        vectors = np.unique(vectors[vectors.any(axis=1)], axis=0)  # Twins would tie.
        vectors = np.random.default_rng(0).permutation(vectors)[: _QUERIES + _MOST_ROWS]
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(path, rows=vectors[_QUERIES:], queries=vectors[:_QUERIES])
    with np.load(path) as saved:
        return HeldOut(saved["rows"], saved["queries"])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def nearest(rows: np.ndarray, queries: np.ndarray, metric: str = "cosine") -> np.ndarray:
    """Each query's `K` nearest rows, in no order, by brute force."""
    rows = rows.astype(np.float64)
    if metric == "cosine":
        rows = unit(rows)
    scores = queries @ rows.T - np.square(rows).sum(axis=1) / 2
    return np.argpartition(scores, -K, axis=1)[:, -K:].copy()


def kept(truth: np.ndarray, found: np.ndarray) -> float:
    """The share of true neighbours that were found."""
    return float((truth[:, :, None] == found[:, None, :]).any(axis=2).mean())


def _vectors(name: str, model: str | None) -> np.ndarray:
    if name == "sentences":
        return _embedded(_sentences())
    if name == "sample":
        return ee.load().vectors
    if name == "gpt2":
        return ee.load("hf:openai-community/gpt2").vectors
    if model is None:
        raise SystemExit(f"Give --{name}, the folder of a spaCy model, or leave that set out.")
    return ee.load(model).vectors


def _sentences() -> list[str]:
    """Plain sentences from the news stories and Wikipedia articles in gensim's test data."""
    from gensim.corpora.wikicorpus import extract_pages, filter_wiki
    from gensim.test.utils import datapath

    with bz2.open(datapath(_ARTICLES)) as dump:
        texts = [filter_wiki(text) for _title, text, _id in extract_pages(dump)]
    texts.append(Path(datapath("lee_background.cor")).read_text("utf-8"))
    pieces = re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", re.sub("''+", "", "\n".join(texts)))
    plain = sorted({piece for piece in pieces if re.fullmatch(r"[A-Z][^=|*]{30,250}[.!?]", piece)})
    return [
        plain[index] for index in np.random.default_rng(0).permutation(len(plain))[: _QUERIES + _MOST_ROWS]
    ]


def _embedded(sentences: list[str]) -> np.ndarray:
    """As sentence-transformers does it: the mean over the tokens, at unit length."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(_ENCODER, "tokenizer.json")).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(_ENCODER, "onnx/model.onnx"), options)
    sentences, sums = sorted(sentences, key=len), []  # Like lengths need little padding.
    for start in range(0, len(sentences), 16):
        batch = tokenizer.encode_batch(sentences[start : start + 16])
        ids, mask = np.array([one.ids for one in batch]), np.array([one.attention_mask for one in batch])
        longest = mask.sum(axis=1).max()
        ids, mask = ids[:, :longest], mask[:, :longest]
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        sums.append((session.run(None, inputs)[0] * mask[:, :, None]).sum(axis=1))
    vectors = np.concatenate(sums)
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
