"""The rule that says which column holds the words, the vector, a row number or a rating.

An option wins, then a usual heading, and then being the only column that fits. Where two fit equally well,
the error names both. docs/formats.md gives the rule to users.
"""

import re
from collections.abc import Sequence

from embexplore._support.text import quote, some
from embexplore.errors import FileError
from embexplore.loading.tables.columns import Column, Grid, counts_up

# Usual headings, as patterns in any letter case. Of several patterns, an earlier one wins.
WORDS = ("word", "words|tokens?|terms?|vocab", "labels?|key|name|text|query")
VECTORS = ("vectors?|embeddings?", "vecs?|embs?|matrix")
ROW_NUMBERS = r"#|id|idx|index|row|(row|token|word)[ _]?(id|index|number)|unnamed: 0|__index_level_\d+__"
_RATED = r"scores?|sim|similarity|human|ratings?|relatedness"
RATINGS = (
    "score",
    rf"({_RATED}|[\W_])*(mean|average|avg|gold)({_RATED}|[\W_])*",
    r".*(score|sim|human|rating|gold|relatedness).*",
)
# Numbers that describe a row, and are neither a dimension nor a rating.
_COUNTS = r"count|freq|frequency|num|number|n[ _]\w+|id|rank|label|cluster"
_SPREADS = r"n|sd|std|stdev|var|variance|dev|deviation|simassoc"
_MOST_LISTED = 6


def is_headed(name: str, *patterns: str) -> bool:
    return any(re.fullmatch(pattern, name.strip(), re.IGNORECASE) for pattern in patterns)


def word_column(grid: Grid, wanted: str | None, option: str = "--word-column") -> Column | None:
    """The column headed ``word``; else the column of text with a usual heading, or the only one."""
    if wanted is not None:
        return column_called(grid, wanted, option)
    fitting = _headed(grid.columns, WORDS[:1]) or grid.of_kind("text") or _headed(grid.columns, WORDS)
    return _only(grid, _headed(fitting, WORDS) or fitting, "the words", option)


def vector_columns(grid: Grid, wanted: str | None, word: Column | None) -> list[Column]:
    """The column of lists; else the columns headed alike (``d0``, ``d1``); else the columns of numbers."""
    option = "--vector-column"
    others = [column for column in grid.columns if column is not word]
    if wanted is not None:
        is_range = ":" in wanted and all(column.name != wanted for column in others)
        ends = wanted.split(":", 1) if is_range else [wanted, wanted]
        first, last = sorted(column_called(grid, end, option).place for end in ends)
        return [column for column in others if first <= column.place <= last]

    lists = [column for column in others if column.kind == "list"]
    headed = _headed([column for column in others if column.kind != "number"], VECTORS)
    if one := _only(grid, _headed(lists, VECTORS) or lists or headed, "the vector", option):
        return [one]

    families: dict[str, list[Column]] = {}
    for column in others:
        if re.search(r"\d", column.name) and not is_headed(column.name, ROW_NUMBERS):
            families.setdefault(re.sub(r"\d+", "0", column.name), []).append(column)
    alike = [
        family
        for family in families.values()
        if len(family) > 1 and any(column.kind == "number" for column in family)
    ]
    if len(alike) > 1:
        raise _unclear(grid, list(map(_span, alike)), "the vector", f"{option} FIRST:LAST")
    if alike:  # Sorted as text, d10 comes before d2.
        return sorted(alike[0], key=lambda column: list(map(int, re.findall(r"\d+", column.name))))
    return _dimensions(grid, _measures(grid, others, _COUNTS))


def rating_column(grid: Grid, wanted: str | None, words: Sequence[Column]) -> Column | None:
    """The column of numbers with a usual heading, or else the only one. Counts and spreads are none."""
    if wanted is not None:
        return column_called(grid, wanted, "--rating-column")
    others = [column for column in grid.columns if column not in words]
    fitting = _measures(grid, others, f"{_COUNTS}|{_SPREADS}")
    fitting = fitting or [column for column in _measures(grid, others, _SPREADS) if column.name]
    return _only(grid, _headed(fitting, RATINGS) or fitting, "the rating", "--rating-column")


