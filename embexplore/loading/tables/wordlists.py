"""Lists of words: those that people type, and the labels of a matrix's rows."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from embexplore._support.paths import user_path
from embexplore._support.text import counted, quote
from embexplore.display.spreadsheet import from_text
from embexplore.loading.sources.request import Request
from embexplore.loading.sources.source import Reading, Source
from embexplore.loading.tables import rule
from embexplore.loading.tables.columns import Grid, is_whole
from embexplore.loading.tables.delimited import TextGrid
from embexplore.loading.tables.lines import read_lines, read_utf8_lines
from embexplore.loading.tables.plain_data import typed_grid
from embexplore.loading.tables.separators import SPACES, TAB, find_dialect

__all__ = ["COLUMN_NAMES", "given_labels", "read_labels", "read_lines", "read_word_list", "words_for_rows"]

# What people call an array of words, likeliest first.
COLUMN_NAMES = ("word", "words", "token", "tokens", "term", "label", "labels", "key", "name", "text", "vocab")

_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def read_word_list(path: str | os.PathLike[str], *, word_column: str | None = None) -> list[str]:
    """The entries of a typed UTF-8 list or of a table, in order and with repeats. ``-`` is standard input.

    Blank lines, spaces around an entry, and a spreadsheet's quotes and empty columns are dropped.
    """
    file = user_path(path, "A word list")
    with Reading(Request(str(file), file.name, word_column=word_column)) as reading:
        source = reading.open(file, watch=False)
        with source.blamed():
            source = source.decompressed()
            grid: Grid | None = typed_grid(source)
            lines = [] if grid else read_utf8_lines(source, "the words")
            if grid := grid or _text_grid(source, lines, typed=True):
                cells = _words_of(grid, "--list-column", None)
            else:
                lines = _without_empty_columns([entry for line in lines if (entry := line.strip())])
                cells = [_unquoted(line.strip()) for line in lines if not re.fullmatch('sep=.|""', line)]
    if isinstance(grid, TextGrid) and grid.dialect.separator == ",":
        cells = list(map(from_text, cells))  # as our own CSV guards them
    entries = [entry for cell in cells if (entry := cell.strip())]
    if not entries:
        raise source.error("is empty. Put one word on each line.")
    reading.give_notes()
    return entries


def words_for_rows(matrix: Source, count: int) -> list[str]:
    """The words of a matrix that has none of its own: those of ``--labels``, or else the rows' numbers."""
    if labels := given_labels(matrix, count):
        return labels
    matrix.reading.note(
        "It has no words, so its rows are named by number, from 0. Give their words with --labels FILE.",
        warn=True,
    )
    return list(map(str, range(count)))


def given_labels(matrix: Source, count: int) -> list[str] | None:
    """The words that ``--labels`` gives to the `count` rows of a matrix, if it was used."""
    reading = matrix.reading
    if reading.request.labels is None:
        return None
    reading.used_labels = True
    return read_labels(reading.open(Path(reading.request.labels)), count, typed=True)


def read_labels(source: Source, count: int, *, typed: bool) -> list[str]:
    """One word for each of `count` rows. Labels that someone may have `typed` are tidied."""
    with source.blamed():
        source = source.decompressed()
        grid: Grid | None = typed_grid(source)
        lines = [] if grid else read_lines(source)
        grid = grid or _text_grid(source, lines, typed=typed)
        labels = _words_of(grid, "--word-column", count) if grid else _one_a_line(source, lines, count)
    if "" in one_for_each(source, labels, count):
        source.reading.note(f"Label {labels.index('') + 1:,} in {source.name} is blank.", warn=True)
    return _tidied(labels, whole_lines=grid is None) if typed else labels


def one_for_each(source: Source, labels: list[str], count: int) -> list[str]:
    if len(labels) != count:
        hint = f" If {quote(labels[0])} is a heading, remove it." if len(labels) == count + 1 else ""
        raise source.error(
            f"has {counted(len(labels), 'word')}, but there are {counted(count, 'vector')}. "
            f"It needs one word for each, in the same order.{hint}"
        )
    return labels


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


