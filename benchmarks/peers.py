"""Each job as a careful user would write it on gensim, scikit-learn and faiss."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import job
from benchmarks.job import METRICS, K, Records, Work


def _native(folder: Path, mmap: str | None = "r") -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load(str(folder / "vectors.kv"), mmap=mmap)


def _matrix(folder: Path) -> tuple[list[str], Any]:
    """What a faiss user keeps: a word list and a mapped matrix, with no gensim to import."""
    import faiss

    faiss.cvar.distance_compute_blas_threshold = 0
    return job.lines(folder / "words.txt"), np.load(folder / "vectors.kv.vectors.npy", mmap_mode="r")


def _neighbors(query: str, metric: str, hits: Any) -> dict[str, Any]:
    return {
        "query": query,
        "metric": metric,
        "neighbors": [{"word": word, "score": score} for word, score in hits],
    }


def near(folder: Path) -> Work:
    vectors, word = _native(folder), job.queries(folder)[0]
    return lambda: [_neighbors(word, "cosine", vectors.most_similar(word, topn=K))]


def repeated(folder: Path) -> Work:
    vectors, words = _native(folder), job.queries(folder)[: job.REPEATS]
    vectors.fill_norms()
    return lambda: [_neighbors(word, "cosine", vectors.most_similar(word, topn=K)) for word in words]


def _two_lists(matrix: Any, row: int, words: list[str]) -> dict[str, Any]:
    dots, squares = matrix @ matrix[row], np.einsum("ij,ij->i", matrix, matrix)
    lists = {}
    for metric, costs in zip(METRICS, (-dots / np.sqrt(squares + 1e-30), squares - 2 * dots), strict=True):
        costs[row] = np.inf
        best = np.argpartition(costs, K)[:K]
        lists[metric] = [{"word": words[index]} for index in best[np.argsort(costs[best])]]
    return lists


def _exact_pca(dims: int, width: int) -> Any:
    """On wide rows, scikit-learn's default is approximate. ARPACK is its quickest exact solver there."""
    from sklearn.decomposition import PCA

    return PCA(dims, svd_solver="covariance_eigh" if width <= 1000 else "arpack")


def _compare(vectors: Any, word: str) -> Work:
    pca = _exact_pca(job.DIMS, vectors.vector_size)

    def work() -> Records:
        spaces = {"original": vectors.vectors, "reduced": pca.fit_transform(vectors.vectors)}
        return [
            {
                name: _two_lists(rows, vectors.get_index(word), vectors.index_to_key)
                for name, rows in spaces.items()
            }
        ]

    return work


def compare(folder: Path) -> Work:
    return _compare(_native(folder), job.queries(folder)[0])


def first_compare(folder: Path) -> Work:
    from gensim.models import KeyedVectors

    return _compare(
        KeyedVectors.load_word2vec_format(folder / "vectors.bin", binary=True), job.queries(folder)[0]
    )


def pair(folder: Path) -> Work:
    vectors, (a, b) = _native(folder), job.queries(folder)[:2]
    return lambda: [
        {
            "original": {
                "cosine_similarity": float(vectors.similarity(a, b)),
                "euclidean_distance": float(np.linalg.norm(vectors[a] - vectors[b])),
                "cosine_rank_of_b": vectors.rank(a, b),
                "cosine_rank_of_a": vectors.rank(b, a),
            }
        }
    ]


def odd(folder: Path) -> Work:
    vectors, words = _native(folder), job.queries(folder)[:5]
    return lambda: [{"original": {"cosine": {"odd": vectors.doesnt_match(words)}}}]


def _flat_search(matrix: Any, rows: Any) -> list[tuple[Any, Any]]:
    """Scores and ids under both metrics, without the query itself."""
    import faiss

    unit = np.array(matrix)
    faiss.normalize_L2(unit)
    found = []
    for table, metric in ((unit, faiss.METRIC_INNER_PRODUCT), (matrix, faiss.METRIC_L2)):
        scores, ids = faiss.knn(table[rows], table, K + 1, metric)
        others = np.argsort(ids == rows[:, None], axis=1, kind="stable")[:, :K]
        found.append((np.take_along_axis(scores, others, 1), np.take_along_axis(ids, others, 1)))
    return found


