"""What every table comes to, whatever its file: columns that have a heading and a kind."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from embexplore._support.text import quote
from embexplore.errors import FileError
from embexplore.loading.sources.source import Source

SAMPLE_ROWS = 100
BLANKS = " \t\r"

_FLAGS = re.IGNORECASE | re.ASCII
is_whole = re.compile(r"[-+]?\d+", _FLAGS).fullmatch
# Accountants' (1.25), 5% and a typeset minus are meant as numbers, so the parser gets to name them.
is_number = re.compile(r"[^\w\s;|]{0,4}\d[\d.,e+-]*[^\w\s;|]{0,4}|[-+]?(nan|inf|infinity)", _FLAGS).fullmatch
# A typeset minus counts, as UTF-8's three bytes too.
is_plain_number = re.compile(
    r"([-+−]|\xe2\x88\x92)?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", _FLAGS
).fullmatch
is_missing = re.compile(r"#?n/?a|nan|null|none|#[a-z/0]+[!?]", _FLAGS).fullmatch
_has_only_numbers = re.compile(r"[-+\d\s.,enaif\[\](){}]+", _FLAGS).fullmatch
_LIST_MARKS = str.maketrans(dict.fromkeys("[](){},", " "))


class Column:
    """A column, as its first cells show it. Its `kind` is what most of them hold."""

    def __init__(self, place: int, name: str, cells: Sequence[Any], *, typed: bool = False) -> None:
        self.place = place
        self.name = name  # empty where there is no heading
        self.cells = cells
        voters = cells[:1] if isinstance(cells, np.ndarray) else cells  # An array's cells are all alike.
        votes = Counter(kind_of(cell, typed=typed) for cell in voters)
        self.whole = votes["whole"] > votes["fraction"] == 0
        self.has_text = votes["text"] > 0
        votes["number"] = votes["whole"] + votes["fraction"]
        kind = max(("list", "text", "number", "other"), key=votes.__getitem__)
        self.kind = kind if votes[kind] else "number"  # All its cells say NA, or the like.
        if votes["empty"] == len(voters):
            self.kind = "empty"

    @property
    def has_only_numbers(self) -> bool:
        """Whether cells of text are lists or plain numbers, leaving aside those that are empty or say NA."""
        filled = [cell for cell in self.cells if cell and not is_missing(cell)]
        return self.kind == "list" or (bool(filled) and all(map(is_plain_number, filled)))

    @property
    def title(self) -> str:
        return quote(self.name) if self.name else f"column {self.place + 1:,}"


class Grid(ABC):
    """A table whose first rows have been looked at."""

    source: Source
    columns: list[Column]
    typed = True  # The file itself says which cells are text, whole numbers or fractions.

    @abstractmethod
    def rows(self, columns: Sequence[Column]) -> Iterator[tuple[int, list[Any]]]:
        """Each row's number (in text, its line's), and its cells in these columns."""

    def misfit(self, number: int, advice: str) -> FileError:
        """The error for the row with this number."""
        return self.source.error(f"has a bad row, number {number:,}. {advice}")

    @property
    def of_file(self) -> str:
        """For a notice, which starts with the name that was asked for: this file's name, if it is another."""
        return "" if self.source.reading.request.name == self.source.file_name else f" of {self.source.name}"

    def of_kind(self, kind: str) -> list[Column]:
        return [column for column in self.columns if column.kind == kind]


class TypedGrid(Grid):
    """A table from Parquet, JSON or a pickle."""

    format: str
    count: int | None = None  # of rows, where it is known

    @abstractmethod
    def blocks(self, columns: Sequence[Column]) -> Iterator[list[Sequence[Any]]]:
        """The cells of these columns, some rows at a time."""

    def rows(self, columns: Sequence[Column]) -> Iterator[tuple[int, list[Any]]]:
        rows = (list(row) for block in self.blocks(columns) for row in zip(*block, strict=True))
        return enumerate(rows, 1)


def kind_of(cell: Any, *, typed: bool = False) -> str:
    """One of whole, fraction, list, text, empty, missing and other."""
    if isinstance(cell, str):
        cell = cell.strip(BLANKS)
        if _is_list(cell):
            return "list"
        if typed or not cell:
            return "text" if typed else "empty"
        if is_missing(cell):
            return "missing"
        return "whole" if is_whole(cell) else "fraction" if is_number(cell) else "text"
    if isinstance(cell, list | tuple | np.ndarray):
        return "list" if len(cell) and kind_of(cell[0], typed=True) in ("whole", "fraction") else "other"
    if isinstance(cell, float | np.floating):
        return "fraction"
    if isinstance(cell, int | np.integer) and not isinstance(cell, bool):
        return "whole"
    return "empty" if cell is None else "other"


def without_list_marks(cell: str) -> str:
    """A list that is written out in one cell, with only spaces between its numbers."""
    return cell.translate(_LIST_MARKS)


def counts_up(cells: Sequence[Any]) -> bool:
    """Whether these go 0, 1, 2 or 1, 2, 3, as the names that pandas and R give to rows and columns do."""
    texts = [str(cell).strip() for cell in cells]
    return any(texts == [str(first + step) for step in range(len(cells))] for first in (0, 1))


def _is_list(cell: str) -> bool:
    """Without brackets it takes two points or two spaces, so that ``1,234.5`` and ``1 000`` are none."""
    if not (cell.startswith("[") or cell.count(".") > 1 or cell.count(" ") > 1) or not _has_only_numbers(
        cell
    ):
        return False
    if cell.endswith("}") != cell.startswith("{"):
        return False
    fields = without_list_marks(cell).split()
    return bool(fields and is_number(fields[0])) and (cell.startswith("[") or len(fields) > 1)
