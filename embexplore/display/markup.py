"""Blocks as HTML, for notebooks, the report and the explorer.

`elements` decides the structure, and keeps words apart from it. The explorer builds those elements in the browser
and styles their classes itself. `render` writes them out with inline styles, because notebooks strip style sheets.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from embexplore._support.text import visible
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, spans_of

# By class. The colours are mid-tones that read on light and dark, and a page may set their two variables.
_STYLES = {
    "cosine": "color:var(--cosine,#2b7bd0)",
    "euclidean": "color:var(--euclidean,#d8453b)",
    "strong": "font-weight:600",
    "faint": "opacity:.7",
    "left": "text-align:left;white-space:pre",
    "right": "text-align:right;white-space:pre",
}
_ALIGNMENTS = {"l": "left", "r": "right"}


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    children: Sequence[Element | str]  # A string is text, and never markup.


def elements(blocks: Iterable[Block]) -> list[Element]:
    found = []
    for block in blocks:
        if isinstance(block, Paragraph):
            found.append(_paragraph(block.line))
        elif isinstance(block, Alternatives):
            found += [_table(table) for table in block.options[0]]
        else:
            found.append(_table(block))
    return found


def render(blocks: Iterable[Block]) -> str:
    parts = [_html(element) for element in elements(blocks)]
    # Without these classes, Jupyter would read a word like $x$ as mathematics.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _html(node: Element | str) -> str:
    if isinstance(node, str):
        return escape(node)
    attributes = dict(node.attributes)
    classes = attributes.pop("class", "").split()
    if styles := [_STYLES[name] for name in classes if name in _STYLES]:
        attributes["style"] = ";".join(styles)
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{node.tag}{written}>{''.join(map(_html, node.children))}</{node.tag}>"


def _paragraph(line: Line) -> Element:
    if isinstance(line, Span) and line.style == "strong":
        # An <h2> would be out of all proportion in a notebook.
        return Element("p", {"role": "heading", "aria-level": "2"}, _spans(line))
    return Element("p", {}, _spans(line))


def _spans(line: Line) -> list[Element | str]:
    return [
        Element("span", {"class": style}, [visible(text)]) if style else visible(text)
        for text, style in spans_of(line)
    ]


def _table(table: Table) -> Element:
    head = [
        Element("tr", {}, [_wide_heading(title, columns, "group") for title, columns in group])
        for group in table.groups
    ]
    if table.headers:
        head.append(_row("th", table.headers, table.align))
    body = [_row("td", cells, table.align) for cells in table.rows]
    return Element("table", {}, [Element("thead", {}, head), Element("tbody", {}, body)])


def _row(tag: str, lines: Sequence[Line], align: str) -> Element:
    if len(lines) < len(align):
        return Element("tr", {}, [_wide_heading(lines[0], len(align), "subheading")])
    cells = [
        Element(tag, {"class": _ALIGNMENTS[side]}, _spans(line))
        for line, side in zip(lines, align, strict=True)
    ]
    return Element("tr", {}, cells)


def _wide_heading(title: Line, columns: int, kind: str) -> Element:
    return Element("th", {"class": f"left {kind}", "colspan": str(columns)}, _spans(title))
