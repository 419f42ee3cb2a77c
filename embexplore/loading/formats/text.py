"""Vectors as text: word2vec, GloVe and ``.vec``; CSV and TSV; and bare matrices, such as the projector's."""

import codecs
import re
import tempfile
from collections.abc import Iterator

from embexplore._support.text import byte_size, counted, quote
from embexplore.display.spreadsheet import from_text
from embexplore.loading import limits
from embexplore.loading.contents import Contents, WordBlock, check_width, paired
from embexplore.loading.formats import projector
from embexplore.loading.formats._layout import BLANKS, Layout, detect
from embexplore.loading.formats._lines import Chunks, Piece, pieces
from embexplore.loading.formats._numbers import Rows, parse_rows
from embexplore.loading.formats._table import Table, find_table
from embexplore.loading.sources.source import INCOMPLETE, Source
from embexplore.loading.tables.wordlists import given_labels, missing_labels, read_labels, refuse_wide_text

_SAMPLE_BYTES = 1 << 16
_FEWEST_SAMPLE_LINES = 12
_SPARSE_END = re.compile(r"[ \t]\d+:[-+.\d]\S*\s*\Z")
_INNER_GAP = re.compile(r"[ \t]")  # Where spaces separate, any in a word may be a mistake.
_OUTER_GAP = re.compile(r"\A | \Z")
_FILLED_LINE = re.compile(rb"\n[ \t\r,;|]*+[^\n]")


def recognises(source: Source) -> bool:
    """A column of single numbers does not count: beside a model, that is a list of word frequencies."""
    bare = projector.metadata_beside(source) is not None
    layout, _ = _examine(_first_lines(source), labelled=False, bare=bare)
    return layout is not None and (bare or layout.dims > 1)


def read(source: Source) -> Contents:
    refuse_wide_text(source)
    source, encoding = _plain_lines(source)
    lines, labelled = _first_lines(source), source.reading.request.labels is not None
    metadata = projector.metadata_beside(source)
    layout, table = _examine(lines, labelled=labelled, bare=metadata is not None)
    if table and (fault := table.fault(lambda cell: _shown(cell, encoding))):
        raise source.error(fault)
    if layout is None:
        raise source.error(_why_not(lines))
    check_width(layout.dims, source.error)
    if layout.header and layout.header[1] != layout.dims:
        raise source.error(
            f"has a header that says {counted(layout.header[1], 'dimension')}, but line "
            f"{layout.first_line + 1:,} has {counted(layout.dims, 'number')}. Correct or remove the header."
        )
    if layout.doubtful:
        source.reading.note(f"Took the line {_shown(layout.doubtful, encoding)} for a heading.", warn=True)
    if layout.word_column is not None and not (layout.numbered and labelled):
        blocks = _blocks(source, layout, encoding)
        if lines[0].rstrip("\r") == ",".join(["word", *map(str, range(layout.dims))]):  # as `save` writes it
            blocks = ((list(map(from_text, words)), matrix) for words, matrix in blocks)
        return Contents(
            _name(layout), blocks, doubtful_spaces=_INNER_GAP if layout.delimiter is None else _OUTER_GAP
        )

    # Even under a limit, only the whole count shows that the labels line up.
    source.seekable_file()
    count = sum(len(_FILLED_LINE.findall(chunk)) for chunk in Chunks(source, layout.first_line))
    source.seekable_file()
    words = given_labels(source, count) or (metadata and read_labels(metadata, count, typed=False))
    if not words:
        raise missing_labels(source, count)
    matrices = (matrix for _, matrix in _blocks(source, layout, encoding))
    return Contents(_name(layout), paired(words, matrices), count)


def note_wrong_count(source: Source, promised: int, count: int) -> None:
    if count and promised != count:
        source.reading.note(
            f"The header says {counted(promised, 'word')}, but the file has {count:,}, and all were read.",
            warn=promised > count,
        )


