"""Cuts lines of text into cells, and finds what separates them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from statistics import median_high
from typing import NamedTuple

from embexplore.loading import limits
from embexplore.loading.tables.columns import (
    BLANKS,
    SAMPLE_ROWS,
    is_plain_number,
    kind_of,
    without_list_marks,
)

TAB = "\t"
SPACES = " "  # any run of spaces and tabs
BEFORE_LIST = " ["  # only the gap before a list, as in "cat [0.5, 1.5]" or "cat 0.5, 1.5"
SEPARATORS = (TAB, ";", ",", "|", SPACES)
MOST_TITLES = 5
EXCELS_HINT = re.compile(r"sep=.\r?")  # on the first line

_GAPS = re.compile(r"[ \t\r]+")
_QUOTED = re.compile('"[^"]*("|$)')
_BEFORE_LIST = re.compile(r"[ ,] *(?=\[)| +(?=[-+]?\d*\.\d)")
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
            is_excels_hint = number == 1 and EXCELS_HINT.fullmatch(text)
            if cells and not is_excels_hint:
                yield SplitLine(number, text, cells)
            number += taken

    def _split_quoted(self, texts: Iterable[str]) -> tuple[list[str], int]:
        lines = (f"{text}\n" for text in texts)
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.padded, strict=not self.padded
        )
        return next(reader), reader.line_num


def _dialects(
    texts: Sequence[str], fewest: int, separators: Sequence[str], *, by_hand: bool = False
) -> Iterator[tuple[Dialect, list[SplitLine]]]:
    """Each way to cut most lines into `fewest` cells or more, with some rows that it gives.

    A file made `by_hand` may have quotes and padding anywhere. In others, tabs and spaces have quoting only
    if every line starts with it, as R's do, and cells are padded only if every line shows it.
    """
    filled = list(islice((text for text in texts if text.strip(BLANKS)), SAMPLE_ROWS))
    all_quoted = len(filled) > 1 and all(re.match(r'"([^"]|"")*"[ \t]', text) for text in filled)
    for separator in separators:
        if separator not in (SPACES, BEFORE_LIST) and not any(separator in text for text in filled):
            continue
        quoting = separator in ";,|" or ((by_hand or all_quoted) and separator != BEFORE_LIST)
        lines = list(Dialect(separator, quoting).split_lines(filled))
        rows = lines[min(MOST_TITLES, (len(lines) - 1) // 2) :]
        if rows and median_high(len(row.cells) for row in rows) >= fewest:
            unquoted = [_QUOTED.sub("", row.text) for row in rows if len(row.cells) > 1]
            padded = by_hand or all(f"{separator} " in text for text in unquoted)
            yield Dialect(separator, quoting, padded), rows


def dialect_of_words(
    texts: Sequence[str], fewest: int, separators: Sequence[str] = SEPARATORS, *, by_hand: bool = False
) -> Dialect | None:
    """For a list or a benchmark: the first separator that gives enough cells."""
    return next((dialect for dialect, _ in _dialects(texts, fewest, separators, by_hand=by_hand)), None)


def dialect_of_vectors(texts: Sequence[str], fewest: int, separators: Sequence[str]) -> Dialect | None:
    """The separator that gives most numbers. Tabs win wherever they give any, since words may hold spaces."""
    ranks = {}
    for dialect, rows in _dialects(texts, fewest, separators):
        numbers = median_high(_count_numbers(row.cells, dialect.separator) for row in rows)
        if dialect.separator == TAB and numbers:
            if any(map(_has_spaces_for_tabs, rows)):
                continue
            return dialect
        full_rows = len([row for row in rows if len(row.cells) >= fewest])
        has_decimal_commas = dialect.separator == SPACES and numbers == 2  # Commas find two in "0,5 1,5" too.
        ranks[dialect] = (numbers, full_rows, has_decimal_commas)
    return max(ranks, key=ranks.__getitem__, default=None)


def trailing_numbers(cells: Sequence[str]) -> int:
    """How many cells at the end are plain numbers."""
    return len(list(takewhile(is_plain_number, reversed(cells))))


def _count_numbers(cells: Sequence[str], separator: str) -> int:
    """The cells that are numbers, or else the numbers in a list."""
    if separator == SPACES:
        return trailing_numbers(cells)
    kinds = list(map(kind_of, cells))
    lists = [cell for cell, kind in zip(cells, kinds, strict=True) if kind == "list"]
    lengths = [len(without_list_marks(cell).split()) for cell in lists]
    if separator == BEFORE_LIST:
        return max(lengths, default=-1)  # Without a list, it ranks below every other separator.
    return max([kinds.count("whole") + kinds.count("fraction"), *lengths])


def _has_spaces_for_tabs(row: SplitLine) -> bool:
    return TAB not in row.text and trailing_numbers(row.text.split()) > 0
