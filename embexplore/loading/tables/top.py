"""What stands above a table's rows: titles, and a heading. A line that may be a row is neither."""

import re
from collections.abc import Callable
from itertools import takewhile

from embexplore.loading.tables.columns import Column, counts_up, is_missing, is_whole, kind_of
from embexplore.loading.tables.separators import SPACES, SplitLine

_starts_as_number = re.compile(r"\W{0,3}\d", re.ASCII).match
_NEEDLESS_ZEROS = re.compile(r"\A(\d+)[.,]0+(e\+0+)?\Z", re.IGNORECASE)


class Top:
    """Finds the `heading` and the `titles` in a table's first `lines`, by comparing them with `later` rows.

    `is_usual` tells whether some cells are usual headings. In a table of `only_words`, numbers are words too.
    """

    def __init__(
        self,
        lines: list[SplitLine],
        later: list[SplitLine],
        width: int,
        separator: str,
        is_usual: Callable[[list[str]], bool],
        *,
        only_words: bool,
    ) -> None:
        self._later, self._width, self._separator, self._has_usual_cells = later, width, separator, is_usual
        self._columns = columns_of(later, [""] * width)
        self._numeric = [] if only_words else [one.place for one in self._columns if one.has_only_numbers]
        self.unclear: SplitLine | None = None  # a line that could be the heading or a row

        above_rows = list(takewhile(lambda line: not self._is_full_row(line), lines))
        self.heading = self._heading_among(lines[: len(above_rows) + 1])
        self.has_usual_heading = self.heading is not None and self._is_usual(self.heading)
        if self.heading:
            self.names, self.titles = self._as_names(self.heading), lines[: lines.index(self.heading)]
        else:
            self.names, self.titles = [], list(takewhile(self._is_title, above_rows))

    def _heading_among(self, lines: list[SplitLine]) -> SplitLine | None:
        named = list(filter(self._names_the_columns, lines))
        if named:  # A title may look like names too.
            return next((line for line in named if self._is_usual(line)), named[-1])
        return next(filter(self._numbers_the_columns, lines), None)

    def _names_the_columns(self, line: SplitLine) -> bool:
        """Whether it has no number, and has usual headings or names above numbers: ``word,x,y``."""
        names = self._as_names(line)
        if not names or any(map(_is_numeric, names)) or any(is_missing(names[at]) for at in self._numeric):
            return False
        return self._is_usual(line) or self._has_names_above_numbers(names)

    def _numbers_the_columns(self, line: SplitLine) -> bool:
        """Whether it is a heading such as ``word,0,1,2``. A row may count up too, so that takes two signs."""
        names = self._as_names(line)
        places = [place for place, name in enumerate(names) if _is_numeric(name) and place < self._width]
        numbers = [names[place] for place in places]
        if not numbers or not counts_up(numbers):
            return False
        if not names[0] or (names[:2] == ["word", "0"] and self._separator != SPACES):
            return True  # as pandas and `save` write it

        is_usual = self._is_usual(line)
        if len(numbers) == 1:
            self.unclear = line if is_usual else None
            return False
        below = [cell for place in places for cell in self._columns[place].cells]
        unlike_rows = 2 * len(list(filter(is_whole, below))) < len(below)
        from_zero = numbers[0] == "0"
        is_long = self._separator != SPACES and len(numbers) >= (3 if from_zero else 5)
        is_bare = from_zero and unlike_rows and numbers == names
        signs = [is_usual, self._has_names_above_numbers(names), unlike_rows, is_long, is_bare]
        if signs.count(True) > 1:
            return True
        if is_usual or is_long or (unlike_rows and from_zero):
            self.unclear = line
        return False

    def _as_names(self, line: SplitLine) -> list[str]:
        """A name for each column, if the line were the heading. Empty if it has the wrong shape for one."""
        cells, width, is_usual = line.cells, self._width, self._is_usual(line)
        if is_usual and len(cells) > 3 and self._separator != SPACES:  # A spreadsheet formats headings too.
            cells = [_NEEDLESS_ZEROS.sub(r"\1", cell) for cell in cells]
        has_row_names = self._columns[0].whole or (len(self._numeric) == width - 1 and not is_usual)
        if has_row_names and len(cells) == width - 1 > 1:
            cells = ["", *cells]  # R, and pandas between spaces, give their column no cell.
        is_prose = self._separator == SPACES and (len(cells) > width or _is_comment(line))
        return [] if is_prose or len(cells) < width else cells

    def _is_usual(self, line: SplitLine) -> bool:
        """Usual headings such as ``w1`` are only words, where the later rows all have them too."""
        others = [row.cells for row in self._later if row.cells != line.cells]
        is_like_rows = bool(others) and all(map(self._has_usual_cells, others))
        return self._has_usual_cells(line.cells) and not is_like_rows

    def _has_names_above_numbers(self, names: list[str]) -> bool:
        above = [names[place] for place in self._numeric]
        words = [name for name in above if kind_of(name) == "text" and not _starts_as_number(name)]
        return 2 * len(set(words)) > len(words)  # One word over and over stands for missing numbers.

    def _is_full_row(self, line: SplitLine) -> bool:
        if len(line.cells) < self._width:
            return False
        if self._separator == SPACES and _is_comment(line) and not _is_numeric(line.cells[-1]):
            return False
        return all(kind_of(line.cells[place]) not in ("text", "empty") for place in self._numeric)

    def _is_title(self, line: SplitLine) -> bool:
        """Whether a line that is no full row cannot be a damaged one either."""
        if _is_comment(line):
            return True
        cells = [line.cells[place] for place in self._numeric if place < len(line.cells)]
        if any(_starts_as_number(cell) or is_missing(cell) for cell in cells):
            return False
        if len(line.cells) > 1 and self._is_usual(line):
            return True  # "word,vector" above many columns
        if self._separator != SPACES and self._separator in line.text:
            return len(line.cells) < self._width - len(self._numeric)
        is_lone_word = len(line.text.split()) == 1
        return not is_lone_word or self._width - len(self._numeric) != 1


def columns_of(rows: list[SplitLine], names: list[str]) -> list[Column]:
    return [
        Column(place, name, [row.cells[place] if place < len(row.cells) else "" for row in rows])
        for place, name in enumerate(names)
    ]


def _is_numeric(cell: str) -> bool:
    return kind_of(cell) in ("whole", "fraction", "list")


def _is_comment(line: SplitLine) -> bool:
    return line.text.startswith(("#", "%"))
