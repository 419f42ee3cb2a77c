"""Works out from its first lines how a text file of vectors is laid out.

Text is handled as Latin-1 here, one character for each byte. Words are decoded later, once cut out.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from embexplore.loading.wordlists import COLUMN_NAMES

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_WHOLE = re.compile(r"[-+]?\d+", re.ASCII)
_COUNTS = re.compile(r"[ \t]*(\d{1,18})[ \t,;]+(\d{1,18})[ \t\r,;]*", re.ASCII)
_ENDS_IN_FRACTION = re.compile(r"[ \t]\[?[-+]?\d*[.,]\d+(e[-+]?\d+)?\Z", re.IGNORECASE | re.ASCII)
_MOST_RECORDS = 100
_MOST_TITLE_LINES = 5
_SHORTEST_SURE_NUMBERING = 5
BLANKS = " \t\r"

Record = tuple[int, list[str]]  # its first line's index, and its cells


@dataclass(frozen=True)
class Layout:
    delimiter: str | None  # None stands for any run of spaces and tabs
    dims: int
    word_column: int | None  # None in a bare matrix, and 1 after a column of row numbers
    decimal_comma: bool
    first_line: int  # index of the first line of vectors
    counts: tuple[int, int] | None  # of words and dimensions, from a word2vec header
    doubtful: str | None  # a line above the vectors that was not plainly a header


def quoted_cells(line: str, more_lines: Iterable[str], delimiter: str) -> tuple[list[str], int]:
    """The cells of a CSV record that starts on this line, and how many lines it takes."""
    lines = (f"{line}\n" for line in chain([line], more_lines))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    cells = next(reader)
    if cells and cells[-1].startswith("[") and cells[-1].endswith("]") and len(cells) > 1:
        cells[-1:] = cells[-1][1:-1].replace(",", " ").split()  # pandas writes a column of lists so
    return cells, reader.line_num


def detect(lines: list[str], *, labelled: bool) -> Layout | None:
    """The layout, or None if most lines do not end in numbers. `labelled`: words are to be had elsewhere."""
    delimiter, records = _best_split(lines)
    if not records:
        return None
    counts = _COUNTS.fullmatch(lines[records[0][0]])
    body = records[1:] if counts and len(records) > 1 else records
    dims = _commonest_width([cells for _, cells in body])
    if not dims:
        return None
    promised = None
    if counts and body is not records:
        agree = sum(_fits(cells, int(counts[2])) for _, cells in body)
        if 2 * agree >= len(body) or (int(counts[2]) == dims + 1 and all(map(_all_numbers, body))):
            promised, records = (int(counts[1]), int(counts[2])), body
            dims = promised[1] if 2 * agree >= len(body) else dims
    records, doubtful = _below_headings(records, dims, lines, delimiter)

    rows = [cells for _, cells in records]
    word_column = _word_column(
        rows, dims, delimiter, labelled=labelled or bool(promised and promised[1] > dims)
    )
    dims += word_column is None
    numbers = "".join(cell for cells in rows for cell in cells[-dims:] if _is_number(cell))
    decimal_comma = numbers.count(",") > numbers.count(".")
    return Layout(delimiter, dims, word_column, decimal_comma, records[0][0], promised, doubtful)


def _best_split(lines: list[str]) -> tuple[str | None, list[Record]]:
    """The delimiter that yields the most numbers. Tabs win where they work, since words may hold spaces."""
    best: tuple[int, str | None, list[Record]] = (0, None, [])
    for delimiter in ("\t", None, ";", ",", "|"):
        if delimiter and not any(delimiter in line for line in lines):
            continue
        records = list(islice(_records(lines, delimiter), _MOST_RECORDS))
        rows = [cells for _, cells in records]
        width = _commonest_width(rows)
        if delimiter and 2 * sum(bool(_ENDS_IN_FRACTION.search(cells[0][-64:])) for cells in rows) > len(
            rows
        ):
            continue  # The first number is stuck to the word, so this is not the only separator.
        if delimiter == "\t":
            if width and all(
                len(cells) > 1 or _trailing_numbers(cells[0].split()) < width for cells in rows[1:]
            ):
                return delimiter, records
        elif width > best[0]:
            best = width, delimiter, records
    return best[1:]


def _records(lines: list[str], delimiter: str | None) -> Iterator[Record]:
    remaining, index = iter(lines), 0
    for line in remaining:
        taken = 1
        if delimiter is None:
            cells = re.split(r"[ \t\r]+", line.strip(BLANKS))
            if line[:1] in (" ", "\t") and _is_number(cells[0]) and not _WHOLE.fullmatch(cells[0]):
                cells.insert(0, "")  # a word that is all spaces, or a bare matrix that is indented
        elif delimiter != "\t" and '"' in line:
            try:
                cells, taken = quoted_cells(line, remaining, delimiter)
            except csv.Error:
                return
        else:
            cells = line.split(delimiter)
        cells = [cells[0].strip(BLANKS), *filter(None, (cell.strip(BLANKS) for cell in cells[1:]))]
        if any(cells):
            yield index, cells
        index += taken


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _all_numbers(record: Record) -> bool:
    return all(map(_is_number, record[1]))


def _trailing_numbers(cells: list[str]) -> int:
    """How many cells at the end are numbers. The first cell never counts."""
    count = 0
    while count < len(cells) - 1 and _NUMBER.fullmatch(cells[-1 - count]):
        count += 1
    return count


def _fits(cells: list[str], dims: int) -> bool:
    """Whether this is a row of `dims` numbers, allowing a word such as ``route 66`` before fractions."""
    count = _trailing_numbers(cells)
    if count <= dims:
        return count == dims
    return all(map(_WHOLE.fullmatch, cells[-count:-dims])) and not all(map(_WHOLE.fullmatch, cells[-dims:]))


def _commonest_width(rows: list[list[str]]) -> int:
    """On a tie, the narrowest that suits every row; or else the widest, so that short rows are errors."""
    tally = Counter(map(_trailing_numbers, rows))
    if not rows or tally.pop(0, 0) > max(len(rows) // 2, min(_MOST_TITLE_LINES, len(rows) - 1)):
        return 0
    tied = sorted(width for width, count in tally.items() if count == max(tally.values()))
    return next((width for width in tied[:-1] if all(_fits(cells, width) for cells in rows)), tied[-1])


def _below_headings(
    records: list[Record], dims: int, lines: list[str], delimiter: str | None
) -> tuple[list[Record], str | None]:
    """Pass over titles and a row of column names. Also gives the first line that might have been data."""
    doubtful = None
    for place, (index, cells) in enumerate(records[: min(_MOST_TITLE_LINES, len(records) - 1)]):
        named = cells[0].lower() in ("", *COLUMN_NAMES)
        if not any(map(_is_number, cells[1:])) and not any(_is_number(cell[:3]) for cell in cells[-dims:]):
            plain = len(cells) >= dims > 1 or named or cells[0].startswith("sep=")
        elif _is_numbering(
            cells, dims, [later for _, later in records[place + 1 :]], named and bool(delimiter)
        ):
            return records[place + 1 :], doubtful or (None if named else lines[index])
        else:
            return records[place:], doubtful
        doubtful = doubtful or (None if plain else lines[index])
    return records[min(_MOST_TITLE_LINES, len(records) - 1) :], doubtful


def _is_numbering(cells: list[str], dims: int, later: list[list[str]], named: bool) -> bool:
    """Whether these are column names such as ``,0,1,2``, and not a vector that happens to count up."""
    if cells[-dims:] not in ([str(first + step) for step in range(dims)] for first in (0, 1)):
        return False
    all_fractions = not any(_WHOLE.fullmatch(cell) for row in later for cell in row[-dims:])
    return named or (all_fractions and (dims >= _SHORTEST_SURE_NUMBERING or (cells[-dims] == "0" and dims > 1)))


def _word_column(rows: list[list[str]], dims: int, delimiter: str | None, *, labelled: bool) -> int | None:
    firsts = [cells[0] for cells in rows]
    if all(map(_is_number, firsts)) and all(_trailing_numbers(cells) == len(cells) - 1 for cells in rows[:1]):
        # Whole numbers are words, such as the nodes of a graph, unless the words are known to be elsewhere.
        fractions = any(not _WHOLE.fullmatch(first) and not first.isalpha() for first in firsts)
        return None if labelled or fractions else 0
    numbered = delimiter and all(map(_WHOLE.fullmatch, firsts))
    return 1 if numbered and 2 * sum(len(cells) == dims + 2 for cells in rows) > len(rows) else 0
