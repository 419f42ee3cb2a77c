"""Vectors as text: word2vec, GloVe and ``.vec``; CSV and TSV; and bare matrices, such as the projector's.

Text is handled as Latin-1 here, one character for each byte. Words are decoded later, once cut out.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from embexplore._support.text import byte_size, counted, quote
from embexplore.display.spreadsheet import from_text
from embexplore.loading import limits
from embexplore.loading.contents import Contents, WordBlock, check_width, paired
from embexplore.loading.formats import projector
from embexplore.loading.formats._lines import Chunks, Cutter, Piece
from embexplore.loading.formats._numbers import Parsed, parse_rows
from embexplore.loading.formats.tabular import choose_columns
from embexplore.loading.sources.source import INCOMPLETE, Source
from embexplore.loading.tables import rule
from embexplore.loading.tables.columns import BLANKS, SAMPLE_ROWS, counts_up, is_whole
from embexplore.loading.tables.delimited import TextGrid
from embexplore.loading.tables.lines import with_plain_lines
from embexplore.loading.tables.plain_data import is_json
from embexplore.loading.tables.separators import (
    BEFORE_LIST,
    SEPARATORS,
    SPACES,
    TAB,
    Dialect,
    dialect_of_vectors,
    trailing_numbers,
)
from embexplore.loading.tables.wordlists import read_labels, words_for_rows

_SAMPLE_BYTES = 1 << 16
_FEWEST_SAMPLE_LINES = 12
_SPARSE_END = re.compile(r"[ \t]\d+:[-+.\d]\S*\s*\Z")
_INNER_GAP = re.compile(r"[ \t]")  # Where spaces separate, any in a word may be a mistake.
_OUTER_GAP = re.compile(r"\A | \Z")
_REMARK = re.compile(r"[#%].*|[^\d,;|\t ]+ [^\d,;|\t]+")  # a comment or a title, above word2vec's header
_FILLED_LINE = re.compile(rb"\n[ \t\r,;|]*+[^\n]")


class _Header(NamedTuple):
    """word2vec's first line."""

    words: int
    dims: int
    line: int  # counted from 1


def recognises(source: Source) -> bool:
    """A column of single numbers does not count: beside a model, that is a list of word frequencies."""
    bare = projector.metadata_beside(source) is not None
    grid, _ = _examine(source, _first_lines(source), "utf-8", bare=bare)
    if grid is None or is_json(source):
        return False
    numbers = [column for column in grid.of_kind("number") if not rule.numbers_rows(grid, column)]
    return bare or len(numbers) > 1 or bool(grid.of_kind("list"))


def read(source: Source) -> Contents:
    source, encoding = with_plain_lines(source)
    lines, metadata = _first_lines(source), projector.metadata_beside(source)
    grid, header = _examine(source, lines, encoding, bare=metadata is not None)
    if grid is None:
        raise source.error(_why_not(lines))
    worded = None
    if header and len(grid.columns) == header.dims + 1:
        worded = True
    elif header or (metadata and not grid.heading):
        worded = None if grid.of_kind("text") else False
    word, vector = choose_columns(grid.announced(), worded=worded)
    cutter = Cutter(grid, word, vector)
    check_width(cutter.dims, source.error)
    if header and header.dims != cutter.dims and source.reading.request.vector_column is None:
        raise source.error(
            f"has a header that says {counted(header.dims, 'dimension')}, but line "
            f"{grid.first_line + 1:,} has {counted(cutter.dims, 'number')}. Correct or remove the header."
        )
    name = _name(grid.dialect.separator, header, worded=word is not None)
    blocks = _blocks(grid, cutter, header, encoding, worded=word is not None)
    if word is not None:
        if _is_our_csv(lines):
            blocks = ((list(map(from_text, words)), matrix) for words, matrix in blocks)
        return Contents(name, blocks, doubtful_spaces=_OUTER_GAP if cutter.needs_cutting else _INNER_GAP)

    # Even under a limit, only the whole count shows that the labels line up.
    source.seekable_file()
    count = sum(len(_FILLED_LINE.findall(chunk)) for chunk in Chunks(source, grid.first_line))
    source.seekable_file()
    if metadata and source.reading.request.labels is None:
        words = read_labels(metadata, count, typed=False)
    else:
        words = words_for_rows(source, count)
    return Contents(name, paired(words, (matrix for _, matrix in blocks)), count)


def note_wrong_count(source: Source, promised: int, count: int) -> None:
    if count and promised != count:
        source.reading.note(
            f"The header says {counted(promised, 'word')}, but the file has {count:,}, and all were read.",
            warn=promised > count,
        )