def numbers_rows(grid: Grid, column: Column) -> bool:
    """Whether these whole numbers are headed as row numbers, or stand first, where pandas and R put them."""
    if not column.whole or is_headed(column.name, ROW_NUMBERS):
        return column.whole
    if column.place > 0 or is_headed(column.name, *RATINGS):
        return False
    if not column.name and any(other.name for other in grid.columns):
        return True
    if len(column.cells) > 2 and counts_up(column.cells):
        return not all(other.whole for other in grid.columns)
    # Rows keep their numbers when others are filtered out.
    before_words = len(grid.of_kind("number")) > 1 and grid.columns[1].kind == "text"
    return before_words and not column.name


def column_called(grid: Grid, wanted: str, option: str) -> Column:
    """The column with this heading, or else with this number, counted from 1."""
    found = [column for column in grid.columns if column.name == wanted]
    found = found or [column for column in grid.columns if column.name.lower() == wanted.lower()]
    found = found or [column for column in grid.columns if str(column.place + 1) == wanted]
    if not found:
        raise grid.source.error(f"has no column {quote(wanted)} for {option}. It has {titles(grid.columns)}.")
    return found[0]


def choice(grid: Grid, chosen: dict[str, list[Column]], also_used: Sequence[Column] = ()) -> str | None:
    """The sentence that says what each role was taken from, if any column was left out."""
    used = {column.place for columns in [*chosen.values(), also_used] for column in columns}
    rest = [one for one in grid.columns if one.place not in used and (one.name or one.kind != "empty")]
    taken = [f"{role} from {_span(columns)}" for role, columns in chosen.items() if columns]
    return f"Took {some(taken, _MOST_LISTED)}. Left out {titles(rest)}." if rest else None


def titles(columns: Sequence[Column]) -> str:
    return some([column.title for column in columns], _MOST_LISTED)


def _measures(grid: Grid, columns: Sequence[Column], unwanted: str) -> list[Column]:
    """The columns of numbers, but for row numbers and those with an unwanted word in their heading."""
    is_unwanted = re.compile(rf"(?<![a-z])({unwanted})(?![a-z])", re.IGNORECASE).search
    numbers = [column for column in columns if column.kind == "number"]
    return [column for column in numbers if not numbers_rows(grid, column) and not is_unwanted(column.name)]


def _dimensions(grid: Grid, numbers: list[Column]) -> list[Column]:
    """Whole numbers beside fractions are left out where the file has types. In text they may be either."""
    fractions = [column for column in numbers if not column.whole]
    if grid.typed:
        return fractions or numbers
    for column in numbers[:1] + numbers[-1:]:
        enough = len(fractions) > 2 and len(column.cells) > 4
        if enough and column.whole and len(set(column.cells) - {"-1", "0", "1"}) > 1:
            first, last = numbers[0].place + 1, numbers[-1].place + 1
            without = f"{first + 1}:{last}" if column is numbers[0] else f"{first}:{last - 1}"
            raise grid.source.error(
                f"has whole numbers in {column.title}, which could be a count or a dimension. Leave it "
                f"out with --vector-column {without}, or keep it with --vector-column {first}:{last}."
            )
    return numbers


def _headed(columns: Sequence[Column], patterns: Sequence[str]) -> list[Column]:
    """The columns whose heading fits the earliest pattern that any fits."""
    for pattern in patterns:
        if found := [column for column in columns if is_headed(column.name, pattern)]:
            return found
    return []


def _only(grid: Grid, fitting: Sequence[Column], role: str, option: str) -> Column | None:
    if len(fitting) > 1:
        names = [one.title if one.name else f"{one.title} ({quote(str(one.cells[0]))})" for one in fitting]
        raise _unclear(grid, names, role, option)
    return fitting[0] if fitting else None


def _unclear(grid: Grid, names: list[str], role: str, option: str) -> FileError:
    return grid.source.error(
        f"has several columns that could be {role}: {some(names, _MOST_LISTED)}. Choose with {option}."
    )


def _span(columns: Sequence[Column]) -> str:
    places = [column.place for column in columns]
    is_run = len(columns) > 2 and max(places) - min(places) == len(columns) - 1
    return f"{columns[0].title} to {columns[-1].title}" if is_run else titles(columns)
