"""Blocks as text for a terminal."""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile
from typing import TextIO

from embexplore._support.text import columns_taken, visible
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, spans_of

_CODES = {"cosine": "94", "euclidean": "91", "strong": "1", "faint": "2"}
_GAP, _GROUP_GAP = 2, 3
_WIDEST_PARAGRAPH = 100
_SHORTEST_CUT = 28  # A label is never cut to fewer columns than this.


def terminal_width(stream: TextIO) -> int:
    """As ``shutil.get_terminal_size`` has it, without that module's import time."""
    try:
        return int(os.environ.get("COLUMNS") or os.get_terminal_size(stream.fileno()).columns) or 80
    except (AttributeError, OSError, ValueError):
        return 80


def render(blocks: Iterable[Block], *, width: int | None = None, colour: bool = False) -> str:
    width = width or terminal_width(sys.stdout)
    lines: list[list[Span]] = []
    for block in blocks:
        if lines and not (isinstance(block, Paragraph) and block.joined):
            lines.append([])
        if isinstance(block, Paragraph):
            lines += _wrapped(block.line, min(width, _WIDEST_PARAGRAPH))
        else:
            lines += _fitted(
                first_that_fits(block, width) if isinstance(block, Alternatives) else [block], width
            )
    return "\n".join("".join(_painted(span, colour) for span in line).rstrip(" ") for line in lines)


def _painted(span: Span, colour: bool) -> str:
    return f"\x1b[{_CODES[span.style]}m{span.text}\x1b[0m" if colour and span.style else span.text


def _safe(line: Line) -> list[Span]:
    return [Span(visible(span.text), span.style) for span in spans_of(line)]


def _width(spans: Iterable[Span]) -> int:
    return sum(columns_taken(span.text) for span in spans)


def _wrapped(line: Line, width: int) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    taken = 0
    for span in _safe(line):
        for piece in re.findall(r" *[^ ]+| +", span.text):
            if taken and taken + columns_taken(piece) > width:
                lines.append([])
                taken, piece = 0, piece.lstrip(" ")
            taken += columns_taken(piece)
            if lines[-1] and lines[-1][-1].style == span.style:
                piece = lines[-1].pop().text + piece
            lines[-1].append(Span(piece, span.style))
    return lines


def first_that_fits(alternatives: Alternatives, width: int) -> Sequence[Table]:
    """The first option that fits whole, or else the last."""
    *wider, narrowest = alternatives.options
    return next((tables for tables in wider if _fits(_laid_out(tables), width)), narrowest)


def _fitted(tables: Sequence[Table], width: int) -> list[list[Span]]:
    """With long labels cut as far as need be."""
    if _fits(lines := _laid_out(tables), width):
        return lines
    too_long = bisect_left(
        range(width + 1), True, lo=_SHORTEST_CUT + 1, key=lambda cut: not _fits(_laid_out(tables, cut), width)
    )
    return _laid_out(tables, too_long - 1)


def _laid_out(tables: Sequence[Table], longest: int = sys.maxsize) -> list[list[Span]]:
    return [line for table in tables for line in [[], *_table_lines(table, longest)]][1:]


def _fits(lines: list[list[Span]], width: int) -> bool:
    return max(map(_width, lines)) <= width


def _cell(line: Line, longest: int) -> list[Span]:
    """Safe text in at most `longest` columns. Only the widest span is cut, so marks beside a label stay."""
    spans = _safe(line)
    if (excess := _width(spans) - longest) > 0:
        place = max(range(len(spans)), key=lambda place: columns_taken(spans[place].text))
        text, style = spans[place]
        spans[place] = Span(_shortened(text, max(columns_taken(text) - excess, _SHORTEST_CUT // 2)), style)
    return spans


def _shortened(text: str, columns: int) -> str:
    """The start and a little of the end, which is where paths and numbered chunks differ."""

    def count_within(chars: Iterable[str], room: int) -> int:
        return sum(1 for _ in takewhile(lambda taken: taken <= room, accumulate(map(columns_taken, chars))))

    if columns_taken(text) <= columns:
        return text
    end = text[len(text) - count_within(reversed(text), columns // 4) :]
    return f"{text[: count_within(text, columns - columns // 4 - 1)]}…{end}"


def _table_lines(table: Table, longest: int) -> list[list[Span]]:
    if not (table.headers or table.groups):
        longest = sys.maxsize  # It lists facts, not labels.
    rows = [
        [_cell(cell, longest * len(table.align) // len(row)) for cell in row]
        for row in [table.headers, *table.rows]
        if row
    ]
    full_rows = [row for row in rows if len(row) == len(table.align)]
    widths = [max((_width(row[i]) for row in full_rows), default=0) for i in range(len(table.align))]
    gaps = [0] + [_GAP] * (len(widths) - 1)  # Before each column.

    groups = [_placed(row, longest) for row in table.groups]
    for _, first, _ in groups[0][1:] if groups else ():
        gaps[first] = _GROUP_GAP

    def room(first: int, stop: int) -> int:
        return sum(widths[first:stop]) + sum(gaps[first + 1 : stop])

    for group in reversed(groups):
        for title, first, stop in group:
            widths[first] += max(0, _width(title) - room(first, stop))

    lines = [
        _joined([(gaps[first], title, room(first, stop), "l") for title, first, stop in row])
        for row in groups
    ]
    for row in rows:
        is_full = len(row) == len(widths)
        lines.append(_joined(list(zip(gaps, row, widths, table.align, strict=True))) if is_full else row[0])
    if table.headers or groups:
        edges = [(first, stop) for _, first, stop in groups[-1]] if groups else [(0, len(widths))]
        rule = [(gaps[a], [Span("─" * room(a, b), "faint")], room(a, b), "l") for a, b in edges]
        lines.insert(len(groups) + bool(table.headers), _joined(rule))
    return lines


def _placed(groups: Sequence[tuple[Line, int]], longest: int) -> list[tuple[list[Span], int, int]]:
    """Each heading with its first column and the one after its last."""
    placed, first = [], 0
    for title, count in groups:
        placed.append((_cell(title, longest * count), first, first + count))
        first += count
    return placed


def _joined(cells: Sequence[tuple[int, list[Span], int, str]]) -> list[Span]:
    line: list[Span] = []
    owed = 0  # Spaces are written only before text, so that no line ends in them.
    for gap, cell, room, align in cells:
        spare = room - _width(cell)
        owed += gap + (spare if align == "r" else 0)
        if _width(cell):
            line += [Span(" " * owed), *cell]
            owed = 0
        owed += spare if align == "l" else 0
    return line
