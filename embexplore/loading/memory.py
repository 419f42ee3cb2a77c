"""Models from objects that are already in memory: plain arrays, and gensim's."""

import mmap
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from embexplore._support.text import counted, visible
from embexplore.errors import OptionError
from embexplore.loading.contents import Collector, Contents, check_matrix, in_blocks, paired
from embexplore.loading.sources.request import Request
from embexplore.loading.sources.source import Reading
from embexplore.loading.subwords import Ngrams
from embexplore.vectors.model import Model


def model_from_gensim(source: Any, *, labels: object, limit: int | None) -> Model:
    """From a ``KeyedVectors`` or a model that has one, known by its attributes: gensim is slow to import."""
    vectors = getattr(source, "wv", source)
    if not (hasattr(vectors, "index_to_key") and hasattr(vectors, "vectors")):
        raise OptionError(
            f"Cannot load a {type(source).__name__}. Give a path, a model's name or a gensim KeyedVectors; "
            "for arrays, use Space(words, matrix)."
        )
    if labels is not None:
        raise OptionError("A KeyedVectors has its own words, so leave out labels.")
    ngrams = None
    if getattr(vectors, "bucket", 0) and getattr(vectors, "vectors_ngrams", None) is not None:
        ngrams = Ngrams(vectors.vectors_ngrams, vectors.min_n, vectors.max_n)
    # Unused places, set aside in advance or left by a repeated word, have None for a key.
    keys, matrix = list(vectors.index_to_key), vectors.vectors
    if None in keys:
        matrix = matrix[[row for row, key in enumerate(keys) if key is not None]]
        keys = [key for key in keys if key is not None]
    return model_from_rows(
        keys, matrix, name=type(vectors).__name__, kind="gensim", limit=limit, ngrams=ngrams
    )


def model_from_rows(
    words: Iterable[str],
    matrix: Any,
    *,
    name: str = "vectors in memory",
    kind: str = "arrays",
    limit: int | None = None,
    ngrams: Ngrams | None = None,
) -> Model:
    keys, array = _as_words(words), _as_matrix(matrix)
    if len(keys) != len(array):
        hint = "Transpose the matrix." if len(keys) == array.shape[1] else "Give one word for each row."
        raise OptionError(f"Got {counted(len(keys), 'word')} for a matrix of the shape {array.shape}. {hint}")

    reading = Reading(Request("", name, limit=limit))
    collector = Collector(Contents(kind, paired(keys, in_blocks(array))), reading, _matrix_error)
    shared = _cannot_change(array) and len(set(keys)) == len(keys)
    rows = array[:limit] if shared else np.empty(array[:limit].shape, np.float32)
    filled = 0
    for block in collector.rows():
        if not shared:
            rows[filled : filled + len(block)] = block
        filled += len(block)
    rows.flags.writeable = False
    vocabulary = collector.vocabulary()
    reading.give_notes()
    return Model(vocabulary, rows[:filled], name, kind, subwords=ngrams, notes=tuple(reading.notes))


def _matrix_error(problem: str) -> OptionError:
    return OptionError(f"The matrix {problem}")


def _as_words(words: Any) -> list[str]:
    """Whole numbers are taken as words too: graph and document vectors have them for keys."""
    if isinstance(words, str | bytes | set | frozenset) or not isinstance(words, Iterable):
        raise OptionError(f"The words must be a list of strings in row order, not a {type(words).__name__}.")
    keys = list(words)
    for row, key in enumerate(keys):
        if not isinstance(key, str | Integral):
            raise OptionError(f"The word of row {row:,} is {visible(repr(key)[:60])}. Words must be strings.")
    return [str(key) for key in keys]


def _as_matrix(matrix: Any) -> NDArray[Any]:
    if hasattr(matrix, "toarray"):
        raise _matrix_error("is sparse. Make it dense first, with .toarray().")
    try:
        array = np.asarray(matrix.astype(float).filled(np.nan) if hasattr(matrix, "filled") else matrix)
        array = array.astype(np.float64) if array.dtype == object else array
    except (ValueError, TypeError, OverflowError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise _matrix_error(f"must be rows of numbers, all of one length ({reason}).") from error
    check_matrix(array.shape, array.dtype, _matrix_error)
    return array


def _cannot_change(array: NDArray[Any]) -> bool:
    """Whether the array is fit to use as it is, and lies in read-only memory, such as a mapped file."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    fit = array.dtype == np.float32 and array.flags.c_contiguous and array.flags.aligned
    return fit and isinstance(owner, mmap.mmap | bytes) and memoryview(owner).readonly
