"""The pieces that a result is laid out in. They hold raw text: each renderer makes it safe."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Span(NamedTuple):
    text: str
    style: str = ""  # "cosine", "euclidean", "strong", "faint" or none


Line: TypeAlias = str | Span | list[str | Span]


class Paragraph(NamedTuple):
    line: Line
    joined: bool = False  # No gap above it.


class Table(NamedTuple):
    headers: Sequence[Line]
    rows: Sequence[Sequence[Line]]  # A row of one cell is a heading across the table.
    align: str  # "l" or "r" for each column
    # Rows of headings above the headers, each heading with the number of columns that it covers.
    groups: Sequence[Sequence[tuple[Line, int]]] = ()


class Alternatives(NamedTuple):
    """Several ways to show one thing, widest first. A terminal takes the first that fits."""

    options: Sequence[Sequence[Table]]


Block: TypeAlias = Paragraph | Table | Alternatives


def spans_of(line: Line) -> list[Span]:
    parts = line if isinstance(line, list) else [line]
    return [part if isinstance(part, Span) else Span(part) for part in parts]


def heading(text: str) -> Paragraph:
    return Paragraph(Span(text, "strong"))


def footnote(text: str, *, joined: bool = False) -> Paragraph:
    return Paragraph(Span(text, "faint"), joined)


def number(value: float | None, decimals: int = 3) -> str:
    """Fixed decimals in the usual range, and significant digits outside it."""
    if value is None:
        return "n/a"
    if value and not 10**-decimals <= abs(value) < 1e6:
        return f"{value:.1e}"
    return f"{value + 0.0:.{decimals}f}"
