"""Lists of words: those that people type, and the labels of a matrix's rows."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from embexplore._support.paths import user_path
from embexplore._support.text import counted, quote
from embexplore.display.spreadsheet import from_text
from embexplore.loading.sources.request import Request
from embexplore.loading.sources.source import Reading, Source
from embexplore.loading.tables import rule
from embexplore.loading.tables.columns import Grid
from embexplore.loading.tables.delimited import TextGrid
from embexplore.loading.tables.lines import read_lines, read_utf8_lines
from embexplore.loading.tables.plain_data import typed_grid
from embexplore.loading.tables.separators import EXCELS_HINT
from embexplore.loading.tables.word_tables import table_or_lines, words_of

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
            if grid is None:
                grid, lines = table_or_lines(
                    source, read_utf8_lines(source, "the words"), "--list-column", typed=True
                )
            if grid is not None:
                cells = words_of(grid, "--list-column")
            else:
                lines = lines[1:] if lines and EXCELS_HINT.fullmatch(lines[0]) else lines
                lines = _without_empty_columns([entry for line in lines if (entry := line.strip())])
                cells = [_unquoted(line.strip()) for line in lines if line != '""']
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
        "It has no words, so its rows are named by number, from 0. "
        "For a model, give their words with --labels FILE.",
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
        # A model's own list has a word a line, even if its first words look like JSON. HistWords' is pickled.
        grid: Grid | None = typed_grid(source) if typed or source.file_name.endswith(".pkl") else None
        if grid is None:
            grid, lines = table_or_lines(source, read_lines(source), "--word-column", typed=typed)
        if grid is not None:
            labels = words_of(grid, "--word-column", count, first_wins=not typed)
        else:
            labels = _one_a_line(source, lines, count)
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
