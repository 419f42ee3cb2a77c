"""Vectors as text: word2vec, GloVe and ``.vec``; CSV and TSV; and bare matrices, such as the projector's."""

import codecs
import re
import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from embexplore.loading import limits
from embexplore.loading.contents import Block, Contents, check_width, paired
from embexplore.loading.formats import projector
from embexplore.loading.formats._layout import BLANKS, Layout, detect, quoted_cells
from embexplore.loading.formats._numbers import Rows, parse_rows
from embexplore.loading.source import CHUNK, INCOMPLETE, Source
from embexplore.loading.wordlists import given_labels, missing_labels, read_labels, refuse_wide_text
from embexplore.parallel import in_parallel
from embexplore.text import byte_size, counted, quote

_SAMPLE_BYTES = 1 << 16
_FEWEST_SAMPLE_LINES = 12
_SPARSE = re.compile(r"[ \t]\d+:[-+.\d]\S*\s*\Z")


def recognises(source: Source) -> bool:
    """A column of single numbers does not count: beside a model, that is a list of word frequencies."""
    layout = detect(_first_lines(source), labelled=False)
    return layout is not None and layout.dims > 1


def read(source: Source) -> Contents:
    refuse_wide_text(source)
    source, encoding = _ascii_compatible(source)
    lines = _first_lines(source)
    metadata = projector.metadata_beside(source)
    layout = detect(lines, labelled=bool(source.reading.request.labels or metadata))
    if layout is None:
        raise source.error(_why_not(lines))
    check_width(layout.dims, source.error)
    if layout.doubtful:
        shown = layout.doubtful.strip().encode("latin-1").decode(encoding, "backslashreplace")
        source.reading.note(f"Took the line {quote(shown)} for a heading.")
    if layout.word_column is not None:
        plain = "word2vec text" if layout.counts else "GloVe text"
        name = {None: plain, "\t": plain if layout.counts else "TSV"}.get(layout.delimiter, "CSV")
        return Contents(name, _blocks(source, layout, encoding), split_at_spaces=layout.delimiter is None)

    # Even under a limit, only the whole count shows that the labels line up.
    source.seekable_file()
    filled = re.compile(rb"\n[ \t\r,;|]*[^ \t\r\n,;|]")
    count = sum(len(filled.findall(chunk)) for chunk in _Chunks(source, layout.first_line))
    source.seekable_file()
    words = given_labels(source, count) or (metadata and read_labels(metadata, count))
    if not words:
        raise missing_labels(source, count)
    matrices = (matrix for _, matrix in _blocks(source, layout, encoding))
    return Contents(
        "projector TSV" if layout.delimiter == "\t" else "text matrix", paired(words, matrices), count
    )


def note_wrong_count(source: Source, promised: int, count: int) -> None:
    if count and promised != count:
        source.reading.note(
            f"The header says {counted(promised, 'word')}, but the file has {count:,}, and all were read.",
            warn=promised > count,
        )


def _ascii_compatible(source: Source) -> tuple[Source, str]:
    """The source in an encoding whose digits and separators are single bytes, and that encoding."""
    encoding = source.reading.request.encoding
    if " 0\n".encode(encoding) == b" 0\n":
        return source, encoding
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the reading closes it)
    recoded = source.inner(copy)
    copy.writelines(
        text.encode() for text in codecs.iterdecode(source.chunks(), encoding, "backslashreplace")
    )
    copy.seek(0)
    return recoded, "utf-8"


def _first_lines(source: Source) -> list[str]:
    size = _SAMPLE_BYTES
    while len(head := source.peek(size)) == size <= limits.LONGEST_LINE:
        if head.count(b"\n") >= _FEWEST_SAMPLE_LINES and len(head.split(None, 2)) > 2:
            break
        size *= 4
    lines = head.removeprefix(codecs.BOM_UTF8).decode("latin-1").split("\n")
    if len(lines) == 1 and "\r" in lines[0].strip():
        return []
    return lines[:-1] if len(head) == size else lines


