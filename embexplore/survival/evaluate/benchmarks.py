"""Benchmarks: the three that gensim ships, and users' own files of word pairs or analogies."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from embexplore._support.optional import require_gensim
from embexplore._support.paths import user_path
from embexplore._support.text import quote, some
from embexplore.errors import FileError, OptionError
from embexplore.loading.tables.columns import counts_up, names_row_numbers
from embexplore.survival.evaluate.sheet import Line, Sheet, as_number, cell, is_number

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

# What people call their columns.
_WORD = re.compile(r"(?i)(word|term|token|w)[ _-]?(\d+|[a-d]|one|two|three|four)")
_ANALOGY_WORD = re.compile(rf"{_WORD.pattern}|[a-z][*'\d]?|expected|answer|target")
_RATING = re.compile(r"(?i)score|sim|human|mean|average|avg|rating|gold|relatedness")
_SUMMARY = re.compile(r"(?i)mean|average|avg|gold")  # Wins over single annotators' ratings.
_NO_RATING = re.compile(
    r"(?i)(?<![a-z])(sd|std|stdev|var|variance|dev|deviation|n|num|number|count|id|simassoc)(?![a-z])"
)
_SECTION = re.compile(r"(?i)section|category|relation|type|group")
_PLACES = {"one": "1", "two": "2", "three": "3", "four": "4", "expected": "~", "answer": "~", "target": "~"}
# Good, damaged or missing: a line that has one is no title.
_ANY_RATING = re.compile(r"(?i)(.*\W)?\d+|n/?a|nan|-?inf(inity)?|null|none|#.*|[-?]")


@dataclass(frozen=True)
class WordPairs:
    name: str
    items: list[tuple[str, ...]]
    ratings: list[float]


@dataclass(frozen=True)
class Analogies:
    name: str
    items: list[tuple[str, ...]]  # a is to b as c is to d
    sections: list[str]  # Empty for an item that is in none.


Benchmark: TypeAlias = WordPairs | Analogies


def read_benchmarks(
    pairs: Paths = None, analogies: Paths = None, *, rating_column: str | None = None
) -> list[Benchmark]:
    """The given files or, if there are none, the three standard English benchmarks."""
    files: list[tuple[Callable[[Path, str], Benchmark], Path]] = []
    files += [(read_pairs, path) for path in _each(pairs, "pairs")]
    files += [(read_analogies, path) for path in _each(analogies, "analogies")]
    if files:
        uses = Counter(path.name for _, path in files)
        return [read(path, path.name if uses[path.name] == 1 else str(path)) for read, path in files]

    gensim = require_gensim("Reading the standard benchmarks", instead="give --pairs or --analogies")
    folder = gensim / "test" / "test_data"
    return [
        read_pairs(folder / "wordsim353.tsv", "WordSim-353"),
        read_pairs(folder / "simlex999.txt", "SimLex-999"),
        read_analogies(folder / "questions-words.txt", "Google analogies"),
    ]


def _each(paths: Paths, option: str) -> list[Path]:
    if paths is None:
        return []
    # A DataFrame is iterable too, and would give its columns' names.
    several = (
        list(paths)
        if isinstance(paths, Sequence | Set | Iterator) and not isinstance(paths, str)
        else [paths]
    )
    files = [path for path in several if isinstance(path, str | os.PathLike)]
    if len(files) < len(several):
        raise OptionError(
            f"takes a file's name, or a list of names, not the items themselves in a {type(paths).__name__}. "
            "Save them as CSV, and give that file's name.",
            option=option,
        )
    return list(dict.fromkeys(user_path(path, option) for path in files))


def read_pairs(path: Path, name: str) -> WordPairs:
    sheet = Sheet(path, _looks_like_a_pair, "two words and a rating")
    header = _pairs_header(sheet)
    names = header or (sheet.comment if len(sheet.comment) == sheet.width else [])
    words, ratings = _pair_columns(sheet, names)
    rating = ratings[0]

    def fits(cells: list[str]) -> bool:
        # Without a delimiter of its own, a phrase would push its line's cells along.
        aligned = sheet.delimiter != " " or len(cells) == sheet.width
        return aligned and is_number(cell(cells, rating)) and all(cell(cells, column) for column in words)

    lines = sheet.body(header, fits, lambda cells: bool(_ANY_RATING.fullmatch(cell(cells, rating))))
    if sheet.delimiter == "," and len(names) <= rating + 1:
        for line in lines:
            if line.cells[rating].lstrip("-").isdigit() and cell(line.cells, rating + 1).isdigit():
                raise sheet.misfit(line, "Is that a decimal comma? Write a point, or add a header row.")
    if len(ratings) > 1:
        columns = [
            quote(cell(names, column)) if cell(names, column) else f"column {column + 1}"
            for column in ratings
        ]
        fix = "Rename the right one 'score'" if names else "Add a header row that names the right one 'score'"
        raise FileError(
            f"{sheet.name} has several columns that could be the rating: {some(columns, 6)}. "
            f"{fix}, or remove the others."
        )
    return WordPairs(name, _picked(lines, words), [as_number(line.cells[rating]) for line in lines])


def _looks_like_a_pair(cells: list[str]) -> bool:
    return len(cells) >= 3 and (is_number(cells[0]) or any(map(is_number, cells[2:])))


def _pairs_header(sheet: Sheet) -> list[str]:
    """The last line above the data, if it names the columns."""
    header: list[str] = []
    unfamiliar: list[str] = []
    for line in sheet.lines:
        cells = line.cells
        if _is_numbering(cells) and sheet.textual:
            header = cells
        elif len(cells) >= sheet.width and all(is_number(cells[column]) for column in sheet.numeric):
            break
        elif len(cells) >= sheet.width and (_rated(cells) or any(map(_WORD.fullmatch, cells))):
            header = cells
        elif _looks_like_a_pair(cells):
            break
        elif len(cells) == sheet.width and _are_headings([cells[column] for column in sheet.numeric]):
            unfamiliar = cells
    return header or unfamiliar


def _are_headings(cells: list[str]) -> bool:
    """Whether these, which stand above numbers, are names in any language, and not damaged ratings."""
    names = {text for text in cells if text[:1].isalpha()}
    return len(names) > 1 or any(not _ANY_RATING.fullmatch(name) for name in names)


def _pair_columns(sheet: Sheet, names: list[str]) -> tuple[list[int], list[int]]:
    """Where the two words are, and every column that could be the rating."""
    named = [column for column in sheet.textual if _WORD.fullmatch(cell(names, column))]
    words = named if len(named) == 2 else sheet.textual[:2] or [0, 1]  # Graph nodes are numbers.
    numeric = [column for column in sheet.numeric if column not in words]
    rated = [column for column in _rated(names) if column in numeric]
    ratings = (
        [column for column in rated if names[column].lower() == "score"]
        or [column for column in rated if _SUMMARY.search(names[column])]
        or rated
        or _plausible(sheet, names, numeric, max(words))
    )
    if len(words) < 2 or not ratings:
        raise sheet.lacking("Add what is missing, or name the columns word1, word2 and score.")
    return words, ratings


def _plausible(sheet: Sheet, names: list[str], numeric: list[int], last_word: int) -> list[int]:
    """The columns of numbers, without row numbers and those whose heading says that they are no rating."""
    ratings = []
    for column in numeric:
        values = [text for line in sheet.lines if is_number(text := cell(line.cells, column))]
        # Rows keep their numbers when others are filtered out.
        rising = all(map(str.isdigit, values)) and all(int(a) < int(b) for a, b in pairwise(values))
        numbers_rows = column < last_word and (
            _is_numbering(values)
            or (rising and len(numeric) > 1 and not names)
            or (names and names_row_numbers(cell(names, column)))
        )
        if not numbers_rows and not _NO_RATING.search(cell(names, column)):
            ratings.append(column)
    return ratings


def _rated(names: list[str]) -> list[int]:
    return [
        column for column, name in enumerate(names) if _RATING.search(name) and not _NO_RATING.search(name)
    ]


def _is_numbering(cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    return len(filled) > 2 and counts_up(filled)


def read_analogies(path: Path, name: str) -> Analogies:
    sheet = Sheet(path, lambda cells: len(cells) >= 4, "four words, as in 'man king woman queen'")
    header = _analogies_header(sheet)
    words = list(range(4)) if sheet.width == 4 else sheet.textual
    named = [column for column in words if _ANALOGY_WORD.fullmatch(cell(header, column))]
    sections = [column for column in words if _SECTION.search(cell(header, column))]
    named.sort(key=lambda column: re.sub("|".join(_PLACES), lambda m: _PLACES[m[0]], header[column].lower()))
    words = named if len(named) == 4 else [column for column in words if column not in sections]
    if len(words) != 4 or (sheet.width == 4 and sheet.numeric and sheet.textual):
        raise sheet.lacking("Name their columns a, b, c and d.")

    def fits(cells: list[str]) -> bool:
        return len(cells) <= max(sheet.width, len(header)) and all(cell(cells, column) for column in words)

    lines = sheet.body(header, fits, fits)
    names = [cell(line.cells, sections[0]) if sections else line.section for line in lines]
    return Analogies(name, _picked(lines, words), names)


def _analogies_header(sheet: Sheet) -> list[str]:
    """A header is four words too. It stands above any section, and its words are unlike those below it."""

    def names_columns(cells: list[str]) -> bool:
        return _is_numbering(cells) or sum(bool(_ANALOGY_WORD.fullmatch(text)) for text in cells) >= 3

    wide = (line for line in sheet.lines if len(line.cells) >= sheet.width)
    first, second = next(wide), next(wide, None)
    if first.section or (second and names_columns(second.cells)):
        return []
    return (
        first.cells if names_columns(first.cells) or (second and _SECTION.fullmatch(first.cells[0])) else []
    )


def _picked(lines: list[Line], columns: list[int]) -> list[tuple[str, ...]]:
    return [tuple(line.cells[column] for column in columns) for line in lines]
