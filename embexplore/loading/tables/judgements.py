"""Benchmarks' files: pairs of words with ratings, and analogy questions."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from embexplore._support.text import byte_size
from embexplore.loading.sources.request import Request
from embexplore.loading.sources.source import Reading, Source
from embexplore.loading.tables import rule
from embexplore.loading.tables.columns import Column, Grid
from embexplore.loading.tables.delimited import TextGrid
from embexplore.loading.tables.lines import read_utf8_lines
from embexplore.loading.tables.plain_data import typed_grid
from embexplore.loading.tables.separators import dialect_of_words

LARGEST_FILE = 100_000_000  # bytes. Published benchmarks take a few million.

_WORD = r"(word|term|token|w)[ _-]?(\d+|[a-d]|one|two|three|four)"
_ANALOGY_WORD = rf"{_WORD}|[a-z][*'\d]?|expected|answer|target"
_SECTION = r"(.*[\W_])?(section|category|relation|type|group)"
_PLACES = {"one": "1", "two": "2", "three": "3", "four": "4", "expected": "~", "answer": "~", "target": "~"}
_is_rating = re.compile(r"[-+−]?(\d{1,30}([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE).fullmatch

Item = tuple[str, ...]
Sections = dict[int, str]  # by the number of the line that names each


def read_ratings(path: Path, wanted: str | None) -> tuple[list[Item], list[float], str]:
    """The pairs, their ratings, and what the ratings' column is called."""
    shape = "two words and a rating"

    def is_usual(cells: list[str]) -> bool:
        return wanted in cells or sum(rule.is_headed(cell, _WORD) for cell in cells) == 2

    with _opened(path, 3, is_usual, shape) as (grid, _):
        # A column of marks alone, as in "cat -- dog", is no column of words. Graph nodes are numbers.
        texts = [
            column for column in grid.of_kind("text") if re.search(r"\w", "".join(map(str, column.cells)))
        ]
        words = [column for column in grid.columns if rule.is_headed(column.name, _WORD)]
        if len(words) != 2:
            words = texts[:2] if len(texts) > 1 else _without_row_numbers(grid, 3)[:2]
        may_be_halves = texts and all(column.whole and not column.name for column in grid.columns[-2:])
        if may_be_halves and wanted is None and isinstance(grid, TextGrid) and grid.dialect.separator == ",":
            raise grid.misfit(
                grid.first_line + 1, "Is that a decimal comma? Write a point, or add a heading."
            )
        rating = rule.rating_column(grid, wanted, words) if len(words) == 2 else None
        if rating is None:
            raise grid.source.error(f"needs {shape} in each row. Name those columns word1, word2 and score.")
        pairs, ratings = [], []
        for number, (*pair, value) in _filled_rows(grid, {"the words": words, "the ratings": [rating]}):
            if not (all(pair) and _is_rating(value)):
                raise grid.misfit(number, f"Each row needs {shape}: repair it, or remove it.")
            pairs.append(tuple(pair))
            ratings.append(float(value.replace(",", ".").replace("−", "-")))
    return pairs, ratings, rating.name or f"column {rating.place + 1}"


def read_questions(path: Path) -> tuple[list[Item], list[str]]:
    """The analogy questions, and the section of each."""
    shape = "four words, as in 'man king woman queen'"

    def is_usual(cells: list[str]) -> bool:
        is_wide = len(cells) > 4 and rule.is_headed(cells[0], _SECTION)
        return is_wide or sum(rule.is_headed(cell, _ANALOGY_WORD) for cell in cells) >= 3

    def place(column: Column) -> str:
        return re.sub("|".join(_PLACES), lambda found: _PLACES[found[0]], column.name.lower())

    with _opened(path, 4, is_usual, shape) as (grid, sections):
        section = [column for column in grid.columns if rule.is_headed(column.name, _SECTION)][:1]
        texts = [column for column in grid.columns if column not in section and not _has_no_words(column)]
        if not grid.of_kind("text"):  # Graph nodes are numbers.
            texts = _without_row_numbers(grid, 4)
        named = sorted((column for column in texts if rule.is_headed(column.name, _ANALOGY_WORD)), key=place)
        words = named if len(named) == 4 else texts
        if len(words) != 4:
            raise grid.source.error(f"needs {shape}, in each row. Name their columns a, b, c and d.")
        questions, names, starts = [], [], list(sections)
        for number, cells in _filled_rows(grid, {"the words": words, "the sections": section}):
            if not all(cells[:4]):
                raise grid.misfit(number, f"Each row needs {shape}: repair it, or remove it.")
            questions.append(tuple(cells[:4]))
            names.append(cells[4] if section else sections[starts[bisect(starts, number) - 1]])
    return questions, names


