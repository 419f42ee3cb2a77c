"""Works out from its first lines how a text file of vectors is laid out.

Text is handled as Latin-1 here, one character for each byte. Words are decoded later, once cut out.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from embexplore.loading.tables.columns import counts_up
from embexplore.loading.tables.wordlists import COLUMN_NAMES

BLANKS = " \t\r"

_FLAGS = re.IGNORECASE | re.ASCII
_SIGN = "([-+]|\xe2\x88\x92)?"  # A typeset minus counts here, so that the parser gets to name it.
is_number = re.compile(_SIGN + r"((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", _FLAGS).fullmatch
_starts_as_number = re.compile(r"[-+(]?[.,]?\d", _FLAGS).match
_is_whole = re.compile(r"[-+]?\d+", _FLAGS).fullmatch
_ends_in_fraction = re.compile(r"[ \t]\[?[-+]?\d*[.,]\d+(e[-+]?\d+)?\Z", _FLAGS).search
_COUNTS = re.compile(r"[ \t]*(\d{1,18})[ \t,;]+(\d{1,18})[ \t\r,;]*", _FLAGS)
_MOST_RECORDS = 100
_MOST_TITLES = 5
_SHORTEST_SURE_NUMBERING = 5


@dataclass(frozen=True)
class Layout:
    delimiter: str | None  # None stands for any run of spaces and tabs
    dims: int
    word_column: int | None  # None in a bare matrix, and 1 after a column of row numbers
    numbered: bool  # the "words" are only row numbers
    quoting: bool
    padded: bool  # cells have spaces around them that are no part of them
    decimal_comma: bool
    first_line: int  # index of the first line of vectors
    header: tuple[int, int] | None  # word2vec's counts of words and dimensions
    doubtful: str | None  # a line above the vectors that was not plainly a heading
    regular: bool  # most rows have only numbers after the word
    word_last: bool = False  # the word has moved from its column to the end of the row


class Record(NamedTuple):
    start: int  # index of its first line
    line: str
    cells: list[str]  # stripped, and none empty but the first
    numbers: int  # how many cells at the end are numbers; the first never counts


def detect(lines: list[str], *, labelled: bool = False, bare: bool = False) -> Layout | None:
    """The layout, or None if most lines do not end in numbers.

    `labelled` says that the words may be elsewhere, and `bare` that they are.
    """
    return layout_of(lines, *_best_split(lines), labelled=labelled, bare=bare)


def layout_of(
    lines: list[str], delimiter: str | None, records: list[Record], *, labelled: bool, bare: bool
) -> Layout | None:
    if not (dims := _commonest_width(records)) and not (labelled or bare):
        return None
    records, doubtful = _below_titles(records, dims, delimiter)
    if not records:
        return None
    header = _header(records, labelled=labelled or bare)
    if header:
        records = records[1:]
        agree = 2 * sum(_fits(record, header[1]) for record in records) >= len(records)
        dims = header[1] if agree else _commonest_width(records)
    elif not bare and _is_numbering(records, dims, delimiter):
        doubtful = doubtful or (None if _names_words(records[0]) else records[0].line)
        records = records[1:]

    firsts = [record.cells[0] for record in records]
    numbered = len(firsts) > 2 and counts_up(firsts)
    word_column = _word_column(records, dims, delimiter, labelled=labelled, bare=bare)
    dims += word_column is None and any(firsts)
    if not dims:
        return None
    marks = "".join(cell for record in records for cell in record.cells[-dims:] if is_number(cell))
    padding = re.compile(rf"{re.escape(delimiter or '')} +[-+]?[\d.,]+ *(\W|$)")
    return Layout(
        delimiter=delimiter,
        dims=dims,
        word_column=word_column,
        numbered=numbered and word_column == 0,
        quoting=_has_quoting(lines, delimiter),
        padded=delimiter != " "
        and 2 * sum(bool(padding.search(record.line[-200:])) for record in records) > len(records),
        decimal_comma=marks.count(",") > marks.count("."),
        first_line=records[0].start,
        header=header,
        doubtful=doubtful,
        regular=2 * sum(len(one.cells) - one.numbers <= (word_column or 0) + 1 for one in records)
        > len(records),
    )


def quoted_cells(
    line: str, more: Iterable[str], delimiter: str, *, padded: bool, lists: bool = True
) -> tuple[list[str], int]:
    """The cells of the CSV record that starts on this line, and how many lines it takes."""
    lines = (f"{text}\n" for text in chain([line], more))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=not padded)
    cells = next(reader)
    if lists and len(cells) > 1 and cells[-1].startswith("[") and cells[-1].endswith("]"):
        cells[-1:] = cells[-1][1:-1].replace(",", " ").split()  # pandas writes a column of lists so
    return cells, reader.line_num


def _best_split(lines: list[str]) -> tuple[str | None, list[Record]]:
    """The delimiter that yields the most numbers. Tabs win where they work, since words may hold spaces."""
    splits = {}
    for delimiter in ("\t", " " if _has_quoting(lines, " ") else None, ";", ",", "|"):
        if delimiter and not any(delimiter in line for line in lines):
            continue
        records = first_records(lines, delimiter)
        stuck_to_word = sum(bool(_ends_in_fraction(record.cells[0][-64:])) for record in records)
        if delimiter and 2 * stuck_to_word > len(records):
            continue
        if delimiter == "\t" and (dims := _commonest_width(records)):
            spaced = (record.line.split() for record in records[1:] if record.numbers < dims)
            if not any(trailing_numbers(cells) == dims == len(cells) - 1 for cells in spaced):
                return delimiter, records
        elif delimiter != "\t":
            splits[delimiter] = records
    return max(splits.items(), key=lambda split: _commonest_width(split[1]))


def _has_quoting(lines: list[str], delimiter: str | None) -> bool:
    """Between tabs or spaces a quotation mark is part of a word, unless every word has them, as from R."""
    if delimiter not in ("\t", " "):
        return delimiter is not None
    quoted = [re.match(rf'"([^"]|"")*"{delimiter}', line) for line in lines if line.strip(BLANKS)]
    return len(quoted) > 1 and all(quoted)


def first_records(lines: list[str], delimiter: str | None) -> list[Record]:
    return list(islice(_records(lines, delimiter), _MOST_RECORDS))


def _records(lines: list[str], delimiter: str | None) -> Iterator[Record]:
    remaining, start, quoting = iter(lines), 0, _has_quoting(lines, delimiter)
    for line in remaining:
        taken = 1
        if delimiter is None:
            cells = re.split(r"[ \t\r]+", line.strip(BLANKS))
        elif quoting and '"' in line:
            try:
                cells, taken = quoted_cells(line, remaining, delimiter, padded=True)
            except csv.Error:
                return
        else:
            cells = line.split(delimiter)
        first, *others = [cell.strip(BLANKS) for cell in cells] or [""]
        if any(cells := [first, *filter(None, others)]):
            yield Record(start, line, cells, trailing_numbers(cells))
        start += taken


def trailing_numbers(cells: list[str]) -> int:
    count = 0
    while count < len(cells) - 1 and is_number(cells[-1 - count]):
        count += 1
    return count


def _commonest_width(records: list[Record]) -> int:
    """On a tie, the narrowest that suits every row; or else the widest, so that short rows are errors."""
    tally = Counter(record.numbers for record in records)
    numberless = tally.pop(0, 0)
    if not tally or numberless > max(len(records) // 2, _MOST_TITLES):
        return 0
    *narrower, widest = sorted(width for width, count in tally.items() if count == max(tally.values()))
    return next((width for width in narrower if all(_fits(record, width) for record in records)), widest)


def _fits(record: Record, dims: int) -> bool:
    """Whether this is a row of `dims` numbers, allowing a word such as ``route 66`` before fractions."""
    if record.numbers <= dims or not dims:
        return record.numbers == dims
    surplus, vector = record.cells[-record.numbers : -dims], record.cells[-dims:]
    return all(map(_is_whole, surplus)) and not all(map(_is_whole, vector))


def _below_titles(records: list[Record], dims: int, delimiter: str | None) -> tuple[list[Record], str | None]:
    """Pass over titles and column names. Also gives the first of them that may have been a damaged row."""
    doubtful = None
    for place, record in enumerate(records[:_MOST_TITLES]):
        lone_word = delimiter is None and len(record.cells) == 1 and not record.line.startswith(("#", "%"))
        ends_in_numbers = any(map(_starts_as_number, record.cells[1:][-dims:]))
        if not dims or record.numbers or ends_in_numbers or lone_word:
            return records[place:], doubtful
        if not (len(record.cells) >= dims > 1 or _names_words(record) or record.line.startswith("sep=")):
            doubtful = doubtful or record.line
    return records[_MOST_TITLES:], doubtful


def _header(records: list[Record], *, labelled: bool) -> tuple[int, int] | None:
    """Two integers on the first line are a header, unless they may as well be a row like the others."""
    counts, rows = _COUNTS.fullmatch(records[0].line), records[1:]
    if not counts or not rows:
        return None
    like_the_others = _commonest_width(rows) == 1
    if like_the_others and (int(counts[2]) != 1 or (labelled and is_number(rows[0].cells[0]))):
        return None
    return int(counts[1]), int(counts[2])


def _names_words(record: Record) -> bool:
    return record.cells[0].lower() in ("", *COLUMN_NAMES)


def _is_numbering(records: list[Record], dims: int, delimiter: str | None) -> bool:
    """Whether the first record is column names such as ``,0,1,2``, and not a vector that counts up."""
    first, *later = records
    names = first.cells[-dims:]
    if first.cells[0].lower() in COLUMN_NAMES:  # A spreadsheet may have formatted the names as numbers.
        with suppress(ValueError):
            names = [f"{float(name.replace(',', '.')):g}" for name in names]
    if not later or not dims or first.numbers < dims - 1 or not counts_up(names):
        return False
    if delimiter and _names_words(first):
        return True
    fractions = [not _is_whole(cell) for record in later for cell in record.cells[-dims:]]
    if dims >= _SHORTEST_SURE_NUMBERING:
        return bool(delimiter) and 2 * sum(fractions) > len(fractions)
    return bool(delimiter) and all(fractions) and dims > 1 and "0" in (names[0], first.cells[0])


def _word_column(
    records: list[Record], dims: int, delimiter: str | None, *, labelled: bool, bare: bool
) -> int | None:
    firsts = [record.cells[0] for record in records]
    whole = all(map(_is_whole, firsts))
    if len(firsts) > 1 and not any(firsts):  # A spreadsheet's first column was left empty.
        return 1 if len(records[0].cells) > dims + 1 else None
    if all(map(is_number, firsts)) and records[0].numbers == len(records[0].cells) - 1:
        # Whole numbers beside fractions are words, such as the nodes of a graph. So is a lone "nan".
        fractions = any(not _is_whole(cell) for record in records for cell in record.cells[1:])
        like_the_rest = not (whole and fractions and len(firsts) > 2)
        some_fraction = sum(not (_is_whole(first) or first.isalpha()) for first in firsts)
        return None if bare or (labelled and like_the_rest) or 2 * some_fraction > len(firsts) else 0
    after_numbers = (
        delimiter and whole and 2 * sum(len(record.cells) == dims + 2 for record in records) > len(records)
    )
    return 1 if after_numbers else 0
