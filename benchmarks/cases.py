"""The work that is timed, and how the two sides' answers are checked against each other."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import embexplore as ee
from benchmarks import job

Answer = list[Any]


def _records(output: Path) -> Iterator[Any]:
    with output.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _lists(output: Path) -> Answer:
    return [{hit["word"] for hit in record["neighbors"]} for record in _records(output)]


def _four_lists(output: Path) -> Answer:
    (record,) = _records(output)
    return [
        {hit["word"] for hit in record[space][m]} for space in ("original", "reduced") for m in job.METRICS
    ]


def _measures(output: Path) -> Answer:
    measures = next(_records(output))["original"]
    return [
        measures[name]
        for name in ("cosine_similarity", "euclidean_distance", "cosine_rank_of_a", "cosine_rank_of_b")
    ]


def _odd_word(output: Path) -> Answer:
    return [{next(_records(output))["original"]["cosine"]["odd"]}]


def _kept(output: Path) -> Answer:
    return [row["neighbors_kept"][metric] for row in next(_records(output))["rows"] for metric in job.METRICS]


def _accuracy(output: Path) -> Answer:
    return [row["score"] for row in next(_records(output))["rows"] if row["metric"] == "cosine"]


def _shape(output: Path) -> Answer:
    (record,) = _records(output)
    return [{(record["words"], record["dims"])}]


def _written(output: Path) -> Answer:
    """Lengths of the first rows, which the sign of an axis does not change."""
    (path,) = output.parent.glob("written.*")
    return np.linalg.norm(ee.load(path, limit=1000).vectors, axis=1).tolist()


def agreement(ours: Answer, theirs: Answer) -> float:
    """The share of listed words in common, or of numbers within 0.2%. The peers work in float32."""
    shares = [
        len(a & b) / len(a) if isinstance(a, set) else bool(np.isclose(a, b, rtol=2e-3, atol=2e-3))
        for a, b in zip(ours, theirs, strict=True)
        if a != set()  # A zero vector has no cosine neighbours, whatever faiss says.
    ]
    return float(np.mean(shares))


class Case(NamedTuple):
    title: str
    peer: str | None
    answer: Callable[[Path], Answer] | None
    command: str | None  # Run inside the data set's folder; {0}, {1}… are query words.
    cold: bool = False  # With an empty cache.
    skipped: tuple[str, ...] = ()
    is_new: bool = False  # 0.1.0 cannot do it.


_BOTH = "--metric cosine --metric euclidean"
_COMPARE = f"compare {{0}} --method pca --dims {job.DIMS}"
_SKLEARN = "gensim + scikit-learn"
_HUGE = ("synthetic",)

# A case's name is also that of its job in peers.py and, if it has one, in library.py.
CASES = {
    "near": Case("`near`, one word", "gensim", _lists, "near {0}"),
    "compare": Case("`compare`", _SKLEARN, _four_lists, _COMPARE),
    "first_compare": Case("`compare`, first run", _SKLEARN, _four_lists, _COMPARE, cold=True),
    "repeated": Case(f"{job.REPEATS:,} single queries", "gensim", _lists, None),
    "pair": Case("`pair`", "gensim", _measures, "pair {0} {1}"),
    "odd": Case("`odd`", "gensim", _odd_word, "odd {0} {1} {2} {3} {4}"),
    "batch": Case("2,000 queries, both metrics", "faiss", _lists, f"near --query-file queries.txt {_BOTH}"),
    "all_words": Case(
        "`near --all`, both metrics",
        "faiss",
        _lists,
        f"near --all --limit {job.ALL_WORDS_LIMIT} {_BOTH}",
        skipped=_HUGE,
    ),
    "study": Case(
        "SVD study, nine widths",
        "NumPy + faiss",
        _kept,
        "study --method svd --dims {widths} --query-file queries.txt",
    ),
    "against": Case(
        "`study --against`", "faiss", _kept, "study --against second.bin --query-file queries.txt"
    ),
    # gensim looks words up by another rule for letter case, so on GPT-2's cased tokens it does other work.
    # On English it takes over five minutes.
    "analogies": Case(
        "Google analogies",
        "gensim",
        _accuracy,
        "evaluate --analogies analogies.txt",
        skipped=("english", "gpt2", "wide", *_HUGE),
    ),
    "open_text": Case("First open, text", "gensim", _shape, "info vectors.txt", cold=True, skipped=_HUGE),
    "open_binary": Case("First open, binary", "gensim", _shape, "info", cold=True),
    "write_text": Case("Writing text", "gensim", _written, "reduce -o written.txt", skipped=_HUGE),
    "reduce": Case(
        f"PCA to {job.WRITTEN_DIMS}, written",
        _SKLEARN,
        _written,
        f"reduce --method pca --dims {job.WRITTEN_DIMS} -o written.bin",
    ),
    "default_study": Case("`study`, no options", None, None, "study"),
    "keep": Case("`reduce --keep 0.9`", None, None, "reduce --keep 0.9"),
    "packed": Case(
        "Packed to 75 bytes, written",
        None,
        None,
        "reduce --dtype packed --bytes 75 -o written.safetensors",
        is_new=True,
    ),
    "changed": Case(
        "`examples --by changed`",
        None,
        None,
        f"examples --by changed --limit {job.ALL_WORDS_LIMIT}",
        skipped=_HUGE,
        is_new=True,
    ),
    "page": Case("`compare --html`", None, None, "compare {0} --html written.html", is_new=True),
    "figure": Case("`compare --plot`", None, None, "compare {0} --plot written.png"),
}
