"""A table in Parquet: one file, or several shards."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from embexplore._support.text import visible
from embexplore.loading.sources.source import Source
from embexplore.loading.tables.columns import SAMPLE_ROWS, Column, TypedGrid

_BATCH_ROWS = 2048
_READ_AHEAD_BYTES = 1 << 16  # for each column
# As Hugging Face, Spark, Dask and DuckDB name them. Other numbers, such as years, may mark other models.
_SHARD = re.compile(
    r"(.*?)(?:\d+-of-(\d+)|(?:(?<![^/])(?:data_|(?=0\d{3}))|(?:part|shard|chunk)[-._]?)\d+)[^/]*\.parquet"
)


def is_parquet(source: Source) -> bool:
    return source.peek(5) == b"PAR1\x15"


def shards_of(name: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that are shards of one table with `name`, in order."""
    shard = _SHARD.fullmatch(name)
    found = [
        one
        for one in names
        if shard and (other := _SHARD.fullmatch(one)) and other.groups() == shard.groups()
    ]
    return sorted(found, key=lambda one: [int(digits) for digits in re.findall(r"\d+", one)]) or [name]


class ParquetGrid(TypedGrid):
    format = "Parquet"

    def __init__(self, source: Source, shards: Sequence[str] = ()) -> None:
        """`shards` names all the table's files in the source's folder, if it has several."""
        self.source = source
        promised = (shard := _SHARD.fullmatch(source.member)) and shard[2]
        if shards and promised and int(promised) != len(shards):
            raise source.error(
                f"is one of {int(promised):,} shards, but its folder has {len(shards):,}. "
                "Download the rest, or name one file to open it alone."
            )
        self._shards = [posixpath.basename(name) for name in shards[1:]]
        self._file = _opened(source)
        self.count = None if self._shards else self._file.metadata.num_rows
        # Decoding vectors twice is slow, so where a type tells the kind, zeros stand for the sample.
        schema, rows = self._file.schema_arrow, min(self._file.metadata.num_rows, SAMPLE_ROWS)
        shapes = {field.name: _shape_of_numbers(field.type) for field in schema}
        others = [name for name, shape in shapes.items() if shape is None]
        first: Any = next(filter(len, self._file.iter_batches(SAMPLE_ROWS, columns=others)), None)
        self.columns = []
        for place, (name, shape) in enumerate(shapes.items()):
            cells: Any = _cells(first[name]) if shape is None and rows else np.zeros((rows, *(shape or ())))
            self.columns.append(Column(place, name, cells, typed=True))

    def blocks(self, columns: Sequence[Column]) -> Iterator[list[Sequence[Any]]]:
        names = [column.name for column in columns]
        for file in self._files():
            for batch in filter(len, file.iter_batches(_BATCH_ROWS, columns=names)):
                yield [_cells(batch[name]) for name in names]

    def _files(self) -> Iterator[Any]:
        yield self._file
        for name in self._shards:
            shard = self.source.sibling(name)
            if shard is None or (file := _opened(shard)).schema_arrow.names != self._file.schema_arrow.names:
                raise self.source.error(f"has other columns than {visible(name)}. Name the file to open.")
            yield file
            shard.release()


def _opened(source: Source) -> Any:
    import pyarrow.parquet

    with source.blamed():
        file = source.seekable_file()
        return pyarrow.parquet.ParquetFile(file, buffer_size=_READ_AHEAD_BYTES, pre_buffer=False)


def _shape_of_numbers(kind: Any) -> tuple[int, ...] | None:
    """``()`` for a float, ``(1,)`` for a list of numbers, and None for any other type."""
    from pyarrow import types

    if types.is_floating(kind):
        return ()
    inner = None if types.is_dictionary(kind) else getattr(kind, "value_type", None)
    return (1,) if inner is not None and (types.is_floating(inner) or types.is_integer(inner)) else None


def _cells(array: Any) -> Any:
    """Numbers, and lists of one length, as NumPy arrays. All else as Python's values."""
    from pyarrow import types

    array = getattr(array, "storage", array)  # A fixed_shape_tensor is stored as lists.
    if (types.is_floating(array.type) or types.is_integer(array.type)) and not array.null_count:
        return array.to_numpy()
    if _shape_of_numbers(array.type):
        lengths = array.value_lengths().fill_null(0).to_numpy()
        if lengths.min() == lengths.max():
            return array.flatten().to_numpy(zero_copy_only=False).reshape(len(array), lengths[0])
    return array.to_pylist()
