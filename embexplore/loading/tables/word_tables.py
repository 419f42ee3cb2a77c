"""A list of words that has further columns: how to tell one, and how to get its words in row order."""

import re
from collections.abc import Sequence
from typing import Any

from embexplore._support.text import quote
from embexplore.errors import FileError
from embexplore.loading.sources.source import Source
from embexplore.loading.tables import rule
from embexplore.loading.tables.columns import Column, Grid, is_whole
from embexplore.loading.tables.delimited import TextGrid
from embexplore.loading.tables.separators import SEPARATORS, TAB, dialect_of_words

_WHOLE_LINES = "line"  # the option's value that takes a list as one column
_FEWEST_IN_ORDER = 5  # Fewer numbers are often in order by chance.


def table_or_lines(
    source: Source, lines: list[str], option: str, *, typed: bool
) -> tuple[Grid | None, list[str]]:
    """The table in these lines, or else the lines of words. Only a `typed` table has other gaps than tabs."""
    wanted = source.reading.request.word_column
    if lines and lines[0].strip(' "') == wanted:
        return None, lines[1:]

    def is_usual(cells: list[str]) -> bool:
        if not typed:  # The projector gives a heading to several columns, whatever they hold.
            return cells == lines[0].split(TAB) and not any(map(is_whole, cells))
        return wanted in cells or any(rule.is_headed(cell, *rule.WORDS) for cell in cells)

    dialect = dialect_of_words(lines, 2, SEPARATORS if typed else [TAB])
    if dialect is None:
        if wanted not in (None, "1", _WHOLE_LINES):
            raise source.error(
                f"has one column, which is not headed {quote(str(wanted))}. Leave the option out."
            )
        return None, lines
    grid = TextGrid(source, lines, dialect, is_usual)
    if grid.top.titles and not grid.heading:  # In a list, any line may be a word.
        grid = TextGrid(source, lines, dialect, is_usual, top_ends=0)
    if wanted == _WHOLE_LINES and wanted not in grid.heading:
        return None, lines
    if wanted is None and not _is_table(grid, option):
        return None, lines
    return grid.announced(), lines


def words_of(grid: Grid, option: str, count: int | None = None, *, first_wins: bool = False) -> list[str]:
    """The table's words. As labels for `count` rows, they go where their row numbers say.

    With `first_wins`, the first column of text settles a doubt, as it does in the projector.
    """
    source, wanted = grid.source, grid.source.reading.request.word_column
    is_headless = isinstance(grid, TextGrid) and not grid.heading and not first_wins
    hint = f" To keep whole lines, give {option} {_WHOLE_LINES}." if is_headless and wanted is None else ""
    try:
        word = rule.word_column(grid, wanted, option) or grid.columns[0]
    except FileError as error:
        if not first_wins or wanted is not None:
            raise FileError(f"{error}{hint}") from None
        word = grid.of_kind("text")[0]
    numbers = [column for column in grid.of_kind("number") if column is not word and count is not None]
    numbers = [column for column in numbers if rule.is_headed(column.name, "", rule.ROW_NUMBERS)]
    rows = list(grid.rows([word, *numbers]))
    words = [as_word(cells[0], grid, number) for number, cells in rows]

    orders: dict[Column, list[str]] = {}
    for place, column in enumerate(numbers if len(words) == count else [], 1):
        if ordered := _ordered_by(column, [cells[place] for _, cells in rows], words, source):
            orders[column] = ordered
    # pandas puts its own count, in the file's order, beside the numbers that were meant.
    obeyed = [column for column in orders if orders[column] != words] or list(orders)[:1]
    if any(orders[column] != orders[obeyed[0]] for column in obeyed):
        raise source.error(f"has row numbers in {rule.titles(obeyed)} that disagree. Remove the wrong ones.")
    if choice := rule.choice(grid, {f"the words{grid.of_file}": [word], "their rows": obeyed[:1]}):
        source.reading.note(choice + hint, warn=True)
    elif obeyed and orders[obeyed[0]] != words:
        source.reading.note(f"Put the words of {source.name} in the order of their row numbers.", warn=True)
    return orders[obeyed[0]] if obeyed else words


def in_row_order(words: Sequence[str], rows: Sequence[int]) -> list[str] | None:
    """The words in the order of their row numbers, if those are 0, 1, 2… or 1, 2, 3… in any order."""
    if sorted(rows) not in (list(range(len(rows))), list(range(1, len(rows) + 1))):
        return None
    return [word for _, word in sorted(zip(rows, words, strict=True))]


def as_word(cell: Any, grid: Grid, number: int) -> str:
    """Whole numbers are words too, as the nodes of a graph are."""
    if isinstance(cell, str):
        return cell
    if is_whole(str(cell)):
        return str(cell)
    raise grid.source.error(f"has no word in row {number:,}. Fill or drop that row.")


def _is_table(grid: TextGrid, option: str) -> bool:
    """Words may hold commas and spaces, so it takes tabs, a usual heading, or the same shape on every line."""
    separator, texts = grid.dialect.separator, grid.of_kind("text")
    numbers = [column for column in grid.columns if column.has_only_numbers]
    is_csv = separator in ",;" and not grid.dialect.padded  # In a sentence, a space follows each comma.
    has_one_shape = all(len(row.cells) == len(grid.columns) for row in grid.sample)
    if separator == TAB:
        return True
    if grid.top.has_usual_heading and (numbers or is_csv or (separator in ",;" and has_one_shape)):
        return True
    if not texts or len(grid.sample) < 3 or not has_one_shape:
        return False
    if is_csv and (len(texts) > 1 or (numbers and texts[0].place == 0)):
        return True
    word = texts[0]
    if len(texts) > 1 or not numbers or len(set(word.cells)) < len(word.cells):
        return False  # "Paris, France", "sun|NOUN", or "doc 1" and "doc 2"
    if _are_counts_or_rows(numbers[0].cells) and (is_csv or not grid.heading):
        return True
    raise grid.source.error(
        f"has lines such as {quote(grid.sample[0].text.strip())}, where the number could be part of the "
        f"word or a column. Keep it with {option} {_WHOLE_LINES}, or leave it out with {option} {word.place + 1}."
    )


def _are_counts_or_rows(cells: Sequence[str]) -> bool:
    """Tell ``cat 90`` from ``Apollo 13``: counts fall, and row numbers name each row once."""
    if len(cells) < _FEWEST_IN_ORDER or not all(map(is_whole, cells)):
        return False
    values = list(map(int, cells))
    falls = values == sorted(values, reverse=True) and values[0] > values[-1]
    return falls or in_row_order(cells, values) is not None


def _ordered_by(column: Column, cells: list[Any], words: list[str], source: Source) -> list[str] | None:
    """The words in the order that this column gives, if it holds row numbers."""
    found = [re.fullmatch(r"\s*(\d+)([.,]0*)?\s*", str(cell)) for cell in cells]
    rows = [int(number[1]) if number else -1 for number in found]
    if not column.name and len(rows) > 1 and rows == list(range(len(rows), 0, -1)):
        raise source.error(
            f"has numbers in {column.title} that could be counts or row numbers. "
            "Add a heading that calls it 'count' or 'row'."
        )
    ordered = in_row_order(words, rows)
    # Rows keep their rising numbers when others are filtered out.
    if ordered is None and rule.is_headed(column.name, "row|index|idx") and rows != sorted(set(rows)):
        raise source.error(
            f"has row numbers in {column.title} that do not name each of the {len(rows):,} rows once. "
            "Repair them, or remove them to take the words in the file's order."
        )
    return ordered
