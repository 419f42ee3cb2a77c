"""Blocks as Markdown, with the pipe tables that GitHub, Jupyter and pandoc read."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from embexplore._support.text import columns_taken, visible
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Table, spans_of

_SPECIAL = re.compile(
    r"""
    [\\`*_\[\]<>&|~^$#@{]   # markup, mathematics, citations and attributes
    | :(?=\S)               # the start of a link or of an emoji
    | (?<=www)\.            # a link again
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STARTS_A_BLOCK = re.compile(r"^(\d+(?=[.)])|(?=[-+=:]))")  # A list, a rule or the line under a heading.
_OUTER_SPACE = re.compile(r"^ | $")
_WITHIN_SPACES = re.compile(r"\S(.*\S)?")  # Marks for bold must touch the text.
_NARROWEST = 3


def render(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    follows_text = False
    for block in blocks:
        if isinstance(block, Paragraph):
            gap = "  \n" if block.joined and follows_text else "\n\n"  # Two spaces break the line.
            parts += [gap, _STARTS_A_BLOCK.sub(r"\1\\", _line(block.line), count=1)]
        else:
            for table in block.options[0] if isinstance(block, Alternatives) else [block]:
                parts += ["\n\n", _table(table)]
        follows_text = isinstance(block, Paragraph)
    return "".join(parts[1:]) + "\n"


def _line(line: Line) -> str:
    parts = []
    for text, style in spans_of(line):
        escaped = _SPECIAL.sub(r"\\\g<0>", visible(text))
        parts.append(_WITHIN_SPACES.sub(r"**\g<0>**", escaped) if style == "strong" else escaped)
    return _OUTER_SPACE.sub("&nbsp;", "".join(parts))


def _table(table: Table) -> str:
    count = len(table.align)
    body = [[_line(cell) for cell in row] + [""] * (count - len(row)) for row in table.rows]
    headers = _headers(table)
    # A heading across the table stands in its first cell, and should not widen that column.
    full = [headers, *(cells for cells, row in zip(body, table.rows, strict=True) if len(row) == count)]
    widths = [max(_NARROWEST, *map(columns_taken, column)) for column in zip(*full, strict=True)]
    rules = [
        "-" * width if side == "l" else "-" * (width - 1) + ":"
        for width, side in zip(widths, table.align, strict=True)
    ]
    return "\n".join(_row(cells, widths, table.align) for cells in [headers, rules, *body])


def _headers(table: Table) -> list[str]:
    """Markdown has one row of headers, so each begins with the headings above it."""
    rows = [[title for title, columns in group for _ in range(columns)] for group in table.groups]
    rows.append(list(table.headers) or [""] * len(table.align))
    headers = [": ".join(filter(None, map(_line, column))) for column in zip(*rows, strict=True)]
    return ["" if header == previous else header for previous, header in pairwise(["", *headers])]


def _row(cells: Sequence[str], widths: Sequence[int], align: str) -> str:
    padded = []
    for cell, width, side in zip(cells, widths, align, strict=True):
        spare = " " * (width - columns_taken(cell))
        padded.append(cell + spare if side == "l" else spare + cell)
    return f"| {' | '.join(padded)} |"
