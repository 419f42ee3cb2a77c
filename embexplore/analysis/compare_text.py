"""A comparison as a table: four lists with their marks, and the sentences beneath them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from embexplore._support.text import counted, quote
from embexplore.analysis.explanation import change_between, explain
from embexplore.analysis.side import Side
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, footnote, number
from embexplore.queries.remarks import remark_blocks
from embexplore.vectors.metrics import RIVALS, Metric

if TYPE_CHECKING:
    from embexplore.analysis.compare import Comparison


def comparison_blocks(comparison: Comparison) -> list[Block]:
    space, sides = comparison.original.space, list(comparison.sides.values())
    source = f"words ({space.name})" if comparison.pairing.is_reduction else "shared words"
    layouts = [
        [_table(comparison, sides, scores=True)],
        [_table(comparison, sides, scores=False)],
        [_table(comparison, [side], scores=True) for side in sides],
    ]
    if comparison.pairing.is_reduction:
        key = f"* only this metric picks it;  →N lost, now at rank N;  + new after {change_between(comparison.pairing)}"
    else:
        key = "* only this metric picks it;  →N its rank in the second;  + not in the first"
    return [
        Paragraph(
            [
                Span(f"The {comparison.k:,} nearest to {quote(comparison.query)}", "strong"),
                f" among {len(space):,} {source}",
            ]
        ),
        Alternatives(layouts),
        footnote(key),
        *remark_blocks(comparison.remarks),
        Paragraph(_tally(comparison)),
        *map(Paragraph, explain(comparison)),
        footnote("One query is an anecdote: 'embexplore study' measures thousands."),
    ]


def _table(comparison: Comparison, sides: list[Side], *, scores: bool) -> Table:
    lists = [(side, metric) for side in sides for metric in RIVALS]
    rows: list[list[Line]] = [[Span(str(rank), "faint")] for rank in range(1, comparison.k + 1)]
    for side, metric in lists:
        cells = _cells(comparison, side, metric) + [["", ""]] * (comparison.k - len(side.by(metric)))
        for row, pair in zip(rows, cells, strict=True):
            row += pair if scores else pair[:1]
    if not scores:
        rows.append(["", *(_score_range(side, metric) for side, metric in lists)])

    columns = 2 if scores else 1
    titles: list[tuple[Line, int]] = [
        (Span(f"by {metric.title}", metric.name), columns) for _, metric in lists
    ]
    headings: list[tuple[Line, int]] = [(Span(side.heading, "strong"), 2 * columns) for side in sides]
    align = "r" + "lr"[:columns] * len(lists)
    return Table([], rows, align, [[("", 1), *headings], [("", 1), *titles]])


def _cells(comparison: Comparison, side: Side, metric: Metric) -> list[list[Line]]:
    only, lost, gained = set(side.only(metric)), set(comparison.lost(metric)), set(comparison.gained(metric))
    cells: list[list[Line]] = []
    for row, (word, score) in zip(side.by(metric).ids, side.by(metric), strict=True):
        label: list[str | Span] = [Span(f"{word}*", metric.name) if row in only else word]
        if side is comparison.reduced:
            label.insert(0, Span("+ " if row in gained else "  ", "strong"))
        elif row in lost:
            label.append(Span(f" →{comparison.reduced.standings[row].rank(metric) or 'none'}", "faint"))
        cells.append([label, Span(number(score, 2), "faint")])
    return cells


def _score_range(side: Side, metric: Metric) -> Span:
    scores = side.by(metric).scores
    return Span("({} to {})".format(*(number(scores[place], 2) for place in (0, -1))), "faint")


def _tally(comparison: Comparison) -> Line:
    cosine, euclidean = map(comparison.kept_count, RIVALS)
    first, second = comparison.pairing.times
    listed = len(comparison.original.cosine)  # Fewer than k, if some words have no angle.
    of_its_own = "" if listed == comparison.k else f" of its {comparison.k:,}"
    return [
        Span("Cosine", "cosine"),
        f" keeps {cosine:,} of its {counted(listed, 'neighbour')}, and ",
        Span("Euclidean", "euclidean"),
        f" distance keeps {euclidean:,}{of_its_own}. The two agree on"
        f" {counted(comparison.original.shared, 'word')} {first}, and on {comparison.reduced.shared:,} {second}.",
    ]
