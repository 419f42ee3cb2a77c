"""A table in lists and dictionaries: JSON, JSON Lines, or a pickle of plain data."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from embexplore._support.text import quote
from embexplore.loading.sources.source import CHUNK, Source
from embexplore.loading.tables.columns import SAMPLE_ROWS, Column, TypedGrid, kind_of
from embexplore.loading.tables.parquet import ParquetGrid, is_parquet

_STRING = rb'"([^"\\\n]|\\.)*+"\s*'
_JSON = re.compile(
    rb"(\xef\xbb\xbf)?\s*(\[?\s*\{\s*%b:|\[\s*(\[\s*)?%b[,\]]|\[\s*(\[\s*)?[-\d.e]+,)" % (_STRING, _STRING)
)
_STRING_AND_COLON = re.compile(rb'"(?:[^"\\]++|\\.)*+"\s*(:?)')
# Newer protocols have a mark. The oldest start with a class, a list or a dictionary.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n(p[01]\n|q[\0\1])|\(+[ld]p[01]\n|\(?[\]}]q[\0\1]")
_FIRST_KEPT = "A repeated key keeps its first value."
_BLOCK_ROWS = 256
_SEQUENCES = (list, tuple, np.ndarray)


def is_json(source: Source) -> bool:
    return _JSON.match(source.peek(CHUNK // 16)) is not None


def is_pickle(source: Source) -> bool:
    return _PICKLE.match(source.peek(256)) is not None


def typed_grid(source: Source) -> TypedGrid | None:
    """The table in a file of Parquet, JSON, JSON Lines or pickled data. None for any other file."""
    if is_parquet(source):
        return ParquetGrid(source)
    if is_pickle(source):
        from embexplore.loading.formats import _pickles

        return DataGrid(source, "pickle", _as_rows(_pickles.plain(_pickles.load(source), source), source))
    if not is_json(source):
        return None
    lines = io.BufferedReader(source, CHUNK)
    first = lines.readline().removeprefix(codecs.BOM_UTF8)
    if first.rstrip().endswith((b"}", b"]")) and lines.peek(1).lstrip().startswith(first[:1]):
        numbered = enumerate(chain([first], lines), 1)
        return DataGrid(
            source, "JSON Lines", (_parsed(line, at, source) for at, line in numbered if line.strip())
        )
    return DataGrid(source, "JSON", _as_rows(_parsed(first + lines.read(), 1, source), source))


class DataGrid(TypedGrid):
    """Rows that are dictionaries, lists or single values. They can be taken once."""

    def __init__(self, source: Source, format: str, rows: Iterable[Any]) -> None:
        self.source, self.format = source, format
        records = map(_as_record, rows)
        sample = list(islice(records, SAMPLE_ROWS))
        self._records = chain(sample, records)
        self._keys = list(dict.fromkeys(key for record in sample for key in record))
        self.columns = [
            Column(place, key if isinstance(key, str) else "", [one.get(key) for one in sample], typed=True)
            for place, key in enumerate(self._keys)
        ]

    def blocks(self, columns: Sequence[Column]) -> Iterator[list[Sequence[Any]]]:
        while records := list(islice(self._records, _BLOCK_ROWS)):
            yield [[record.get(self._keys[column.place]) for record in records] for column in columns]


def _as_record(row: Any) -> dict[Any, Any]:
    if isinstance(row, dict):
        return row
    if not isinstance(row, _SEQUENCES) or not len(row) or kind_of(row) == "list":
        return {0: row}
    if len(row) > 3 and all(isinstance(cell, int | float) for cell in row[1:]):
        return {0: row[0], 1: row[1:]}  # a word and its vector, whose length is then checked
    return dict(enumerate(row))


def _as_rows(data: Any, source: Source) -> Iterable[Any]:
    """The rows of a list, of a mapping from words, of a mapping from headings, or of ``(words, matrix)``."""
    if isinstance(data, dict):
        if all(isinstance(value, str) for value in data.values()) and all(str(key).isdigit() for key in data):
            return ({"row": int(row), "word": word} for row, word in data.items())
        kinds = {kind_of(value, typed=True) for value in data.values()}
        if kinds == {"whole"}:
            return ({"word": word, "row": row} for word, row in data.items())
        if "other" not in kinds:
            return ({"word": word, "vector": vector} for word, vector in data.items())
        columns = {str(name): _as_column(value) for name, value in data.items()}
        columns = {name: cells for name, cells in columns.items() if cells is not None}
        if len({len(cells) for cells in columns.values()}) == 1:
            return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    elif isinstance(data, _SEQUENCES):
        is_two_columns = len(data) == 2 and all(isinstance(part, _SEQUENCES) and len(part) for part in data)
        if is_two_columns and {kind_of(part[0], typed=True) for part in data} == {"text", "list"}:
            return _as_rows({"1": data[0], "2": data[1]}, source)
        return data
    raise source.error(
        "holds no table. It needs a list of rows, lists of one length under headings, or a vector for each word."
    )


def _as_column(value: Any) -> Any:
    if isinstance(value, dict) and all(str(row).isdigit() for row in value):  # pandas numbers the cells.
        return list(value.values())
    return value if isinstance(value, _SEQUENCES) else None


def _parsed(text: bytes, line: int, source: Source) -> Any:
    import orjson

    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise source.error(
            f"is not sound JSON at line {line + error.lineno - 1:,} ({error.msg}). Repair it, or save it again."
        ) from error
    # orjson keeps a repeated key's last value, and says nothing. Each key in the text has a colon after it.
    keys = _count_keys(data)
    if keys == text.count(b":") or keys == _STRING_AND_COLON.findall(text).count(b":"):
        return data
    return json.loads(text, object_pairs_hook=lambda pairs: _first_values(pairs, source))


def _count_keys(data: Any) -> int:
    if isinstance(data, dict):
        return len(data) + sum(map(_count_keys, data.values()))
    if isinstance(data, list) and data and isinstance(data[0], dict):
        return sum(map(_count_keys, data))
    return 0


def _first_values(pairs: list[tuple[str, Any]], source: Source) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key not in values:
            values[key] = value
        elif not any(note.endswith(_FIRST_KEPT) for note in source.reading.notes):
            source.reading.note(
                f"Left out repeats in {source.name}, such as {quote(key)}. {_FIRST_KEPT}", warn=True
            )
    return values
