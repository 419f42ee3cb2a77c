"""Files with one word a line: the lists that people type, and the labels of a matrix's rows."""

import csv
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from embexplore._support.paths import user_path
from embexplore._support.text import counted, quote
from embexplore.errors import FileError
from embexplore.loading.sources.request import Request
from embexplore.loading.sources.source import Reading, Source

# What people call the column that holds the words, likeliest first.
COLUMN_NAMES = ("word", "words", "token", "tokens", "term", "label", "labels", "key", "name", "text", "vocab")

_NAME_THE_COLUMN = "Keep one column, or put the heading 'word' above the right one."
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def read_word_list(path: str | os.PathLike[str], *, word_column: str | None = None) -> list[str]:
    """The entries of a typed UTF-8 list, in order and with repeats. ``-`` is standard input.

    Blank lines, spaces around an entry, and a spreadsheet's quotes and empty columns are dropped.
    A table gives the column that is headed ``word``, or the like.
    """
    file = user_path(path, "A word list")
    with Reading(Request(str(file), file.name, word_column=word_column)) as reading:
        source = reading.open(file, watch=False)
        lines = re.split(r"\r\n?|\n", _list_text(source))
    lines = _without_empty_columns([entry for line in lines if (entry := line.strip())])
    lines = lines[1:] if lines[:1] in (["sep=,"], ["sep=;"]) else lines
    cells = _named_column(lines)
    if cells is None and _is_table(lines):
        raise source.error(f"has several columns, as in {quote(lines[1])}. {_NAME_THE_COLUMN}")
    cells = cells or [_unquoted(line.strip()) for line in lines]
    entries = [entry for cell in cells if (entry := cell.strip()) and entry != '""']
    if not entries:
        raise source.error("is empty. Put one word on each line.")
    return entries


def given_labels(matrix: Source, count: int) -> list[str] | None:
    """The words that ``--labels`` gives to the `count` rows of a matrix, if it was used."""
    reading = matrix.reading
    if reading.request.labels is None:
        return None
    reading.used_labels = True
    return read_labels(reading.open(Path(reading.request.labels)), count, typed=True)


def words_for_rows(matrix: Source, count: int) -> list[str]:
    """The words of a matrix that has none of its own: those of ``--labels``, or else the rows' numbers."""
    if labels := given_labels(matrix, count):
        return labels
    matrix.reading.note(
        "It has no words, so its rows are named by number, from 0. Give their words with --labels FILE.",
        warn=True,
    )
    return list(map(str, range(count)))


def missing_labels(matrix: Source, count: int) -> FileError:
    return matrix.error(
        f"has {counted(count, 'vector')} but no words. Give them with --labels FILE, one word a line."
    )


def read_labels(source: Source, count: int, *, typed: bool) -> list[str]:
    """One word for each of `count` rows.

    Labels may be odd tokens, so lines are dropped only to make the count right. Those that someone may
    have `typed` are tidied too, but only where that merges no two of them.
    """
    lines = read_lines(source)
    labels = next((labels for labels in _readings(lines) if len(labels) == count), None)
    if labels is None:
        hint = f" If {quote(lines[0])} is a heading, remove it." if len(lines) == count + 1 else ""
        found = len(_named_column(lines) or lines)
        raise source.error(
            f"has {counted(found, 'word')}, but there are {counted(count, 'vector')}. "
            f"It needs one word for each, in the same order.{hint}"
        )
    if "" in labels:
        source.reading.note(f"Label {labels.index('') + 1:,} in {source.name} is blank.", warn=True)
    if not typed:
        return labels
    if _is_table(labels := _tidied(labels)):
        message = f"Took whole lines as labels, such as {quote(labels[1])}. {_NAME_THE_COLUMN}"
        source.reading.note(message, warn=True)
    return labels


def read_lines(source: Source) -> list[str]:
    """Every line as it stands. A lone CR ends one only in a file that has no LF."""
    with source.blamed():
        unpacked = source.decompressed()
        refuse_wide_text(unpacked)
        data = unpacked.read()
    text = data.decode(source.reading.request.encoding, "backslashreplace").removeprefix("\ufeff")
    text = text.replace("\r\n" if "\n" in text else "\r", "\n")
    lines = text.removesuffix("\n").split("\n") if text else []
    if "\\x" in text:
        source.reading.escaped.update(line for line in lines if re.search(r"\\x[89a-f][0-9a-f]", line))
    return lines


def refuse_wide_text(source: Source) -> None:
    wide = source.reading.request.encoding.startswith(("utf-16", "utf-32"))
    if not wide and source.peek(2) in (b"\xff\xfe", b"\xfe\xff"):
        raise source.error("is UTF-16 text. Use --encoding utf-16, or save it as UTF-8.")


def _list_text(source: Source) -> str:
    with source.blamed():
        data = source.decompressed().read()
    advice = "Save the words as UTF-8 text, one on each line."
    if data[:64].count(0) > 2:
        raise source.error(f"is UTF-16, or not plain text. {advice}")
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise source.error(f"is not UTF-8 at line {line:,}. {advice}") from error


def _readings(lines: list[str]) -> Iterator[list[str]]:
    """The ways to take the lines as labels, likeliest first."""
    filled = [line for line in lines if line.strip(" \t")]
    if column := _named_column(filled):
        yield column
    elif filled and all("\t" in line.strip("\t") for line in filled):
        firsts = [line.partition("\t")[0] for line in filled]
        yield from (firsts[1:], firsts)  # The projector gives several columns a heading.
    else:
        blank_at_end = lines[::-1].index(filled[-1]) if filled else 0
        yield from (filled, lines[: len(lines) - blank_at_end], lines)
        if filled and _unquoted(filled[0].strip()).lower() in COLUMN_NAMES:
            yield filled[1:]


def _named_column(lines: list[str]) -> list[str] | None:
    """The words of a table of several columns, if its heading says which they are."""
    for delimiter in "\t,;":
        heading = [cell.strip(' "').lower() for cell in lines[0].split(delimiter)] if lines else []
        column = next((heading.index(name) for name in COLUMN_NAMES if name in heading), None)
        if column is not None and (column or any(heading[1:])) and all(delimiter in line for line in lines):
            quoting: Any = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
            try:
                table = list(csv.reader(lines[1:], delimiter=delimiter, quoting=quoting))
            except csv.Error:
                return None
            return ["".join(cells[column : column + 1]) for cells in table]
    return None


def _is_table(lines: list[str]) -> bool:
    """Whether every line has a separator that is no part of a number, a sentence or a quoted cell."""
    separated = re.compile(r"\t|[^\d\s][,;]\S|\S[,;][^\d\s]").search
    return len(lines) > 2 and all(separated(line) and not _QUOTED.fullmatch(line) for line in lines)


def _tidied(labels: list[str]) -> list[str]:
    steps: list[Callable[[list[str]], list[str]]] = [
        lambda labels: [label.rstrip(" \t") or label for label in labels],
        _without_empty_columns,
    ]
    if all('"' not in label or _QUOTED.fullmatch(label.rstrip(" \t,;")) for label in labels):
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
