"""A small table of text, as editors and spreadsheets save it."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import compress, count
from pathlib import Path
from typing import NamedTuple

from embexplore._support.text import byte_size, counted, quote, visible
from embexplore.errors import FileError
from embexplore.feedback import notice

LARGEST_FILE = 100_000_000  # characters. Published benchmarks take a few million.

_DELIMITERS = ("\t", ";", ",", "|")
_SAMPLE_LINES = 200
_MOST_TITLES = 3
_NUMBER = re.compile(r"[-+−]?(\d{1,30}([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)

Test = Callable[[list[str]], bool]


class Line(NamedTuple):
    number: int
    text: str
    cells: list[str]
    section: str  # From the last line above it that starts with a colon.


class Sheet:
    """A file's lines as cells. `is_item` tells roughly which are data, and `shape` says so to the user."""

    def __init__(self, path: Path, is_item: Test, shape: str) -> None:
        self.name = visible(str(path))
        self.shape = shape
        texts = self._read(path).split("\n")
        self.delimiter = _delimiter(texts, is_item)
        self.comment: list[str] = []  # The last one at the top, which may name the columns.
        self.lines: list[Line] = []
        section = ""
        for number, text in enumerate(texts, 1):
            cells = _cells(text, self.delimiter)
            if not cells or text.startswith("sep="):
                continue
            if cells[0].startswith("#"):
                self.comment = self.comment if self.lines else _cells(text.lstrip("# "), self.delimiter)
            elif cells[0].startswith(":") and (cells[0] == ":" or not is_item(cells)):
                section = " ".join(cells).lstrip(": ")
            else:
                self.lines.append(Line(number, text, cells, section))

        items = [line.cells for line in self.lines if is_item(line.cells)]
        if not items:
            raise self.lacking()
        self.width = sorted(map(len, items))[(len(items) - 1) // 2]
        self.numeric = [
            column
            for column in range(self.width)
            if 2 * sum(is_number(cell(cells, column)) for cells in items) >= len(items)
        ]
        self.textual = [column for column in range(self.width) if column not in self.numeric]

    def body(self, header: list[str], fits: Test, is_data: Test) -> list[Line]:
        """The lines of data, each of which must fit. Titles may stand at the top, and `header` may repeat."""
        starts = (line.cells == header or line.section or is_data(line.cells) for line in self.lines)
        first = next(compress(count(), starts), 0)
        lines = [line for line in self.lines if line.cells != header]
        for line in lines[first:]:
            if not fits(line.cells):
                raise self.misfit(line)
        if not lines:
            raise self.lacking()
        if first:
            notice(f"Passed over {counted(first, 'line')} at the top of {self.name}: {quote(lines[0].text)}.")
        return lines[first:]

    def misfit(self, line: Line, advice: str = "") -> FileError:
        advice = advice or f"Each line needs {self.shape}: repair it, or put # before it."
        return FileError(f"{self.name} has {_shown(line)} at line {line.number:,}. {advice}")

    def lacking(self, advice: str = "") -> FileError:
        """The error for a file in which no line is an item."""
        if not self.lines:
            return FileError(f"{self.name} is empty. Each line needs {self.shape}.")
        first = _shown(self.lines[0])
        if len(self.lines) == 1 and not advice:
            return FileError(f"{self.name} has only the line {first}. Add lines of {self.shape}.")
        advice = advice or "Add the column that is missing."
        return FileError(f"No line of {self.name} has {self.shape}: the first is {first}. {advice}")

    def _read(self, path: Path) -> str:
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise FileError(f"Cannot read {self.name}: {error.strerror}. Check the path.") from error
        except UnicodeDecodeError as error:
            raise FileError(f"{self.name} is not UTF-8 text. Save it as text or CSV, in UTF-8.") from error
        if len(text) > LARGEST_FILE:
            raise FileError(
                f"{self.name} is over {byte_size(LARGEST_FILE)}, the limit for a benchmark. Split it."
            )
        return text


def _shown(line: Line) -> str:
    return quote(line.text.strip().replace("\t", "  "))


def cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def as_number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-"))


def _delimiter(texts: list[str], is_item: Test) -> str:
    """The one that makes most lines into items. Spaces split titles too, so they must win clearly."""
    sample = [text for text in texts if text.lstrip(' "')[:1] not in "#:"][:_SAMPLE_LINES]
    counts = {mark: sum(is_item(_cells(text, mark)) for text in sample) for mark in (*_DELIMITERS, " ")}
    best = max(_DELIMITERS, key=counts.__getitem__)
    return best if counts[best] and counts[" "] <= counts[best] + _MOST_TITLES else " "


def _cells(text: str, delimiter: str) -> list[str]:
    """A line's cells, without quotes, padding, or empty cells at its end."""
    if delimiter == " ":
        text = " ".join(text.split())
    cells = text.split(delimiter)
    if '"' in text:
        with suppress(csv.Error):  # A lone quotation mark is a word.
            tidy = delimiter.join(part.rstrip() for part in cells)
            cells = next(csv.reader([tidy], delimiter=delimiter, skipinitialspace=True, strict=True))
    cells = [part.strip() for part in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
