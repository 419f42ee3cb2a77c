"""Lays out each data set once, in every form that a job needs."""

import shutil
from pathlib import Path

import numpy as np

import embexplore as ee
from benchmarks import job
from embexplore.queries.lookup import query_for

NAMES = ("sample", "english", "gpt2", "wide", "synthetic")
_SYNTHETIC_WORDS = 3_000_000
_WIDE_SHAPE = (5000, 3072)
_QUERIES = 2000


def prepare(name: str, root: Path, english: str | None) -> Path:
    folder = root / name
    if (folder / "ready").exists():
        return folder
    from gensim.test.utils import datapath

    folder.mkdir(parents=True, exist_ok=True)
    space = _source(name, english)
    space.save(folder / "vectors.bin", force=True)
    if name != "synthetic":
        space.save(folder / "vectors.txt", force=True)
    space.to_gensim().save(str(folder / "vectors.kv"), sep_limit=0)
    second = space.reduce(job.SECOND_DIMS, "random")  # Another model of the same words.
    second.save(folder / "second.bin", force=True)
    np.save(folder / "second.npy", second.vectors)
    shutil.copy(datapath("questions-words.txt"), folder / "analogies.txt")

    # Plain letters, so that no tool reads a query as an option or an expression, or as another token.
    plain = [
        word
        for word, vector in zip(space.words, space.vectors, strict=True)
        if word.isalnum() and vector.any() and query_for(space.vocabulary, word) == word
    ]
    chosen = np.random.default_rng(0).choice(len(plain), _QUERIES, replace=False)
    for file, words in {"words.txt": space.words, "queries.txt": [plain[index] for index in chosen]}.items():
        (folder / file).write_text("".join(f"{word}\n" for word in words), "utf-8", newline="\n")
    (folder / "ready").touch()
    return folder


def _source(name: str, english: str | None) -> ee.Space:
    """One key a row, since the peers have no aliases."""
    if name == "synthetic":
        return _synthetic()
    if name == "wide":
        return _wide()
    if name == "english" and english is None:
        raise SystemExit("Give --english, the folder of spaCy's en_core_web_lg 3.8.0, or leave that set out.")
    space = ee.load({"sample": None, "english": english, "gpt2": "hf:openai-community/gpt2"}[name])
    # The word2vec formats cannot hold white space inside a word.
    rows = [row for row, word in enumerate(space.words) if word.split() == [word]]
    return ee.Space([space.words[row] for row in rows], space.vectors[rows])


def _synthetic() -> ee.Space:
    """Noisy copies of the sample's rows at uneven lengths, which keeps a realistic spectrum."""
    centres, rng = ee.load().vectors, np.random.default_rng(0)
    matrix = rng.standard_normal((_SYNTHETIC_WORDS, centres.shape[1]), dtype=np.float32)
    for block in np.array_split(matrix, 100):
        block *= centres.std()
        block += centres[rng.integers(len(centres), size=len(block))]
        block *= rng.lognormal(0, 0.15, (len(block), 1)).astype(np.float32)
    return ee.Space([f"w{row}" for row in range(len(matrix))], matrix)


def _wide() -> ee.Space:
    """The shape of a few thousand sentences' vectors: the sample's first words, through one random layer."""
    count, dims = _WIDE_SHAPE
    sample, rng = ee.load(limit=count), np.random.default_rng(0)
    weights = rng.standard_normal((sample.dims, dims)) / np.median(np.linalg.norm(sample.vectors, axis=1))
    return ee.Space(sample.words, np.tanh(sample.vectors @ weights))