def _lists(words: list[str], rows: Any, found: list[tuple[Any, Any]]) -> Iterator[dict[str, Any]]:
    for index, row in enumerate(rows):
        for metric, (scores, ids) in zip(METRICS, found, strict=True):
            hits = zip([words[i] for i in ids[index].tolist()], scores[index].tolist(), strict=True)
            yield _neighbors(words[row], metric, hits)


def _query_rows(folder: Path, words: list[str]) -> Any:
    rows = dict(zip(words, range(len(words)), strict=True))
    return np.array([rows[word] for word in job.queries(folder)])


def batch(folder: Path) -> Work:
    words, matrix = _matrix(folder)
    rows = _query_rows(folder, words)
    return lambda: _lists(words, rows, _flat_search(matrix, rows))


def all_words(folder: Path) -> Work:
    words, matrix = _matrix(folder)
    matrix = matrix[: job.ALL_WORDS_LIMIT]
    rows = np.arange(len(matrix))
    return lambda: _lists(words, rows, _flat_search(matrix, rows))


def _kept(before: list[tuple[Any, Any]], after: list[tuple[Any, Any]]) -> dict[str, Any]:
    shares = [
        (a[:, :, None] == b[:, None]).sum() / a.size for (_, a), (_, b) in zip(before, after, strict=True)
    ]
    return {"neighbors_kept": dict(zip(METRICS, shares, strict=True))}


def study(folder: Path) -> Work:
    """Neighbours kept only: no pair correlations, no intervals. The full width is a rotation, and needs no search."""
    words, matrix = _matrix(folder)
    rows = _query_rows(folder, words)

    def work() -> Records:
        *widths, _ = job.nine_widths(matrix.shape[1])
        rotated = matrix @ np.linalg.eigh(matrix.T @ matrix).eigenvectors[:, ::-1][:, : max(widths)]
        before = _flat_search(matrix, rows)
        found = [_flat_search(np.ascontiguousarray(rotated[:, :dims]), rows) for dims in widths]
        return [{"rows": [_kept(before, after) for after in [*found, before]]}]

    return work


def against(folder: Path) -> Work:
    """The second model has the same words in the same order, so this does not pair them."""
    words, matrix = _matrix(folder)
    rows, second = _query_rows(folder, words), np.load(folder / "second.npy", mmap_mode="r")
    return lambda: [{"rows": [_kept(_flat_search(matrix, rows), _flat_search(second, rows))]}]


def analogies(folder: Path) -> Work:
    """Cosine only."""
    vectors = _native(folder)

    def work() -> Records:
        score, _ = vectors.evaluate_word_analogies(folder / "analogies.txt", restrict_vocab=len(vectors))
        return [{"rows": [{"metric": "cosine", "score": score}]}]

    return work


def _open(path: Path, *, binary: bool) -> Work:
    from gensim.models import KeyedVectors

    def work() -> Records:
        vectors = KeyedVectors.load_word2vec_format(path, binary=binary)
        return [{"words": len(vectors), "dims": vectors.vector_size}]

    return work


def open_text(folder: Path) -> Work:
    return _open(folder / "vectors.txt", binary=False)


def open_binary(folder: Path) -> Work:
    return _open(folder / "vectors.bin", binary=True)


def write_text(folder: Path) -> Work:
    vectors = _native(folder, mmap=None)  # gensim writes far faster from memory than from a mapping.
    return lambda: vectors.save_word2vec_format(str(folder / "written.txt")) or []


def reduce(folder: Path) -> Work:
    from gensim.models import KeyedVectors

    vectors = _native(folder)
    pca = _exact_pca(job.WRITTEN_DIMS, vectors.vector_size)

    def work() -> Records:
        small = KeyedVectors(job.WRITTEN_DIMS)
        small.index_to_key, small.key_to_index = vectors.index_to_key, vectors.key_to_index
        small.vectors = pca.fit_transform(vectors.vectors)
        small.save_word2vec_format(str(folder / "written.bin"), binary=True)
        return []

    return work


if __name__ == "__main__":
    job.run_job(globals())
