"""Rows as CSV, with words that stay text when a spreadsheet opens them."""

import csv
import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

_FORMULA = re.compile(r"'*[=+\-@\t\r].", re.DOTALL)


def as_text(word: str) -> str:
    """Put an apostrophe before a word that a spreadsheet would run as a formula."""
    return f"'{word}" if _FORMULA.match(word) else word


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(rows: Iterable[Mapping[str, Any]], stream: TextIO) -> None:
    """The first row's keys are the header."""
    writer = csv.writer(stream, lineterminator="\n")
    quoting_writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for index, row in enumerate(rows):
        if not index:
            writer.writerow(row)
        cells = [as_text(value) if isinstance(value, str) else value for value in row.values()]
        # Before Python 3.13, the writer leaves a carriage return unquoted unless it ends lines with one.
        has_return = any(isinstance(cell, str) and "\r" in cell for cell in cells)
        (quoting_writer if has_return else writer).writerow(cells)
