"""A comparison as a table: four lists with their marks, and the sentences beneath them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from embexplore._support.text import counted, quote
from embexplore.analysis.axis import end_of
from embexplore.analysis.explanation import change_between
from embexplore.analysis.side import Side
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, footnote, number
from embexplore.queries.remarks import remark_blocks
from embexplore.vectors.metrics import RIVALS, Metric

if TYPE_CHECKING:
    from embexplore.analysis.compare import Comparison


def comparison_blocks(comparison: Comparison) -> list[Block]:
    if comparison.opposite is not None:
        return _axis_blocks(comparison, comparison.opposite)
    title = Span(f"The {comparison.k:,} nearest to {quote(comparison.query)}", "strong")
    return [
        Paragraph([title, f" among {comparison.searched}"]),
        _lists(comparison),
        *_key(comparison),
        *remark_blocks(comparison.remarks),
        Paragraph(_tally(comparison)),
        *map(Paragraph, comparison.paragraphs),
        footnote("One query is an anecdote: 'embexplore study' measures thousands."),
    ]


def _axis_blocks(comparison: Comparison, opposite: Comparison) -> list[Block]:
    blocks: list[Block] = [
        Paragraph([Span(f"Along {quote(comparison.query)}", "strong"), f" among {comparison.searched}"])
    ]
    for end in (comparison, opposite):
        title = Span(f"Towards {quote(end_of(end.asked))}", "strong")
        blocks += [Paragraph([title, f": the {end.k:,} nearest to {quote(end.query)}"]), _lists(end)]
    blocks += _key(comparison)
    if set(comparison.original.cosine.ids) & set(opposite.original.cosine.ids):
        overlap = (
            "The list is short, so its two ends overlap. A word with a negative cosine leans the other way."
        )
        blocks.append(footnote(overlap, joined=True))
    return [*blocks, *remark_blocks(comparison.remarks), *map(Paragraph, comparison.paragraphs)]


def _lists(comparison: Comparison) -> Alternatives:
    sides = list(comparison.sides.values())
    return Alternatives(
        [
            [_table(comparison, sides, scores=True)],
            [_table(comparison, sides, scores=False)],
            [_table(comparison, [side], scores=True) for side in sides],
        ]
    )


def _key(comparison: Comparison) -> list[Block]:
    if comparison.pairing.is_reduction:
        marks = f"→N lost, now at rank N;  + new after {change_between(comparison.pairing)}"
    else:
        marks = "→N its rank in the second;  + not in the first"
    key: list[Block] = [footnote(f"* only this metric picks it;  {marks}")]
    if any(any(side.tied.values()) for end in comparison.ends for side in end.sides.values()):
        key.append(footnote("= tied with words that are left out", joined=True))
    return key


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
    tied = side.by(metric).ids[len(side.by(metric)) - side.tied[metric] :]
    cells: list[list[Line]] = []
    for row, (word, score) in zip(side.by(metric).ids, side.by(metric), strict=True):
        label: list[str | Span] = [Span(f"{word}*", metric.name) if row in only else word]
        if row in tied:
            label.append(Span(" =", "strong"))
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
