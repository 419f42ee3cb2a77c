"""A table in lines of text."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from statistics import multimode
from typing import Self

from embexplore._support.text import counted, quote
from embexplore.errors import FileError
from embexplore.loading.sources.source import Source
from embexplore.loading.tables.columns import BLANKS, SAMPLE_ROWS, Column, Grid, is_number, kind_of
from embexplore.loading.tables.separators import MOST_TITLES, SPACES, Dialect, trailing_numbers
from embexplore.loading.tables.top import Top, columns_of

_FIRST_LOOK = 10  # rows that tell the kinds of the columns, before the heading is known


class TextGrid(Grid):
    """The table in `texts`, from the line with the index `start`.

    `is_usual` tells whether some cells are usual headings. After line `top_ends`, every line is a row.
    A row has `fewest` cells or more, and perhaps `only_words`. Where that is 2 and spaces separate, the word
    is all that stands before a line's numbers, of which there are `dims` if that is known. `decode` turns a
    line into what users read.
    """

    typed = False

    def __init__(
        self,
        source: Source,
        texts: Sequence[str],
        dialect: Dialect,
        is_usual: Callable[[list[str]], bool],
        *,
        start: int = 0,
        top_ends: int | None = None,
        fewest: int = 2,
        only_words: bool = False,
        dims: int = 0,
        decode: Callable[[str], str] = str,
    ) -> None:
        self.source, self.dialect, self._decode, self._texts = source, dialect, decode, texts
        lines = list(islice(dialect._replace(padded=True).split_lines(texts, start), SAMPLE_ROWS))

        # The shape of a row.
        self._dims = 0
        if fewest == 2 and dialect.separator == SPACES:
            self._dims = dims or max(
                _commonest([trailing_numbers(line.cells[1:]) for line in lines], least=1)
            )
            lines = [line._replace(cells=self.joined(line.cells)) for line in lines]
        widths = [len(line.cells) for line in lines]
        width = self._dims + 1 if self._dims else min(_commonest(widths, least=fewest))

        # The top, judged by rows that are surely below it.
        full = [line for line in lines if len(line.cells) == width] or lines
        later = full[len(full) // 2 :][-_FIRST_LOOK:]
        self.top = Top(
            [line for line in lines[: MOST_TITLES + 1] if top_ends is None or line.number <= top_ends],
            later,
            width,
            dialect.separator,
            lambda cells: is_usual(list(map(decode, cells))),
            only_words=only_words,
        )
        self.heading = self.top.names

        # The columns.
        self.sample = [line for line in lines[len(self.top.titles) :] if line is not self.top.heading]
        self.first_line = self.sample[0].number - 1 if self.sample else len(texts)  # the first row's index
        self.columns = columns_of(self.sample, list(map(decode, self.heading)) or [""] * width)
        for column in self.columns[1:] if self._dims else []:
            column.kind = "number"  # Whatever else stands there is damage, which the parser will name.

    def announced(self) -> Self:
        """Say which lines were not taken as rows, now that this reading of the file stands."""
        top, note = self.top, self.source.reading.note
        if top.unclear:
            raise self.misfit(
                top.unclear.number,
                "That could be a heading or a row. If it is a heading, put a letter before each number, "
                "as in d1. If it is a row, add a heading above it.",
            )
        if top.titles:
            passed = counted(len(top.titles), "line")
            note(
                f"Passed over {passed} at the top{self.of_file}: {self._shown(top.titles[0].text)}.",
                warn=True,
            )
        if top.heading and top.heading.cells[0] and not top.has_usual_heading:
            note(f"Took {self._shown(top.heading.text)} for the heading{self.of_file}.", warn=True)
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
        return self.source.error(f"has {self._shown(self._texts[number - 1])} at line {number:,}. {advice}")

    def joined(self, cells: list[str]) -> list[str]:
        """The cells with a word's parts put together, where spaces separate."""
        if self._dims and len(cells) > self._dims + 1 and is_number(cells[-1]):
            return [" ".join(cells[: -self._dims]), *cells[-self._dims :]]
        return cells

    def _shown(self, text: str) -> str:
        return quote(self._decode(text.strip(BLANKS)).replace("\t", "  "))


def _commonest(counts: list[int], least: int) -> list[int]:
    """The counts that come most often, leaving aside those below `least` if there are others."""
    return multimode([count for count in counts if count >= least] or counts)