def _examine(lines: list[str], *, labelled: bool, bare: bool) -> tuple[Layout | None, Table | None]:
    """The layout and, where the rows are not a word and then numbers, the table that may explain them."""
    layout = detect(lines, labelled=labelled, bare=bare)
    if layout and (layout.regular or layout.delimiter is None):
        return layout, None
    table = find_table(lines)
    return (table and table.word_last_layout()) or layout, table


def _name(layout: Layout) -> str:
    if layout.delimiter not in (None, "\t", " "):
        return "CSV"
    if layout.word_column is None:
        return "projector TSV" if layout.delimiter else "text matrix"
    return "word2vec text" if layout.header else "TSV" if layout.delimiter else "GloVe text"


def _blocks(source: Source, layout: Layout, encoding: str) -> Iterator[WordBlock]:
    worded = layout.delimiter is None and layout.word_column is not None

    def parse(piece: Piece) -> Rows:
        rows = parse_rows(piece.chunk, layout.dims, worded=worded, decimal_comma=layout.decimal_comma)
        if piece.words is None:
            return rows
        return rows._replace(words=piece.words[: len(rows.matrix)], problem=rows.problem or piece.problem)

    chunks = Chunks(source, layout.first_line)
    parsed = source.reading.in_parallel(parse, pieces(chunks, layout))
    lines, count = layout.first_line, 0
    for rows in parsed:
        lines, count = lines + rows.lines, count + len(rows.matrix)
        yield source.reading.decode(rows.words, encoding), rows.matrix
        if rows.problem and rows.cut_short and next(parsed, None) is None and chunks.tail:
            raise source.error(f"stops in the middle of line {lines + 1:,}. {INCOMPLETE}")
        if rows.problem:
            raise source.error(f"has a bad row at line {lines + 1:,}: {rows.problem}. Repair or remove it.")
    if layout.header:
        promised = layout.header[0]
        if chunks.tail[-1:].strip() and count < promised:
            raise source.error(
                f"stops in line {lines:,}, perhaps in the middle of a number, with {count:,} of its "
                f"{counted(promised, 'word')}. {INCOMPLETE} If you cut it yourself, end that line."
            )
        note_wrong_count(source, promised, count)


def _plain_lines(source: Source) -> tuple[Source, str]:
    """The source with single bytes for digits and separators and with LF in its lines, and its encoding."""
    encoding, chunks = source.reading.request.encoding, source.chunks()
    if " 0\n".encode(encoding) != b" 0\n":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "backslashreplace"))
        encoding = "utf-8"
    elif b"\r" in (head := source.peek(_SAMPLE_BYTES).strip()) and b"\n" not in head:
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)  # Excel's "CSV (Macintosh)"
    else:
        return source, encoding
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the reading closes it)
    recoded = source.inner(copy)
    copy.writelines(chunks)
    copy.seek(0)
    return recoded, encoding


def _first_lines(source: Source) -> list[str]:
    size = _SAMPLE_BYTES
    while len(head := source.peek(size)) == size <= limits.LONGEST_LINE:
        if head.strip().count(b"\n") >= _FEWEST_SAMPLE_LINES:
            break
        size *= 4
    text = head.removeprefix(codecs.BOM_UTF8).decode("latin-1")
    return text.split("\n")[: -1 if len(head) == size else None]


def _why_not(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip(BLANKS)]
    if not filled:
        return (
            f"has no whole line within the limit of {byte_size(limits.LONGEST_LINE)}. "
            "It should have one word and its numbers on each line."
        )
    if 2 * sum(bool(_SPARSE_END.search(line[-64:])) for line in filled) >= len(filled):
        return "holds sparse index:value vectors. Write out every dimension, or reduce them first."
    if any("\0" in line for line in filled):
        return "is in no format that embexplore reads. Name a file of word vectors, or check --encoding."
    return (
        f"does not look like word vectors: it has lines such as {_shown(filled[len(filled) // 2], 'utf-8')}. "
        "Each should be a word and then its numbers, with one kind of separator."
    )


def _shown(line: str, encoding: str) -> str:
    return quote(line.strip(BLANKS).encode("latin-1").decode(encoding, "backslashreplace"))
