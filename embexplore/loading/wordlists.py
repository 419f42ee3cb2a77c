"""Files with one word a line: the lists that people type, and the labels of a matrix's rows."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from embexplore.loading.request import Request, codec_name, user_path
from embexplore.loading.source import Reading, Source
from embexplore.text import counted, quote

# What people call the column that holds the words, likeliest first.
COLUMN_NAMES = ("word", "words", "token", "tokens", "term", "label", "labels", "key", "name", "text", "vocab")

_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")


def read_word_list(path: str | os.PathLike[str], *, encoding: str | None = None) -> list[str]:
    """The entries of a typed list, in order and with repeats. ``-`` is standard input.

    Blank lines, spaces around an entry, and a spreadsheet's quotes and empty columns are dropped.
    """
    file = user_path(path, "A word list")
    with Reading(Request(str(file), file.name, encoding=codec_name(encoding))) as reading:
        source = reading.open(file)
        lines = re.split(r"\r\n?|\n", _text(source, errors="strict"))
    entries = _without_empty_columns([entry for line in lines if (entry := line.strip())])
    entries = [entry for line in entries if (entry := _unquoted(line).strip())]
    if not entries:
        raise source.error("is empty. Put one word on each line.")
    return entries


def given_labels(matrix: Source, count: int) -> list[str] | None:
    """The words that ``--labels`` gives to the `count` rows of a matrix, if it was used."""
    reading = matrix.reading
    if reading.request.labels is None:
        return None
    reading.used_labels = True
    return read_labels(reading.open(Path(reading.request.labels)), count)


def missing_labels(matrix: Source, count: int) -> Exception:
    return matrix.error(
        f"has {counted(count, 'vector')} but no words. Give them with --labels FILE, one word a line."
    )


def read_labels(source: Source, count: int) -> list[str]:
    """One word for each of `count` rows.

    Labels may be odd tokens, so lines are dropped only to make the count right, and tidied only where
    that merges no two of them.
    """
    lines = read_lines(source)
    labels = next((labels for labels in _readings(lines) if len(labels) == count), None)
    if labels is None:
        hint = f" If {quote(lines[0])} is a heading, remove it." if len(lines) == count + 1 else ""
        raise source.error(
            f"has {counted(len(lines), 'line')}, but there are {counted(count, 'vector')}. "
            f"It needs one word for each, in the same order.{hint}"
        )
    tidyings: list[Callable[[str], str]] = [
        lambda label: label.rstrip(" \t"),
        lambda label: label.lstrip(" "),
    ]
    if all('"' not in label or _QUOTED.fullmatch(label.strip(" \t")) for label in labels):
        tidyings.append(_unquoted)
    distinct = len(set(labels))
    for tidy in tidyings:
        tidied = [tidy(label) or label for label in labels]
        if tidied != labels and len(set(tidied)) == distinct:
            labels = tidied
    return labels


def read_lines(source: Source) -> list[str]:
    """Every line as it stands. Only LF or CRLF ends one."""
    text = _text(source, errors="backslashreplace")
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    if "\\x" in text:
        source.reading.escaped.update(line for line in lines if re.search(r"\\x[89a-f][0-9a-f]", line))
    return lines


def refuse_wide_text(source: Source) -> None:
    encoding = source.reading.request.encoding
    if source.peek(2) in _WIDE_MARKS and not encoding.startswith(("utf-16", "utf-32")):
        raise source.error("is UTF-16 text. Use --encoding utf-16, or save it as UTF-8.")


def _text(source: Source, *, errors: str) -> str:
    from embexplore.loading.containers import decompressed

    encoding = source.reading.request.encoding
    with source.blamed():
        source = decompressed(source)
        refuse_wide_text(source)
        if source.peek(4) == b"PK\x03\x04":
            raise source.error("is a workbook or an archive. Save the words as text, one on each line.")
        data = source.read()
        try:
            return data.decode(encoding, errors).removeprefix("\ufeff")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise source.error(
                f"is not {encoding} at line {line:,}. Save it as UTF-8, or use --encoding (such as cp1252)."
            ) from error


def _readings(lines: list[str]) -> Iterator[list[str]]:
    """The ways to take the lines as labels, most literal first."""
    filled = [line for line in lines if line.strip(" \t")]
    end = len(lines)
    while end and not lines[end - 1].strip(" \t"):
        end -= 1
    # A blank last line is never a label while it hides a heading, so the shorter list goes first.
    for rows in (lines[:end], _without_empty_columns(filled)):
        rows = _without_empty_columns(rows)
        if (
            len(rows) > 1
            and all("\t" in row.rstrip("\t") for row in rows[:1])
            and all("\t" in row for row in rows)
        ):
            table = [row.split("\t") for row in rows]
            heading = [cell.strip().lower() for cell in table[0]]
            column = next((heading.index(name) for name in COLUMN_NAMES if name in heading), 0)
            yield [cells[column] if column < len(cells) else "" for cells in table[1:]]
            yield [cells[0] for cells in table]
        else:
            yield rows
            if rows and _unquoted(rows[0].strip()).lower() in (*COLUMN_NAMES, "0"):
                yield rows[1:]
    yield lines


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
