"""Models from objects that are already in memory: plain arrays, and gensim's."""

from collections.abc import Iterable, Mapping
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
from embexplore.loading.tables.word_tables import in_row_order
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
        # A copy, like the rows: more training, or a new save under a mapped load, would change it.
        ngrams = Ngrams(np.array(vectors.vectors_ngrams), vectors.min_n, vectors.max_n)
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
    rows = np.empty(array[:limit].shape, np.float32)
    filled = 0
    for block in collector.rows():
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
    keys = _in_row_order(words) if hasattr(words, "items") else list(words)
    for row, key in enumerate(keys):
        if not isinstance(key, str | Integral):
            raise OptionError(f"The word of row {row:,} is {visible(repr(key)[:60])}. Words must be strings.")
    return [str(key) for key in keys]


def _in_row_order(words: Any) -> list[Any]:
    """The words of ``{word: row}`` or ``{row: word}``, as a mapping or a pandas Series."""
    keys, values = [key for key, _ in words.items()], [value for _, value in words.items()]
    are_rows = [all(isinstance(one, Integral) for one in side) for side in (keys, values)]
    if isinstance(words, Mapping):
        if are_rows[0] and all(isinstance(value, str) for value in values):
            keys, values = values, keys
        elif not are_rows[1]:
            return keys
    elif are_rows[0] or not are_rows[1]:  # A column of words goes by position, as its frame's matrix does.
        return values
    if (ordered := in_row_order(keys, values)) is None:
        raise OptionError(
            f"The words' row numbers do not name each of the rows 0 to {len(keys) - 1:,} once. "
            "If they are not row numbers, give a list of the words in row order."
        )
    return ordered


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
