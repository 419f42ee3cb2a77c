"""Cuts lines of text into cells, and finds what separates them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from statistics import median_high
from typing import NamedTuple

from embexplore.loading import limits
from embexplore.loading.tables.columns import BLANKS, SAMPLE_ROWS, kind_of, without_list_marks

TAB = "\t"
SPACES = " "  # any run of spaces and tabs
BEFORE_LIST = " ["  # only the gap before a list, as in "cat [0.5, 1.5]" or "cat 0.5, 1.5"
SEPARATORS = (TAB, ";", ",", "|", SPACES, BEFORE_LIST)
MOST_TITLES = 5

_GAPS = re.compile(r"[ \t\r]+")
_BEFORE_LIST = re.compile(r"[ ,] *(?=\[)| +(?=[-+]?\d*\.\d)")
_is_plain_number = re.compile(
    r"[^\w\s,;|\[]{0,3}(\d+(\.\d*|,\d+)?|[.,]\d+|nan|inf|infinity)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII
).fullmatch
csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))  # One cell may hold a whole vector.


class SplitLine(NamedTuple):
    number: int  # counted from 1
    text: str
    cells: list[str]  # without the empty ones at the end


class Dialect(NamedTuple):
    separator: str
    quoting: bool
    padded: bool = True  # Spaces around a cell are no part of it.

    def split(self, text: str, more: Iterable[str] = ()) -> tuple[list[str], int]:
        """The cells of the row that starts on this line, and how many lines it takes."""
        if self.quoting and '"' in text:
            # Between tabs or spaces, a quotation mark that is not closed on its line is a word.
            if self.separator not in (TAB, SPACES):
                return self._split_quoted(chain([text], more))
            if text.count('"') % 2 == 0:
                return self._split_quoted([text])
        if self.separator == SPACES:
            return _GAPS.split(text.strip(BLANKS)), 1
        if self.separator == BEFORE_LIST:
            return _BEFORE_LIST.split(text.strip(BLANKS), maxsplit=1), 1
        return text.removesuffix("\r").split(self.separator), 1

    def split_lines(self, texts: Iterable[str], start: int = 0) -> Iterator[SplitLine]:
        """The rows that are not blank, from the line with the index `start`."""
        remaining, number = islice(texts, start, None), start + 1
        for text in remaining:
            try:
                cells, taken = self.split(text, remaining)
            except csv.Error:
                cells, taken = text.split(self.separator), 1
            if self.padded:
                cells = [cell.strip(BLANKS) for cell in cells]
            while cells and not cells[-1].strip(BLANKS):
                cells.pop()
            if cells and not text.startswith("sep="):  # Excel's hint
                yield SplitLine(number, text, cells)
            number += taken

    def _split_quoted(self, texts: Iterable[str]) -> tuple[list[str], int]:
        lines = (f"{text}\n" for text in texts)
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.padded, strict=not self.padded
        )
        return next(reader), reader.line_num


def find_dialect(
    texts: Sequence[str], fewest: int, separators: Sequence[str] = SEPARATORS, *, by_hand: bool = False
) -> Dialect | None:
    """Of the separators that give most lines `fewest` cells or more, the one that yields most numbers.

    Tabs win wherever they yield any, since words may hold spaces. A file made `by_hand` may have quotes and
    padding anywhere. In others, tabs and spaces have quoting only if every line starts with it, as R's do.
    """
    filled = list(islice((text for text in texts if text.strip(BLANKS)), SAMPLE_ROWS))
    all_quoted = len(filled) > 1 and all(re.match(r'"([^"]|"")*"[ \t]', text) for text in filled)
    ranks = {}
    for separator in separators:
        if separator not in (SPACES, BEFORE_LIST) and not any(separator in text for text in filled):
            continue
        quoting = separator != BEFORE_LIST and (by_hand or all_quoted or separator not in (TAB, SPACES))
        dialect = Dialect(separator, quoting)
        lines = list(dialect.split_lines(filled))
        body = lines[min(MOST_TITLES, (len(lines) - 1) // 2) :]
        if not body or median_high(len(line.cells) for line in body) < fewest:
            continue
        numbers = median_high(_count_numbers(line.cells, separator) for line in body)
        if separator == TAB and numbers and any(_is_spaced(line) for line in body):
            continue
        if not by_hand:
            unquoted = (re.sub('"[^"]*("|$)', "", line.text) for line in body)
            dialect = dialect._replace(padded=all(f"{separator} " in text for text in unquoted))
        if separator == TAB and numbers:
            return dialect
        wide_lines = len([line for line in body if len(line.cells) >= fewest])
        # "0,5 1,5" is two numbers with decimal commas, though commas yield two as well.
        ranks[dialect] = (numbers, wide_lines, separator == SPACES and numbers > 1)
    return max(ranks, key=ranks.__getitem__, default=None)


def trailing_numbers(cells: Sequence[str]) -> int:
    """How many cells at the end are plain numbers. A comma or a bracket beside one is another's separator."""
    return len(list(takewhile(_is_plain_number, reversed(cells))))


def _count_numbers(cells: Sequence[str], separator: str) -> int:
    if separator in (TAB, SPACES) and len(cells) > 1 and re.search(r".[,;|]\Z", cells[-2]):
        return 0
    if separator == SPACES:
        return trailing_numbers(cells)
    kinds = list(map(kind_of, cells))
    lists = [
        len(without_list_marks(cell).split())
        for cell, kind in zip(cells, kinds, strict=True)
        if kind == "list"
    ]
    if separator == BEFORE_LIST:
        return max(lists, default=-1)  # Without a list, it ranks below every other separator.
    return max([kinds.count("whole") + kinds.count("fraction"), *lists])


def _is_spaced(line: SplitLine) -> bool:
    return TAB not in line.text and trailing_numbers(line.text.split()) > 0
