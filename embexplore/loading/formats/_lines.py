"""Cuts a text file into runs of whole lines, ready for the number parser."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from statistics import mode
from typing import NamedTuple

from embexplore._support.text import byte_size
from embexplore.loading import limits
from embexplore.loading.sources.source import CHUNK, Source
from embexplore.loading.tables.columns import BLANKS, Column, without_list_marks
from embexplore.loading.tables.delimited import TextGrid
from embexplore.loading.tables.separators import BEFORE_LIST, SPACES, TAB


class Chunks:
    """The lines from `first_line` on, in runs that start and end with a newline."""

    def __init__(self, source: Source, first_line: int) -> None:
        self._source = source
        self._first_line = first_line
        self.tail = b""  # the last line, if it has no end: known once every chunk has been taken

    def __iter__(self) -> Iterator[bytes]:
        if self._source.peek(3) == codecs.BOM_UTF8:
            self._source.read(3)
        rest, to_skip = b"\n", self._first_line
        for data in self._source.chunks():
            if end := data.rfind(b"\n") + 1:
                chunk, rest = b"".join([rest, memoryview(data)[:end]]), data[end - 1 :]
                if to_skip:
                    *skipped, chunk = chunk[1:].split(b"\n", to_skip)
                    chunk, to_skip = b"\n" + chunk, to_skip - len(skipped)
                yield chunk
            elif len(rest := rest + data) > limits.LONGEST_LINE:
                raise self._source.error(
                    f"has a line longer than the limit of {byte_size(limits.LONGEST_LINE)}. "
                    "It should have one word and its numbers on each line."
                )
        if rest.strip():
            self.tail = rest[1:]
            yield rest + b"\n"


class Piece(NamedTuple):
    chunk: bytes
    words: list[bytes] | None = None  # if they have been taken out of the chunk's lines
    problem: str | None = None  # with the line that follows the chunk


class Cutter:
    """Takes the words out of a table's lines, and leaves its numbers on them with spaces between."""

    def __init__(self, grid: TextGrid, word: Column | None, vector: list[Column]) -> None:
        self._grid, self._word, self._vector = grid, word, vector
        first, separator = vector[0], grid.dialect.separator
        self._is_list = len(vector) == 1 and first.kind != "number"
        samples = [cell for column in vector for cell in column.cells]
        text = "\n".join(samples)
        self.decimal_comma = text.count(",") > text.count(".")
        self.dims = len(vector)
        if self._is_list:
            # In a list, commas separate, unless spaces do so too and no comma has one beside it.
            self.decimal_comma = self.decimal_comma and " " in text and not re.search(r"\.|, | ,", text)
            self.dims = mode(len(self._numbers([cell]).split()) for cell in samples)
        self._vector_cells = itemgetter(*(column.place for column in vector))

        ends_line = vector == grid.columns[first.place :]
        is_plain = not self._is_list or self._numbers(samples) == " ".join(samples)
        self._splits_once = ends_line and is_plain and separator not in (SPACES, BEFORE_LIST)
        # The number parser finds a word itself where only gaps stand between it and the numbers.
        has_gaps = separator == SPACES or (separator == TAB and self._is_list and is_plain)
        follows_word = first.place == (0 if word is None else 1)
        self.needs_cutting = not (has_gaps and ends_line and follows_word) or grid.dialect.quoting

    def pieces(self, chunks: Iterable[bytes]) -> Iterator[Piece]:
        if not self.needs_cutting:
            yield from map(Piece, chunks)
            return
        lines = chain.from_iterable(chunk.decode("latin-1").split("\n")[1:-1] for chunk in chunks)
        words: list[bytes] = []
        rows: list[str] = []
        size, problem = 0, None
        for line in lines:
            try:
                word, row, taken = self._cut(line, lines)
            except csv.Error:
                problem = "a quotation mark is not closed, or not doubled"
                break
            except IndexError:
                problem = f"it does not have {len(self._grid.columns):,} cells like the others"
                break
            if row.strip(BLANKS):
                words.append(word.encode("latin-1"))
            elif word.strip(BLANKS):
                problem = f"it has no numbers, where other lines have {self.dims:,}"
                break
            rows += [row] + [""] * (taken - 1)
            if (size := size + len(row) + len(word) + 1) > CHUNK:
                yield Piece(_as_chunk(rows), words)
                words, rows, size = [], [], 0
        if rows or problem:
            yield Piece(_as_chunk(rows), words, problem)

    def _cut(self, line: str, more: Iterator[str]) -> tuple[str, str, int]:
        """A row's word, its numbers, and how many lines it takes."""
        dialect, skip = self._grid.dialect, self._vector[0].place
        if self._splits_once and not (dialect.quoting and '"' in line):
            cells, taken = line.split(dialect.separator, skip), 1
            row = "".join(cells[skip:]).replace(dialect.separator, " ")
        else:
            cells, taken = dialect.split(line, more)
            cells = self._grid.joined(cells)
            if not any(cell.strip(BLANKS) for cell in cells):
                return "", "", taken
            if "".join(cells[len(self._grid.columns) :]).strip(BLANKS):
                raise IndexError("too many cells")
            numbers = self._vector_cells(cells)
            row = self._numbers([numbers] if isinstance(numbers, str) else numbers)
        # Without a word, what stands in its place tells an empty row from a blank line.
        word = cells[self._word.place if self._word else 0] if line.strip(BLANKS) else ""
        return (word.strip(" ") or word) if dialect.padded else word, row, taken

    def _numbers(self, cells: Sequence[str]) -> str:
        row = " ".join(cells).replace("\n", " ")
        return without_list_marks(row) if self._is_list and not self.decimal_comma else row


def _as_chunk(rows: list[str]) -> bytes:
    return "\n".join(["", *rows, ""]).encode("latin-1")