def _text_grid(source: Source, lines: list[str], *, typed: bool) -> TextGrid | None:
    """The table in these lines, if they are plainly one: words may hold commas and spaces."""
    wanted = source.reading.request.word_column

    def is_usual(cells: list[str]) -> bool:
        if not typed:  # The projector gives a heading to several columns, whatever they hold.
            return cells == lines[0].split(TAB) and not any(map(is_whole, cells))
        return wanted in cells or any(rule.is_headed(cell, *rule.WORDS) for cell in cells)

    dialect = find_dialect(lines, 1 if wanted else 2, [TAB, ";", ",", "|", SPACES] if typed else [TAB])
    if dialect is None:
        return None
    grid = TextGrid(source, lines, dialect, is_usual)
    texts = grid.of_kind("text")
    numbered = len(texts) == 1 and len(grid.columns) > 1 and len(texts[0].cells) > 2
    numbered = numbered and not any(column.has_text for column in grid.columns if column not in texts)
    if dialect.separator == SPACES:  # "doc 1" and "doc 2" are two words, and "word list" is no heading.
        numbered = numbered and len(set(texts[0].cells)) == len(texts[0].cells)
        is_table = numbered and all(all(column.cells) for column in grid.columns)
    else:
        is_cut_clean = not dialect.padded and len(grid.columns[-1].cells) > 2 and all(grid.columns[-1].cells)
        is_table = numbered or is_usual(grid.heading) or dialect.separator == TAB
        is_table = is_table or (is_cut_clean and len(texts) > 1 and dialect.separator != "|")
    return grid.announced() if is_table or wanted else None


def _words_of(grid: Grid, option: str, count: int | None) -> list[str]:
    """The table's words. As labels for `count` rows, they go where their row numbers say."""
    source = grid.source
    word = rule.word_column(grid, source.reading.request.word_column, option) or grid.columns[0]
    numbers = [
        column
        for column in grid.columns
        if count and column.whole and column is not word and rule.is_headed(column.name, "", rule.ROW_NUMBERS)
    ]
    rows = list(grid.rows([word, *numbers]))
    words = [as_word(cells[0], grid, number) for number, cells in rows]
    orders = {}
    for place, column in enumerate(numbers if len(words) == count else [], 1):
        values = [int(cells[place]) if is_whole(str(cells[place]).strip()) else -1 for _, cells in rows]
        if not column.name and values == list(range(len(values), 0, -1)) and len(values) > 1:
            raise source.error(
                f"has numbers in {column.title} that could be counts or row numbers. "
                "Add a heading that calls it 'count' or 'row'."
            )
        if ordered := in_row_order(words, values):
            orders[column] = ordered
        elif rule.is_headed(column.name, "row|index|idx") and values != sorted(set(values)):
            raise source.error(
                f"has row numbers in {column.title} that do not name each of the {count:,} rows once. "
                "Repair them, or remove them to take the words in the file's order."
            )
    # pandas puts its own count, in the file's order, beside the numbers that were meant.
    moving = [column for column in orders if orders[column] != words] or list(orders)[:1]
    if any(orders[column] != orders[moving[0]] for column in moving):
        raise source.error(f"has row numbers in {rule.titles(moving)} that disagree. Remove the wrong ones.")
    if choice := rule.choice(grid, {f"the words of {source.name}": [word], "their rows": moving[:1]}):
        source.reading.note(choice, warn=True)
    elif moving and orders[moving[0]] != words:
        source.reading.note(f"Put the words of {source.name} in the order of their row numbers.", warn=True)
    return orders[moving[0]] if moving else words


def _one_a_line(source: Source, lines: list[str], count: int) -> list[str]:
    """Labels may be odd tokens, so even blank lines stay where the count needs them."""
    filled = [line for line in lines if line.strip(" \t")]
    blank_at_end = lines[::-1].index(filled[-1]) if filled else 0
    if len(filled) == count + 1 and rule.is_headed(_unquoted(filled[0].strip(" ,;")), *rule.WORDS):
        source.reading.note(f"Took {quote(filled[0])} for the heading of {source.name}.", warn=True)
        return filled[1:]
    return next((some for some in (lines[: len(lines) - blank_at_end], lines) if len(some) == count), filled)


def _tidied(labels: list[str], *, whole_lines: bool) -> list[str]:
    """Without trailing spaces and a spreadsheet's marks, but only where that merges no two labels."""
    steps: list[Callable[[list[str]], list[str]]] = [
        lambda labels: [label.rstrip(" \t") or label for label in labels]
    ]
    if whole_lines:
        steps.append(_without_empty_columns)
    if whole_lines and all('"' not in label or _QUOTED.fullmatch(label.rstrip(" \t,;")) for label in labels):
        steps.append(lambda labels: list(map(_unquoted, labels)))
    for step in steps:
        tidied = step(labels)
        if tidied != labels and len(tidied) == len(labels) and len(set(tidied)) == len(set(labels)):
            labels = tidied
    return labels


def _without_empty_columns(lines: list[str]) -> list[str]:
    """Spreadsheets pad every line with the same separators, and write a blank row as nothing else."""
    for separator in ",;":
        if len(lines) > 1 and all(line.endswith(separator) for line in lines):
            padding = min(len(line) - len(line.rstrip(separator)) for line in lines)
            return [line[:-padding] for line in lines if len(line) > padding]
    return lines


def _unquoted(cell: str) -> str:
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell
