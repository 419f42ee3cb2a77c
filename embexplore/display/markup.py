"""Blocks as HTML. Styles are inline, because notebooks strip style sheets."""

from collections.abc import Iterable, Sequence
from html import escape

from embexplore._support.text import visible
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Table, spans_of

# Mid-tones that read on light and dark. A page may set the two variables.
_STYLES = {
    "cosine": "color:var(--cosine,#2b7bd0)",
    "euclidean": "color:var(--euclidean,#d8453b)",
    "strong": "font-weight:600",
    "faint": "opacity:.7",
}
_ALIGN = {"l": "left", "r": "right"}


def render(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Paragraph):
            parts.append(f"<p>{_inline(block.line)}</p>")
        else:
            parts += map(_table, block.options[0] if isinstance(block, Alternatives) else [block])
    # Without these classes, Jupyter would read a word like $x$ as mathematics.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _inline(line: Line) -> str:
    return "".join(
        f'<span style="{_STYLES[style]}">{escape(visible(text))}</span>' if style else escape(visible(text))
        for text, style in spans_of(line)
    )


def _cell(tag: str, line: Line, align: str, columns: int = 1) -> str:
    span = f' colspan="{columns}"' if columns > 1 else ""
    return f'<{tag}{span} style="text-align:{_ALIGN[align]};white-space:pre">{_inline(line)}</{tag}>'


def _table(table: Table) -> str:
    def row(tag: str, cells: Sequence[Line]) -> str:
        if len(cells) < len(table.align):
            return f"<tr>{_cell('th', cells[0], 'l', len(table.align))}</tr>"
        return f"<tr>{''.join(_cell(tag, cell, align) for cell, align in zip(cells, table.align, strict=True))}</tr>"

    head = [
        f"<tr>{''.join(_cell('th', title, 'l', count) for title, count in group)}</tr>"
        for group in table.groups
    ]
    head += [row("th", table.headers)] if table.headers else []
    body = [row("td", cells) for cells in table.rows]
    return f"<table><thead>{''.join(head)}</thead><tbody>{''.join(body)}</tbody></table>"
