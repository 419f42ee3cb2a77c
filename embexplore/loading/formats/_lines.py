"""Cuts a text file into runs of whole lines, ready for the number parser."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from embexplore._support.text import byte_size
from embexplore.loading import limits
from embexplore.loading.formats._layout import BLANKS, Layout, quoted_cells
from embexplore.loading.sources.source import CHUNK, Source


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


def pieces(chunks: Iterable[bytes], layout: Layout) -> Iterator[Piece]:
    """A delimited file has its words taken out, and its numbers left on their lines with spaces between."""
    if layout.delimiter is None:
        yield from map(Piece, chunks)
        return
    lines = chain.from_iterable(chunk.decode("latin-1").split("\n")[1:-1] for chunk in chunks)
    words: list[bytes] = []
    rows: list[str] = []
    size, problem = 0, None
    for line in lines:
        try:
            word, row, taken = _split(line, lines, layout.delimiter, layout)
        except csv.Error:
            problem = "a quotation mark is not closed, or not doubled"
            break
        if row.strip(BLANKS):
            words.append(word.encode("latin-1"))
        elif line.strip(BLANKS + layout.delimiter + '"'):
            problem = f"it has no numbers, where other lines have {layout.dims:,}"
            break
        rows += [row] + [""] * (taken - 1)
        if (size := size + len(line) + 1) > CHUNK:
            yield Piece(_as_chunk(rows), words)
            words, rows, size = [], [], 0
    if rows or problem:
        yield Piece(_as_chunk(rows), words, problem)


def _split(line: str, more: Iterator[str], delimiter: str, layout: Layout) -> tuple[str, str, int]:
    """A record's word, its numbers, and how many lines it takes."""
    skip = 0 if layout.word_column is None else layout.word_column + 1
    quoted = layout.quoting and '"' in line
    if quoted or layout.word_last:
        if quoted:
            cells, taken = quoted_cells(
                line, more, delimiter, padded=layout.padded, lists=not layout.word_last
            )
        else:
            cells, taken = line.removesuffix("\r").split(delimiter), 1
        if layout.word_last:
            cells.insert(skip - 1, cells.pop(min(skip - 1 + layout.dims, len(cells) - 1)))
        row = " ".join(cells[skip:]).replace("\n", " ")
    else:
        cells, taken = line.split(delimiter, skip), 1
        row = "".join(cells[skip:]).replace(delimiter, " ")
    word = cells[skip - 1] if 0 < skip <= len(cells) else ""
    return (word.strip(" ") or word) if layout.padded else word, row, taken


def _as_chunk(rows: list[str]) -> bytes:
    return "\n".join(["", *rows, ""]).encode("latin-1")
