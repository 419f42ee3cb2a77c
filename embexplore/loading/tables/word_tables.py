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
from embexplore.loading.tables.separators import SPACES, TAB, find_dialect

_WHOLE_LINES = "line"  # the option's value that takes a list as one column


def table_or_lines(source: Source, lines: list[str], *, typed: bool) -> tuple[Grid | None, list[str]]:
    """The table in these lines, or else the lines of words. Only a `typed` table has other gaps than tabs."""
    wanted = source.reading.request.word_column
    if lines and lines[0].strip(' "') == wanted:
        return None, lines[1:]

    def is_usual(cells: list[str]) -> bool:
        if not typed:  # The projector gives a heading to several columns, whatever they hold.
            return cells == lines[0].split(TAB) and not any(map(is_whole, cells))
        return wanted in cells or any(rule.is_headed(cell, *rule.WORDS) for cell in cells)

    dialect = find_dialect(lines, 2, [TAB, ";", ",", "|", SPACES] if typed else [TAB])
    if dialect is None:
        if wanted not in (None, "1", _WHOLE_LINES):
            raise source.error(
                f"has one column, which is not headed {quote(str(wanted))}. Leave the option out."
            )
        return None, lines
    grid = TextGrid(source, lines, dialect, is_usual)
    if wanted is None:
        is_table = _is_plainly_a_table(grid, headed=is_usual(grid.heading))
    else:
        is_table = wanted != _WHOLE_LINES or wanted in grid.heading
    return grid.announced() if is_table else None, lines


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


def _is_plainly_a_table(grid: TextGrid, *, headed: bool) -> bool:
    """Words may hold commas and spaces, so it takes tabs, a usual heading, or the same shape on every line."""
    separator, texts = grid.dialect.separator, grid.of_kind("text")
    if separator == TAB or (headed and separator != SPACES):
        return True
    others = [column for column in grid.columns if column not in texts and column.kind != "empty"]
    if not texts or len(texts[0].cells) < 3 or not all(grid.columns[-1].cells):
        return False
    if len(texts) > 1:  # "Paris, France" and "sun|NOUN" are words.
        return separator in ",;" and not grid.dialect.padded
    has_repeats = len(set(texts[0].cells)) < len(texts[0].cells)  # So are "doc 1" and "doc 2".
    is_numbers = bool(others) and not any(column.has_text for column in others)
    return is_numbers and not (has_repeats and separator == SPACES)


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
