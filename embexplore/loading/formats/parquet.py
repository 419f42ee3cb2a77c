"""Parquet: a column of strings, with a column of lists or with one numeric column for each dimension."""

import string
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from embexplore._support.text import quote
from embexplore.loading.contents import Contents, WordBlock, check_width
from embexplore.loading.formats.npz import MATRIX_NAMES, pick
from embexplore.loading.sources.source import Source, some
from embexplore.loading.tables.wordlists import COLUMN_NAMES, given_labels, missing_labels

_BATCH_ROWS = 2048
_READ_AHEAD_BYTES = 1 << 16  # for each column


def recognises(source: Source) -> bool:
    return source.peek(5) == b"PAR1\x15"


def read(source: Source) -> Contents:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(
        source.seekable_file(), buffer_size=_READ_AHEAD_BYTES, pre_buffer=False
    )
    count, names = file.metadata.num_rows, file.schema_arrow.names
    kinds = {field.name: _kind(field.type) for field in file.schema_arrow}

    def columns(*wanted: str) -> list[str]:
        return [name for name in names if kinds[name] in wanted]

    labels, word_column = given_labels(source, count), None
    if labels is None:
        if not columns("text"):
            raise missing_labels(source, count)
        word_column = pick(source, "column of strings", columns("text"), COLUMN_NAMES, names)
    numbers = [] if columns("list") else _dimensions(source, columns("float", "integer"), columns("float"))
    numbers = numbers or [pick(source, "column of vectors", columns("list"), MATRIX_NAMES, names)]
    batches = file.iter_batches(_BATCH_ROWS, columns=[*numbers, *filter(None, [word_column])])
    return Contents("Parquet", _blocks(source, batches, numbers, word_column, labels), count)


def _dimensions(source: Source, numeric: list[str], floats: list[str]) -> list[str]:
    """Columns named alike, as ``0, 1`` or ``d0, d1``, where there are such; else the floats, or all."""
    numeric = [name for name in numeric if not name.startswith("__index_level_")]
    stems = Counter(name.rstrip(string.digits) for name in numeric)
    stem, count = stems.most_common(1)[0] if stems else ("", 0)
    chosen = (
        [name for name in numeric if name.rstrip(string.digits) == stem] if count > 1 else floats or numeric
    )
    if others := sorted(set(numeric) - set(chosen)):
        source.reading.note(f"Left out numeric columns that seem no part of the vectors: {some(others)}.")
    return chosen


def _kind(column_type: Any) -> str | None:
    from pyarrow import types

    if types.is_dictionary(column_type):
        return _kind(column_type.value_type)
    if hasattr(column_type, "value_type"):
        return "list" if _kind(column_type.value_type) in ("float", "integer") else None
    if "string" in str(column_type) and not types.is_nested(column_type):
        return "text"
    return "float" if types.is_floating(column_type) else "integer" if types.is_integer(column_type) else None


def _blocks(
    source: Source,
    batches: Iterator[Any],
    numbers: list[str],
    word_column: str | None,
    labels: list[str] | None,
) -> Iterator[WordBlock]:
    start, dims = 0, None
    for batch in filter(len, batches):
        words: list[Any] = labels[start : start + len(batch)] if labels else batch[word_column].to_pylist()
        if None in words:
            raise source.error(
                f"has no word in row {start + words.index(None) + 1:,}. Fill or drop that row."
            )
        first = batch[numbers[0]]
        if _kind(first.type) == "list":
            lengths = first.value_lengths().fill_null(0).to_numpy()
            dims = dims or int(lengths.max())
            check_width(dims, source.error)
            if len(odd := np.flatnonzero(lengths != dims)):
                raise source.error(
                    f"has {lengths[odd[0]]:,} numbers for {quote(words[odd[0]])} and {dims:,} for others. "
                    "Repair or drop that row."
                )
            matrix = first.flatten().to_numpy(zero_copy_only=False).reshape(len(batch), dims)
        else:
            matrix = np.stack([batch[name].to_numpy(zero_copy_only=False) for name in numbers]).T
        start += len(batch)
        yield words, matrix