def _examine(
    source: Source, lines: list[str], encoding: str, *, bare: bool
) -> tuple[TextGrid | None, _Header | None]:
    """The table that the first lines start, if it has numbers. In a `bare` one, the words are elsewhere."""
    request = source.reading.request
    is_tensor = bare and re.match(r"-?\d", "".join(lines[:1])) is not None  # The projector's has no heading.
    bare = bare or request.labels is not None
    header = _header(lines, bare=bare)
    start = header.line if header else 0
    dims = header.dims if header and _rows_agree(lines[start:], header.dims) else 0
    dialect: Dialect | None = Dialect(",", quoting=True, padded=False)
    if not _is_our_csv(lines):
        separators = (TAB, SPACES) if dims else (*SEPARATORS, BEFORE_LIST)
        dialect = dialect_of_vectors(lines[start:], 1 if bare else 2, separators)
    if dialect is None:
        return None, None

    def is_usual(cells: list[str]) -> bool:
        return any(cell == request.word_column or rule.is_headed(cell, *rule.WORDS) for cell in cells)

    grid = TextGrid(
        source,
        lines,
        dialect,
        is_usual,
        start=start,
        top_ends=0 if dims or is_tensor else None,
        dims=dims,
        decode=lambda text: _decoded(text, encoding),
    )
    has_numbers = grid.of_kind("number") or grid.of_kind("list") or grid.heading
    return grid if has_numbers else None, header


def _header(lines: list[str], *, bare: bool) -> _Header | None:
    """Two or three whole numbers on the first line are a header, unless they may be a row or a heading."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if re.search(r"[^\s,;]", line)]
    top = next((place for place, (_, line) in enumerate(filled) if not _REMARK.fullmatch(line)), 0)
    if len(filled) < top + 2:
        return None
    first, second = filled[top][1].rstrip(BLANKS + ",;"), filled[top + 1][1]
    gap = r"[ \t,;]+" if re.search("[,;]", first) else r"[ \t]+"
    counts, row = re.split(gap, first.lstrip(" ")), re.split(gap, second.strip(BLANKS))
    if len(counts) not in (2, 3) or not all(re.fullmatch(r"[0-9]{1,18}", count) for count in counts):
        return None
    is_heading = counts_up(counts) and (counts[0] == "0" or len(counts) == 3)
    gives_width = int(counts[1]) + 1 == len(row) and not bare
    is_like_row = len(row) == 3 and all(map(is_whole, row))  # A third count is rarer than such rows.
    is_row = len(row) == len(counts) and (is_like_row or not gives_width)
    return None if is_heading or is_row else _Header(int(counts[0]), int(counts[1]), filled[top][0])


def _rows_agree(lines: list[str], dims: int) -> bool:
    """Whether most lines are a word and `dims` numbers. A word may end in a whole number, but not a fraction."""

    def agrees(line: str) -> bool:
        cells, _ = Dialect(SPACES, quoting=False).split(line)
        if len(cells) <= dims or trailing_numbers(cells[-dims:]) != dims:
            return False
        return len(cells) == dims + 1 or not re.fullmatch(r"-?\d*\.\d+", cells[-dims - 1])

    verdicts = [agrees(line) for line in lines[:SAMPLE_ROWS] if line.strip(BLANKS)]
    return verdicts.count(True) >= verdicts.count(False)


def _is_our_csv(lines: list[str]) -> bool:
    """Whether the first line is the heading that `save` writes."""
    first, *names = "".join(lines[:1]).rstrip("\r").split(",")
    return first == "word" and names[:1] == ["0"] and counts_up(names)


def _name(separator: str, header: _Header | None, *, worded: bool) -> str:
    if separator in ",;|":
        return "CSV"
    if not worded:
        return "projector TSV" if separator == TAB else "text matrix"
    if header:
        return "word2vec text"
    return "TSV" if separator == TAB else "GloVe text"


def _blocks(
    grid: TextGrid, cutter: Cutter, header: _Header | None, encoding: str, *, worded: bool
) -> Iterator[WordBlock]:
    source, worded = grid.source, worded and not cutter.needs_cutting

    def parse(piece: Piece) -> Parsed:
        rows = parse_rows(piece.chunk, cutter.dims, worded=worded, decimal_comma=cutter.decimal_comma)
        if piece.words is None:
            return rows
        return rows._replace(words=piece.words[: len(rows.matrix)], problem=rows.problem or piece.problem)

    chunks = Chunks(source, grid.first_line)
    parsed = source.reading.in_parallel(parse, cutter.pieces(chunks))
    lines, count = grid.first_line, 0
    for rows in parsed:
        lines, count = lines + rows.lines, count + len(rows.matrix)
        yield source.reading.decode(rows.words, encoding), rows.matrix
        if rows.problem and rows.cut_short and next(parsed, None) is None and chunks.tail:
            share = f", with {count:,} of its {counted(header.words, 'word')}" if header else ""
            raise source.error(f"stops in the middle of line {lines + 1:,}{share}. {INCOMPLETE}")
        if rows.problem:
            raise source.error(f"has a bad row at line {lines + 1:,}: {rows.problem}. Repair or remove it.")
    if header:
        if chunks.tail[-1:].strip() and count < header.words:
            raise source.error(
                f"stops in line {lines:,}, perhaps in the middle of a number, with {count:,} of its "
                f"{counted(header.words, 'word')}. {INCOMPLETE} If you cut it yourself, end that line."
            )
        note_wrong_count(source, header.words, count)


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
    example = quote(_decoded(filled[len(filled) // 2].strip(BLANKS), "utf-8"))
    return (
        f"does not look like word vectors: it has lines such as {example}. "
        "Each should be a word and then its numbers, with one kind of separator."
    )


def _decoded(text: str, encoding: str) -> str:
    return text.encode("latin-1").decode(encoding, "backslashreplace")