def _why_not(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip(BLANKS)]
    if not filled:
        return (
            f"has no line break (LF or CRLF) in its first {byte_size(limits.LONGEST_LINE)}, or none at all. "
            "Save it with one word and its numbers on each line."
        )
    if 2 * sum(bool(_SPARSE.search(line[-64:])) for line in filled) >= len(filled):
        return "holds sparse index:value vectors. Write out every dimension, or reduce them first."
    if any("\0" in line for line in filled):
        return "is in no format that embexplore reads. If it is UTF-16 text, use --encoding utf-16-le."
    shown = (
        filled[min(1, len(filled) - 1)].strip(BLANKS).encode("latin-1").decode("utf-8", "backslashreplace")
    )
    return (
        f"does not look like word vectors: it has lines such as {quote(shown)}. "
        "Each should be a word and then its numbers, with one kind of separator."
    )


class _Piece(NamedTuple):
    """Lines ready for parsing. Those of a delimited file have had their words taken out."""

    chunk: bytes
    words: list[bytes] | None = None


def _blocks(source: Source, layout: Layout, encoding: str) -> Iterator[Block]:
    worded = layout.delimiter is None and layout.word_column is not None

    def parse(piece: _Piece) -> Rows:
        rows = parse_rows(piece.chunk, layout.dims, worded=worded, decimal_comma=layout.decimal_comma)
        return rows if piece.words is None else rows._replace(words=piece.words[: len(rows.matrix)])

    chunks = _Chunks(source, layout.first_line)
    pieces = map(_Piece, chunks) if layout.delimiter is None else _delimited(chunks, layout)
    lines, count = layout.first_line, 0
    parsed = in_parallel(parse, pieces)
    for rows in parsed:
        lines, count = lines + rows.lines, count + len(rows.matrix)
        yield source.reading.decode(rows.words, encoding), rows.matrix
        if rows.problem and rows.in_last_line and chunks.tail and next(parsed, None) is None:
            raise source.error(f"stops in the middle of line {lines + 1:,}. {INCOMPLETE}")
        if rows.problem:
            raise source.error(f"has a bad row at line {lines + 1:,}: {rows.problem}. Repair or remove it.")
    if layout.counts:
        if chunks.tail[-1:].strip() and count < layout.counts[0]:
            raise source.error(
                f"stops in line {lines:,}, perhaps in the middle of a number, with {count:,} of its "
                f"{counted(layout.counts[0], 'word')}. {INCOMPLETE} If you cut it yourself, end that line."
            )
        note_wrong_count(source, layout.counts[0], count)


class _Chunks:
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
            end = data.rfind(b"\n") + 1
            if end:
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


def _delimited(chunks: _Chunks, layout: Layout) -> Iterator[_Piece]:
    """Take each record's word out, and leave its numbers with spaces between them, on the same line."""
    delimiter, column = layout.delimiter, layout.word_column
    assert delimiter is not None
    lines = chain.from_iterable(chunk.decode("latin-1").split("\n")[1:-1] for chunk in chunks)
    skip = 0 if column is None else column + 1
    words: list[bytes] = []
    numbers: list[str] = []
    size = 0

    def piece() -> _Piece:
        return _Piece("\n".join(["", *numbers, ""]).encode("latin-1"), words)

    for line in lines:
        taken = 1
        if delimiter != "\t" and '"' in line:
            cells, taken = quoted_cells(line, lines, delimiter)
            row = " ".join(cells[skip:]).replace("\n", " ")
        else:
            cells = line.split(delimiter, skip)
            row = cells[skip].replace(delimiter, " ") if len(cells) > skip else ""
            cells = [cell.strip(" ") or cell for cell in cells[:skip]]
        if row.strip(BLANKS):
            words.append(cells[skip - 1].encode("latin-1") if skip else b"")
        elif line.strip(BLANKS + delimiter + '"'):
            row = "(empty)"  # A word without numbers is an error, not a blank line.
        numbers += [row] + [""] * (taken - 1)
        if (size := size + len(line) + 1) > CHUNK:
            yield piece()
            words, numbers, size = [], [], 0
    if numbers:
        yield piece()
