"""Blocks as LaTeX, for the body of a document that loads booktabs and graphicx."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from embexplore._support.text import visible
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, spans_of
from embexplore.display.terminal import first_that_fits

_PAGE_COLUMNS = 90  # About as many characters as go across a page.
_NEEDS = r"% Needs \usepackage[T1]{fontenc} and \usepackage{booktabs,graphicx}."
_NEEDS_UNICODE = (
    r"% Needs LuaLaTeX or XeLaTeX, \usepackage{fontspec,booktabs,graphicx}, and a font that has every word."
)
_LAST_LATIN = "\u017f"  # pdfLaTeX has nearly every letter up to here, and few beyond.
_SHRUNK_TO_FIT = r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"

_SPELLINGS = {
    **{char: "\\" + char for char in "#$%&_{}"},
    # At the start of a row, these would be read as options of the line break before it.
    **{char: "{" + char + "}" for char in "[*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "…": r"\dots{}",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "‘": r"\textquoteleft{}",
    "’": r"\textquoteright{}",
    "“": r"\textquotedblleft{}",
    "”": r"\textquotedblright{}",
    # The signs that results use, which the usual text fonts lack.
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "‖": r"$\|$",
    "→": r"$\rightarrow$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
    "′": r"$\prime$",
}
_ESCAPES = str.maketrans(_SPELLINGS)
_JOINS_THE_NEXT = re.compile(r"([-,])(?=\1)")  # TeX sets -- as a dash, and ,, as a quotation mark.
_QUOTATION_MARK = re.compile(r"(?<!\w)'|'(?!\w)")  # An apostrophe inside a word stays as it is.
_SPACE_THAT_TEX_DROPS = re.compile(r"(?<= ) ")
_OUTER_SPACE = re.compile(r"^ | $")
_MINUS = re.compile(r"(?<!\w)-(?=\.?\d)")


def render(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    for block in blocks:
        if not isinstance(block, Paragraph):
            tables = first_that_fits(block, _PAGE_COLUMNS) if isinstance(block, Alternatives) else [block]
            parts += [f"\n\n\\medskip\n{_table(table)}" for table in tables]
        elif block.joined:
            parts.append(f"\n\n\\noindent {_line(block.line)}")
        else:
            parts.append(f"\n\n\\medskip\\noindent {_line(block.line)}")
    body = "".join(parts)
    needs = _NEEDS_UNICODE if max(body, default="") > _LAST_LATIN else _NEEDS
    return needs + body + "\n"


def _escaped(text: str) -> str:
    # pdfLaTeX knows an accented letter only as one character.
    text = unicodedata.normalize("NFC", visible(text))
    text = r"\textquotesingle{}".join(part.translate(_ESCAPES) for part in _QUOTATION_MARK.split(text))
    return _SPACE_THAT_TEX_DROPS.sub("~", _JOINS_THE_NEXT.sub(r"\1{\\kern0pt}", text))


def _line(line: Line) -> str:
    return "".join(
        rf"\textbf{{{_escaped(text)}}}" if style == "strong" and text else _escaped(text)
        for text, style in spans_of(line)
    )


def _cell(line: Line, side: str) -> str:
    if side == "r":  # A column of numbers.
        line = [Span(_MINUS.sub("−", text), style) for text, style in spans_of(line)]
    return _OUTER_SPACE.sub("~", _line(line))


def _table(table: Table) -> str:
    head = [line for group in table.groups for line in _group_lines(group)]
    if table.headers:
        head.append(_row(table.headers, table.align))
    return "\n".join(
        [
            _SHRUNK_TO_FIT,
            rf"\begin{{tabular}}{{{table.align}}}",
            r"\toprule",
            *([*head, r"\midrule"] if head else []),
            *(_row(cells, table.align) for cells in table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
    )


def _row(cells: Sequence[Line], align: str) -> str:
    if len(cells) < len(align):
        return _across(len(align), "l", cells[0]) + r" \\"
    return " & ".join(map(_cell, cells, align)) + r" \\"


def _across(columns: int, side: str, title: Line) -> str:
    return rf"\multicolumn{{{columns}}}{{{side}}}{{{_cell(title, 'l')}}}"


def _group_lines(group: Sequence[tuple[Line, int]]) -> list[str]:
    """A row of headings, and then a rule under each."""
    rules, first = [], 1
    for title, columns in group:
        if _line(title):
            rules.append(rf"\cmidrule(lr){{{first}-{first + columns - 1}}}")
        first += columns
    titles = " & ".join(_across(columns, "c", title) for title, columns in group)
    return [titles + r" \\", " ".join(rules)]
