"""A comparison in words: four lists with their marks, and why they differ for this one query."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from embexplore._support.text import counted, quote
from embexplore.analysis.side import Side
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, footnote, number
from embexplore.vectors.metrics import COSINE, RIVALS, Metric

if TYPE_CHECKING:
    from embexplore.analysis.compare import Comparison

_EVEN = 0.005


def comparison_blocks(comparison: Comparison) -> list[Block]:
    space, sides = comparison.original.space, list(comparison.sides.values())
    source = f"words ({space.name})" if comparison.pairing.is_reduction else "shared words"
    built = " (built from subwords)" if comparison.asked.from_subwords else ""
    layouts = [
        [_table(comparison, sides, scores=True)],
        [_table(comparison, sides, scores=False)],
        [_table(comparison, [side], scores=True) for side in sides],
    ]
    if comparison.pairing.is_reduction:
        key = "* only this metric picks it;  →N lost, now at rank N;  + new after reduction"
    else:
        key = "* only this metric picks it;  →N its rank in the second;  + not in the first"
    return [
        Paragraph(
            [
                Span(f"The {comparison.k:,} nearest to {quote(comparison.query)}{built}", "strong"),
                f" among {len(space):,} {source}",
            ]
        ),
        Alternatives(layouts),
        footnote(key),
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
    return [
        Span("Cosine", "cosine"),
        f" keeps {cosine:,} of its {len(comparison.original.cosine):,} neighbours, and ",
        Span("Euclidean", "euclidean"),
        f" distance keeps {euclidean:,}. The two agree on {counted(comparison.original.shared, 'word')} {first},"
        f" and on {comparison.reduced.shared:,} {second}.",
    ]


def explain(comparison: Comparison) -> list[str]:
    """Why the metrics differ, and then why the spaces do, from these words' own lengths and angles."""
    return [text for text in (_why_metrics_differ(comparison), _why_spaces_differ(comparison)) if text]


def _why_metrics_differ(comparison: Comparison) -> str:
    times = [time.capitalize() for time in comparison.pairing.times]
    sentences = []
    if comparison.original.space.rows.has_equal_lengths and comparison.asked.is_word:
        sentences.append(f"{times[0]}, all vectors have the same length, so the two metrics rank alike.")
    for time, side in zip(times, comparison.sides.values(), strict=True):
        if side.only(COSINE) and not side.space.rows.has_equal_lengths:
            return " ".join([*sentences, _length_against_angle(comparison, side, time)])
    return " ".join(sentences)


def _length_against_angle(comparison: Comparison, side: Side, time: str) -> str:
    picks = [[side.standings[row] for row in side.only(metric)] for metric in RIVALS]
    lengths = [_mean(one.length for one in group) for group in picks]
    angles = [_mean(one.angle for one in group) for group in picks]
    if angles[0] is None or angles[1] is None or lengths[0] is None or lengths[1] is None:
        return f"{time}, Euclidean distance picks zero vectors, which have no angle."
    if angles[0] == angles[1] and comparison.asked.is_word:
        return f"{time}, these words lie at the same angle, so cosine takes them in row order."
    angle_text = "{}° against {}°".format(*_distinct([angles[0], angles[1]], 0))
    length_text = "{} against {}".format(*_distinct([lengths[0], lengths[1]], 1))
    if comparison.asked.is_expression:
        return (
            "Cosine adds up the words' directions and Euclidean distance their whole vectors, so they search from "
            f"different points. {time}, the words that only cosine picks are at {angle_text} for those that only "
            f"distance picks, with lengths of {length_text}."
        )
    own, others = ([one.length for one in group] for group in picks)
    if min(own) > min(others) and lengths[0] > lengths[1]:
        cause = f"is longer ({length_text})"
    elif max(own) < max(others) and lengths[0] < lengths[1]:
        cause = f"is shorter ({length_text})"
    else:
        cause = f"strays further in length ({_range(own)} against {_range(others)})"
    return (
        f"Cosine sees only the angle between two vectors; distance also sees their lengths. {time}, a vector that "
        f"only cosine picks points closer to {quote(comparison.query)} than one that only distance picks "
        f"({angle_text}{' on average' if len(own) > 1 else ''}), but it {cause}, which puts it further away."
    )


def _range(lengths: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(_distinct([min(lengths), max(lengths)], 1)))


def _why_spaces_differ(comparison: Comparison) -> str:
    reduction = comparison.reduced.space.reduction
    if reduction is None or reduction.before is not comparison.original.space.rows:
        return ""
    before, after = comparison.original.standings, comparison.reduced.standings
    shares = [after[row].length / one.length for row, one in before.items() if one.length]
    sentences = []
    if reduction.method.moves_origin:
        but = "" if reduction.rescale else " but not distances"
        sentences.append(
            f"{reduction.method.name.upper()} moved the origin to the mean, which changes angles{but}."
        )
    if reduction.rescale == "unit":
        sentences.append("Every word was then set to length 1, where the two metrics rank alike.")
    elif max(shares) - min(shares) > _EVEN:
        sentences.append(
            f"The reduction left these words {min(shares):.0%} to {max(shares):.0%} of their lengths: "
            "cosine divides that out, and distance does not."
        )
    if comparison.lost(COSINE) and (gained := comparison.gained(COSINE)):
        moves = [
            _mean(side[row].angle for row in ids)
            for ids in (gained, comparison.lost(COSINE))
            for side in (before, after)
        ]
        if len(known := [angle for angle in moves if angle is not None]) == len(moves):
            (new_after, lost_after), (new_before, lost_before) = (
                _distinct(known[when::2], 0) for when in (1, 0)
            )
            sentences.append(
                f"Cosine's new words went from {new_before}° to {new_after}° on average, passing the lost ones "
                f"({lost_before}° to {lost_after}°)."
            )
    return " ".join(sentences)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _distinct(values: Sequence[float], fewest_decimals: int) -> list[str]:
    """Two numbers, with as many decimals as it takes to tell them apart."""
    options = [[f"{value:.{decimals}f}" for value in values] for decimals in range(fewest_decimals, 9)]
    return next((shown for shown in options if shown[0] != shown[1] and all(map(float, shown))), options[0])
