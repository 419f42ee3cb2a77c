"""A second look, column by column, at a delimited file whose rows are not a word and then numbers."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from embexplore._support.text import some
from embexplore.loading.formats._layout import (
    Layout,
    Record,
    first_records,
    is_number,
    layout_of,
    trailing_numbers,
)
from embexplore.loading.tables.columns import counts_up, names_row_numbers

_is_marked_number = re.compile(r"\W{0,8}\d[\d.,e+-]{0,40}\W{0,8}", re.IGNORECASE | re.ASCII).fullmatch
_MOST_LISTED = 4


class Table:
    """The first records that have the commonest width, and which of their columns hold text."""

    def __init__(self, lines: list[str], delimiter: str) -> None:
        self._lines, self._delimiter = lines, delimiter
        self._all = first_records(lines, delimiter)
        widths = Counter(len(record.cells) for record in self._all)
        self._width = max(widths, key=lambda width: (widths[width], width), default=0)
        self._records = [record for record in self._all if len(record.cells) == self._width]
        self._body = self._records[1:] or self._records  # The first may be a heading.
        self._textual, self.numeric = list[int](), list[int]()
        for column in range(self._width):
            numbers = sum(_is_meant_as_number(record.cells[column]) for record in self._body)
            (self.numeric if 2 * numbers > len(self._body) else self._textual).append(column)

    def word_last_layout(self) -> Layout | None:
        """The layout, if the only column of text is the last."""
        if self._textual != [self._width - 1]:
            return None
        top, *firsts = [record.cells[0] for record in self._records]
        numbered = names_row_numbers(top) is not None or (
            len(firsts) > 1 and counts_up([top, *firsts] if is_number(top) else firsts)
        )

        def turned(record: Record) -> Record:
            cells = [record.cells[-1], *record.cells[numbered:-1]]
            return record._replace(cells=cells, numbers=trailing_numbers(cells))

        records = list(map(turned, self._all))
        layout = layout_of(self._lines, self._delimiter, records, labelled=False, bare=False)
        return layout and replace(layout, word_column=int(numbered), numbered=False, word_last=True)

    def fault(self, shown: Callable[[str], str]) -> str | None:
        """What keeps the table from being read, as the rest of a sentence about its file."""
        if len(self._textual) > 1:
            columns = [f"{column + 1:,} ({shown(self._body[0].cells[column])})" for column in self._textual]
            return (
                f"has text in columns {some(columns, _MOST_LISTED)}. "
                "Keep the column of words and the numbers, and remove the rest."
            )
        for record in self._records:
            cells = [record.cells[column] for column in self.numeric if column or self._textual]
            is_heading = record is self._records[0] and not any(map(_is_marked_number, cells[1:]))
            if not is_heading and (bad := [cell for cell in cells if cell and not is_number(cell)]):
                return (
                    f"has a bad row at line {record.start + 1:,}: {shown(bad[0])} is not a number. "
                    "Write each plainly, as in -1.25."
                )
        return None


def find_table(lines: list[str]) -> Table | None:
    """The split with the most columns of numbers, if one has several."""
    tables = [Table(lines, mark) for mark in "\t;,|" if any(mark in line for line in lines)]
    return max(
        (one for one in tables if len(one.numeric) > 1), key=lambda one: len(one.numeric), default=None
    )


def _is_meant_as_number(cell: str) -> bool:
    """Accountants' ``(1.25)`` and ``1.25-`` are, and so are ``$3`` and ``5%``."""
    return bool(is_number(cell) or _is_marked_number(cell))