@contextmanager
def _opened(
    path: Path, fewest: int, is_usual: Callable[[list[str]], bool], shape: str
) -> Iterator[tuple[Grid, Sections]]:
    with Reading(Request(str(path), path.name)) as reading:
        source, sections = reading.open(path, watch=False), {0: ""}
        with source.blamed():
            source = source.decompressed()
            if len(source.peek(LARGEST_FILE + 1)) > LARGEST_FILE:
                raise source.error(f"is over {byte_size(LARGEST_FILE)}, the limit for a benchmark. Split it.")
            grid = typed_grid(source) or _text_grid(source, fewest, is_usual, sections)
            if grid is None or not grid.columns or not len(grid.columns[0].cells):
                raise source.error(f"has no line with {shape}. Add what is missing.")
            yield grid, sections
    reading.give_notes()


def _text_grid(
    source: Source, fewest: int, is_usual: Callable[[list[str]], bool], sections: Sections
) -> Grid | None:
    """The table, without comments and the lines that name sections. Those go into `sections`."""
    lines = [line.replace("\xa0", " ") for line in read_utf8_lines(source, "the benchmark")]
    comment = None
    for place, line in enumerate(lines):
        text = line.lstrip().removeprefix('"')
        if text.startswith("#"):
            comment = comment if any(islice(lines, place)) else (place, text.lstrip("# "))
            lines[place] = ""
        elif text.startswith(": ") or (text.startswith(":") and len(re.findall(r"[^\s,;|]+", text)) < fewest):
            sections[place + 1], lines[place] = text.strip(': \t,;|"'), ""
    dialect = dialect_of_words(lines, fewest, by_hand=True)
    if dialect is None:
        return None
    only_words = fewest == 4  # Any line in a section may then be a question.
    top_ends = min(sections.keys() - {0}, default=None) if only_words else None

    def grid_of(texts: list[str]) -> TextGrid:
        return TextGrid(
            source, texts, dialect, is_usual, top_ends=top_ends, fewest=fewest, only_words=only_words
        )

    grid = grid_of(lines)
    if (
        comment and not grid.heading and not grid.top.titles
    ):  # The last comment at the top may be the heading.
        place, text = comment
        headed = grid_of([*lines[:place], text, *lines[place + 1 :]])
        grid = headed if len(headed.heading) == len(grid.columns) else grid
    return grid.announced()


def _without_row_numbers(grid: Grid, needed: int) -> list[Column]:
    is_numbered = len(grid.columns) > needed and rule.numbers_rows(grid, grid.columns[0])
    return grid.columns[1:] if is_numbered else grid.columns


def _filled_rows(grid: Grid, chosen: dict[str, list[Column]]) -> Iterator[tuple[int, list[str]]]:
    if choice := rule.choice(grid, chosen):
        grid.source.reading.note(choice)
    for number, cells in grid.rows([column for columns in chosen.values() for column in columns]):
        if any(texts := ["" if cell is None else str(cell) for cell in cells]):
            yield number, texts


def _has_no_words(column: Column) -> bool:
    return all(_is_rating(str(cell)) or not str(cell) for cell in column.cells)
