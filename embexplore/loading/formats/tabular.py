"""Vectors in a table: Parquet, JSON, JSON Lines or pickled data. `text` chooses its columns here too."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from embexplore._support.text import quote
from embexplore.loading.contents import Contents, WordBlock, paired
from embexplore.loading.sources.folders import Listable
from embexplore.loading.sources.source import Source
from embexplore.loading.tables import rule
from embexplore.loading.tables.columns import (
    Column,
    Grid,
    TypedGrid,
    counts_up,
    is_plain_number,
    is_whole,
    without_list_marks,
)
from embexplore.loading.tables.parquet import ParquetGrid, is_parquet, shards_of
from embexplore.loading.tables.plain_data import is_json, is_pickle, typed_grid
from embexplore.loading.tables.word_tables import as_word
from embexplore.loading.tables.wordlists import words_for_rows

_LIST_OF_NUMBERS = re.compile(rb"[\[,]\s*-?\d+\.\d[-+\d.eE]*\s*,[-+\d\s.,eE]+")


def recognises(source: Source) -> bool:
    """JSON counts only if much of it is lists of numbers: beside a model, the rest is settings."""
    if not is_json(source):
        return is_parquet(source) or is_pickle(source)
    head = source.peek(1 << 16)
    return 3 * sum(map(len, _LIST_OF_NUMBERS.findall(head))) > len(head)


def read(source: Source) -> Contents:
    grid = ParquetGrid(source, _shards(source)) if is_parquet(source) else typed_grid(source)
    assert grid is not None
    # Our own Parquet lists the further keys of each row.
    is_ours = [column.name for column in grid.columns] == ["word", "vector", "aliases"]
    extra = grid.columns[2:] if is_ours and grid.columns[2].kind != "text" else []
    word, vector = choose_columns(grid, aliases=extra)
    aliases: dict[str, int] = {}
    blocks = _blocks(grid, word, vector, extra, aliases)
    if word is not None:
        return Contents(grid.format, blocks, grid.count, aliases)
    matrices = (matrix for _, matrix in blocks)
    held = list(matrices) if grid.count is None else None  # Only the whole count shows that labels line up.
    rows = grid.count or sum(map(len, held or []))
    return Contents(grid.format, paired(words_for_rows(source, rows), held or matrices), rows)


def choose_columns(
    grid: Grid, *, worded: bool | None = None, aliases: Sequence[Column] = ()
) -> tuple[Column | None, list[Column]]:
    """A model's column of words, if it has one, and those of its vectors. The format may know if `worded`."""
    source, request = grid.source, grid.source.reading.request
    if not grid.columns or not len(grid.columns[0].cells):
        raise source.error("is empty: it has no vectors.")
    word = None
    if worded is not False and not (request.labels and grid.typed):
        word = rule.word_column(grid, None if request.labels else request.word_column)
        word = word or (grid.columns[0] if worded or _starts_with_words(grid) else None)
    vector = rule.vector_columns(grid, request.vector_column, word)
    if not vector:
        raise source.error(f"has no column of vectors, only {rule.titles(grid.columns)}.")
    if choice := rule.choice(grid, {"the words": [word] if word else [], "the vectors": vector}, aliases):
        source.reading.note(choice, warn=True)
    elif word and not word.has_text and not word.name and not worded:
        source.reading.note("Took the numbers in column 1 for the words.", warn=True)
    return word, vector


def _starts_with_words(grid: Grid) -> bool:
    """Whether the first column holds the words, where none is text. The nodes of a graph are numbers."""
    first, request = grid.columns[0], grid.source.reading.request
    if first.has_text or first.kind != "number" or len(grid.columns) == 1:
        return first.has_text
    if request.labels:
        has_fractions = not all(column.whole for column in grid.columns)
        return first.whole and has_fractions and len(first.cells) > 2 and not rule.numbers_rows(grid, first)

    cells, names = list(map(str, first.cells)), [column.name for column in grid.columns]
    odd = [cell for cell in cells if cell.isalpha() or not is_plain_number(cell)]  # such as "nan" and "5%"
    fractions = [cell for cell in cells if cell not in odd and not is_whole(cell)]
    is_measure = 2 * len(fractions) > len(cells)
    if not grid.typed and ((odd and not is_measure) or (counts_up(names[1:]) and not counts_up(names))):
        return True
    headings = [column for column in grid.of_kind("number") if re.fullmatch(r"\D+", column.name)]
    is_id = first.whole and first.name
    if 2 * len(headings) > len(grid.columns) and not is_id and request.vector_column is None:
        raise grid.source.error(
            f"has no column of words. If the words are its headings ({rule.titles(headings)}), transpose it. "
            "If each row is a word's vector, give the words with --labels FILE."
        )
    if fractions and not is_measure and not grid.typed:
        raise grid.source.error(
            f"has numbers in {first.title} that could be the words or a dimension. For words, give "
            "--word-column 1. For a dimension, give the words with --labels FILE."
        )
    return first.whole


def _shards(source: Source) -> list[str]:
    """All the shards of this file's table, unless the file itself was asked for."""
    if source.folder is None or posixpath.basename(source.reading.request.name) == source.file_name:
        return []
    return shards_of(source.member, list(cast(Listable, source.folder).names()))


def _blocks(
    grid: TypedGrid, word: Column | None, vector: list[Column], extra: list[Column], aliases: dict[str, int]
) -> Iterator[WordBlock]:
    start, dims = 0, 0
    for cells in grid.blocks([*vector, *extra, *([word] if word else [])]):
        numbers = range(start, start + len(cells[0]))
        words = cast(list[str], cells[-1]) if word else list(map(str, numbers))
        if set(map(type, words)) != {str}:
            words = [as_word(cell, grid, number + 1) for cell, number in zip(words, numbers, strict=True)]
        if len(vector) > 1 or vector[0].kind == "number":
            matrix = np.array(cells[: len(vector)], None if isinstance(cells[0], np.ndarray) else float).T
        else:
            matrix = _stacked(cells[0], words, dims, grid.source)
        for keys, row in zip(cells[len(vector)] if extra else [], count(start)):
            aliases.update(dict.fromkeys(map(str, keys or []), row))
        start, dims = numbers.stop, matrix.shape[1]
        yield words, matrix


def _stacked(lists: Sequence[Any], words: list[str], dims: int, source: Source) -> NDArray[Any]:
    """Lists of `dims` numbers as a matrix. In the first block, the longest sets `dims`."""
    if isinstance(lists, np.ndarray) and dims in (0, lists.shape[-1]):
        return lists
    lists = [without_list_marks(cell).split() if isinstance(cell, str) else cell for cell in lists]
    lengths = [len(cell) if isinstance(cell, list | tuple | np.ndarray) else 0 for cell in lists]
    dims = dims or max(lengths)
    matrix = np.empty((len(lists), dims))
    for row, (word, cell, length) in enumerate(zip(words, lists, lengths, strict=True)):
        if length != dims:
            raise source.error(
                f"has {length:,} numbers for {quote(word)} and {dims:,} for others. Repair or drop that row."
            )
        try:
            matrix[row] = cell
        except (ValueError, TypeError) as error:
            raise source.error(f"has more than numbers in the vector of {quote(word)}. Repair it.") from error
    return matrix
