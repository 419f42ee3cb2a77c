"""A table in lines of text: its titles, its heading and its columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Self

from embexplore._support.text import counted, quote
from embexplore.errors import FileError
from embexplore.loading.sources.source import Source
from embexplore.loading.tables.columns import (
    BLANKS,
    SAMPLE_ROWS,
    Column,
    Grid,
    counts_up,
    is_missing,
    is_number,
    is_whole,
    kind_of,
)
from embexplore.loading.tables.separators import MOST_TITLES, SPACES, Dialect, SplitLine, trailing_numbers

_FIRST_LOOK = 10  # rows that tell the kinds of the columns, before the heading is known
_starts_as_number = re.compile(r"\W{0,3}\d", re.ASCII).match


class TextGrid(Grid):
    """The table in `texts`, from the line with the index `start`.

    `is_usual` tells whether some cells are usual headings; without it, there is no heading. A row has
    `fewest` cells or more. Where that is 2 and spaces separate, the word is all that stands before a line's
    numbers, of which there are `dims` if that is known. `decode` turns a line into what users read.
    """

    typed = False

    def __init__(
        self,
        source: Source,
        texts: Sequence[str],
        dialect: Dialect,
        is_usual: Callable[[list[str]], bool] | None,
        *,
        start: int = 0,
        fewest: int = 2,
        dims: int = 0,
        decode: Callable[[str], str] = str,
    ) -> None:
        self.source, self.dialect, self.decode = source, dialect, decode
        self._texts, self._is_usual = texts, is_usual
        lines = list(islice(dialect._replace(padded=True).split_lines(texts, start), SAMPLE_ROWS))
        self._dims, self._notes = 0, list[str]()
        if fewest == 2 and dialect.separator == SPACES:
            tally = Counter(trailing_numbers(line.cells[1:]) for line in lines)
            self._dims = dims or max(tally, key=lambda count: (count > 0, tally[count], count))
            lines = [line._replace(cells=self.joined(line.cells)) for line in lines]
        widths = Counter(len(line.cells) for line in lines)
        commonest = max(sorted(widths), key=lambda width: (width >= fewest, widths[width]))
        width = self._dims + 1 if self._dims else commonest
        full = [line for line in lines if len(line.cells) == width] or lines
        self.columns = _columns([""] * width, full[1:][-_FIRST_LOOK:] or full)

        self.heading, self.titles = self._top(lines) if is_usual else ([], [])
        body = lines[len(self.titles) + bool(self.heading) :]
        self.first_line = body[0].number - 1 if body else len(texts)  # the index of the first row's line
        names = [decode(name) for name in self.heading] or [""] * width
        self.columns = _columns(names, body)
        for column in self.columns[1:] if self._dims else []:
            column.kind = "number"  # Whatever else stands there is damage, which the parser will name.
        if self.titles:
            lines_passed = counted(len(self.titles), "line")
            self._notes.append(
                f"Passed over {lines_passed} at the top{self.of_file}: {self.shown(self.titles[0])}."
            )

    def announced(self) -> Self:
        """Say which lines were not taken as rows, now that this reading of the file stands."""
        if self.heading[1:] == ["0", "1"] and self.heading[0] and not self._usual(self.heading):
            name = quote(self.columns[0].name)
            raise self.source.error(
                f"starts with {name} and the numbers 0 and 1, which could be a heading or a row. "
                f"For a heading, give --word-column {name}. For a row, write 0.0 and 1.0."
            )
        for message in self._notes:
            self.source.reading.note(message, warn=True)
        return self

    def rows(self, columns: Sequence[Column]) -> Iterator[tuple[int, list[str]]]:
        width, separator = len(self.columns), self.dialect.separator
        for line in self.dialect.split_lines(self._texts, self.first_line):
            cells = self.joined(line.cells)
            is_remark = len(cells) > width and separator != SPACES and kind_of(cells[width]) == "text"
            if (len(cells) > width and not is_remark) or (len(cells) < width and separator == SPACES):
                hint = ", or write a point for a decimal comma" if separator == "," else ""
                raise self.misfit(line.number, f"Give it {width:,} cells like the others{hint}.")
            if cells[-1].endswith("\n"):
                raise self.misfit(line.number, "Close its quotation mark.")
            if cells != self.heading:  # Files that were joined repeat it.
                cells += [""] * (width - len(cells))
                yield line.number, [cells[column.place] for column in columns]

    def misfit(self, number: int, advice: str) -> FileError:
        line = SplitLine(number, self._texts[number - 1], [])
        return self.source.error(f"has {self.shown(line)} at line {number:,}. {advice}")

    def joined(self, cells: list[str]) -> list[str]:
        """The cells with a word's parts put together, where spaces separate."""
        if self._dims and len(cells) > self._dims + 1 and is_number(cells[-1]):
            return [" ".join(cells[: -self._dims]), *cells[-self._dims :]]
        return cells

    def shown(self, line: SplitLine) -> str:
        return quote(self.decode(line.text.strip(BLANKS)).replace("\t", "  "))

    def _top(self, lines: list[SplitLine]) -> tuple[list[str], list[SplitLine]]:
        """The heading, and the titles above it. Without a heading, a line that may be a row is no title."""
        found: tuple[int, list[str]] | None = None
        for place, line in enumerate(lines[: MOST_TITLES + 1]):
            if names := self._as_heading(line.cells, lines[place + 1 :]):
                found = place, names
                if self._usual(names) or not names[0]:
                    return names, lines[:place]
            elif self._is_row(line.cells):
                break
        if found:
            place, names = found
            self._notes.append(f"Took {self.shown(lines[place])} for the heading{self.of_file}.")
            return names, lines[:place]
        titles = 0
        while titles < min(MOST_TITLES, len(lines) - 1) and not self._may_be_row(lines[titles]):
            titles += 1
        return [], lines[:titles]

    def _as_heading(self, cells: list[str], below: list[SplitLine]) -> list[str] | None:
        """A heading has names above numbers, or numbers its columns, or else has usual names above text."""
        width, usual = len(self.columns), self._usual(cells)
        if len(cells) == width - 1 > 1 and (not usual or self.columns[0].whole):
            cells = ["", *cells]  # R, and pandas between spaces, give the first column no cell.
        if len(cells) < width or (len(cells) > width and self.dialect.separator == SPACES):
            return None
        numeric = self.of_kind("number") + self.of_kind("list")
        above = [cells[column.place] for column in numeric if not column.has_text]
        names = [
            cell for cell in above if re.match(r"[^\W\d]|[#\x80-\xff]", cell) and kind_of(cell) == "text"
        ]
        named = bool(names) and len(set(names)) > len(names) // 2
        places = [place for place, cell in enumerate(cells) if kind_of(cell) in ("whole", "fraction", "list")]
        if not places:
            is_odd_one = usual and not (below and all(self._usual(line.cells) for line in below))
            return cells if named or (is_odd_one and not any(map(is_missing, above))) else None

        numbers, spaced = [cells[place] for place in places], self.dialect.separator == SPACES
        if usual and not spaced:  # A spreadsheet may have formatted the headings as numbers.
            with suppress(ValueError):
                numbers = [f"{float(number.replace(',', '.')):g}" for number in numbers]
        if not below or not counts_up(numbers) or places[-1] - places[0] >= len(places):
            return None
        later = [cell for column in numeric for cell in column.cells]
        unlike_rows = 2 * len(list(filter(is_whole, later))) < len(later)
        if named or usual or not cells[0]:
            has_fractions = not all(map(is_whole, later))
            is_heading = len(numbers) > 1 or (numbers == ["0"] and (has_fractions or not cells[0]))
        else:
            is_heading = unlike_rows and not spaced and (len(numbers) > 4 or numbers[:2] == ["0", "1"])
        return [*cells[: places[0]], *numbers, *cells[places[-1] + 1 :]] if is_heading else None

    def _is_row(self, cells: list[str]) -> bool:
        numeric = self.of_kind("number") + self.of_kind("list")
        filled = len(cells) >= len(self.columns)
        return filled and all(kind_of(cells[column.place]) not in ("text", "empty") for column in numeric)

    def _may_be_row(self, line: SplitLine) -> bool:
        if self._is_row(line.cells) or line.text.startswith(("#", "%")):
            return self._is_row(line.cells)
        numeric = [column.place for column in self.columns if column.kind != "text"]
        cells = [line.cells[place] for place in numeric if place < len(line.cells)]
        if any(_starts_as_number(cell) or is_missing(cell) for cell in cells):
            return True
        if self._usual(line.cells) and len(line.cells) > 1:
            return False
        if self.dialect.separator != SPACES and self.dialect.separator in line.text:
            return len(line.cells) >= len(self.of_kind("text"))
        return len(self.of_kind("text")) == len(line.text.split()) == 1

    def _usual(self, cells: list[str]) -> bool:
        return self._is_usual is not None and self._is_usual(list(map(self.decode, cells)))


def _columns(names: list[str], lines: list[SplitLine]) -> list[Column]:
    return [
        Column(place, name, [line.cells[place] if place < len(line.cells) else "" for line in lines])
        for place, name in enumerate(names)
    ]
