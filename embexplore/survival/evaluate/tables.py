"""An evaluation's tables and notes, laid out for 80 columns."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import combinations, groupby
from typing import TYPE_CHECKING, NamedTuple

from embexplore._support.parallel import spans
from embexplore._support.text import counted, listing, quote, some
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, footnote, heading
from embexplore.survival.evaluate.measurement import NEIGHBORS, Measurement
from embexplore.survival.statistics import Interval
from embexplore.vectors.metrics import RIVALS

if TYPE_CHECKING:
    from embexplore.survival.evaluate.scores import Evaluation, Score

MATCHING = "; letter case is ignored, and items with an unknown word are left out"
_MISSING_SHOWN = 3


class _Row(NamedTuple):
    label: str
    dims: int
    cell: Callable[[Measurement], Line]


def evaluation_blocks(evaluation: Evaluation) -> list[Block]:
    spaces = evaluation.spaces

    def score_row(space: int) -> _Row:
        return _Row(spaces[space].label, spaces[space].dims, lambda one: _score(one.scores[space]))

    def difference_row(label: str, later: int, earlier: int) -> _Row:
        return _Row(label, spaces[later].dims, lambda one: _difference(one.differences[later, earlier]))

    # Those of one width stand together, since they are the ones to choose from.
    order = [0, *sorted(range(1, len(spaces)), key=lambda space: spaces[space].dims)]
    blocks: list[Block] = [
        heading("Human benchmarks"),
        *(Paragraph(line, joined=True) for line in evaluation.headings),
        _fitting(evaluation, list(map(score_row, order)), _coverage(evaluation)),
    ]
    changes = [difference_row(spaces[space].label, space, 0) for space in order[1:]]
    between = [
        difference_row(f"{spaces[later].label} − {spaces[earlier].label}", later, earlier)
        for earlier, later in combinations(order[1:], 2)
        if spaces[later].dims == spaces[earlier].dims
    ]
    for title, rows in ((f"Difference from the {spaces[0].label}", changes), ("Between methods", between)):
        if rows:
            blocks += [heading(f"{title}, on the same items"), _fitting(evaluation, rows)]
    blocks += map(Paragraph, caveat_texts(evaluation))
    notes = [*_interval_notes(evaluation), *protocol_notes(evaluation), *_item_notes(_firsts(evaluation))]
    return [*blocks, *(footnote(note, joined=index > 0) for index, note in enumerate(notes))]


def _fitting(evaluation: Evaluation, rows: list[_Row], coverage: Sequence[str] = ()) -> Alternatives:
    """One table if it fits, with a shorter title for neighbours if that helps. Otherwise, several."""
    measurements = evaluation.under(RIVALS[0])
    names = [one.name for one in measurements]
    short_names = ["Neighbours" if one.measure == NEIGHBORS else one.name for one in measurements]

    def table(titles: list[str], columns: slice) -> Table:
        body: list[list[Line]] = []
        for metric in RIVALS:
            title, shown = Span(f"By {metric.title}", "strong"), evaluation.under(metric)[columns]
            if len(evaluation.spaces) == 1:
                body.append([title, f"{rows[0].dims}", *map(rows[0].cell, shown)])
            else:
                body += [[title], *([row.label, f"{row.dims}", *map(row.cell, shown)] for row in rows)]
        if coverage:
            body.append([Span("Items", "strong"), "", *coverage[columns]])
        return Table(["", "dims", *titles[columns]], body, "lr" + "r" * len(titles[columns]))

    options = [[table(titles, slice(None))] for titles in (names, short_names)]
    options += [[table(names, columns) for columns in spans(len(names), size)] for size in (3, 2, 1)]
    return Alternatives(options)


def _firsts(evaluation: Evaluation) -> list[Score]:
    """A score of each benchmark, for what all of its scores have in common."""
    return [benchmark.scores[0][0] for benchmark in evaluation.benchmarks]


def _coverage(evaluation: Evaluation) -> list[str]:
    covered = [f"{one.covered:,} of {one.total:,}" for one in _firsts(evaluation)]
    return covered if evaluation.kept is None else [f"{evaluation.kept.queries:,}", *covered]


def _margin(interval: Interval) -> str:
    """Nothing where the figure is exact, or its error is unknown."""
    return "±" + f"{interval.margin:.3f}".removeprefix("0") if 0 < interval.margin < math.inf else ""


def _score(interval: Interval | None) -> Line:
    return "n/a" if interval is None else f"{interval.mean:z.3f}{_margin(interval)}"


def _difference(interval: Interval | None) -> Line:
    if interval is None:
        return "n/a "
    text = f"{interval.mean:+z.3f}".replace("0.", ".") + _margin(interval)
    return f"{text}*" if abs(interval.mean) > interval.margin else f"{text} "


def caveat_texts(evaluation: Evaluation) -> list[str]:
    """Among several reductions, each caveat says whose it is."""
    fitted = [(space, space.caveat.text) for space in evaluation.spaces if space.caveat is not None]
    if len(evaluation.spaces) <= 2:
        return list(dict.fromkeys(text for _, text in fitted))
    return [f"For {space.label} at {counted(space.dims, 'dimension')}: {text}" for space, text in fitted]


def _interval_notes(evaluation: Evaluation) -> list[str]:
    notes = ["± is a 95% interval. It allows for items that share a word."]
    if len(evaluation.spaces) > 1:
        notes[0] += " * marks a difference whose interval leaves out zero."
    scores = [score for one in evaluation.measurements for score in one.scores]
    if any(score is not None and math.isinf(score.margin) for score in scores):
        notes.append("There is no ± where the items are too few, or too much alike, to give one.")
    if None in scores:
        notes.append("n/a: too few items are covered, or their ratings or measures are all alike.")
    return notes


def protocol_notes(evaluation: Evaluation) -> list[str]:
    """What each column means."""
    notes = []
    if evaluation.kept is not None:
        notes.append(f"Neighbours kept: {evaluation.kept.protocol}.")
    elif len(evaluation.spaces) > 1:
        notes.append("The vocabulary is too small to measure neighbours kept.")
    for protocol, alike in groupby(_firsts(evaluation), lambda one: one.protocol):
        notes.append(f"{listing([one.dataset for one in alike])}: {protocol.removesuffix(MATCHING)}.")
    return [*notes, f"{MATCHING.lstrip('; ').capitalize()}."]


def _item_notes(firsts: list[Score]) -> list[str]:
    notes = []
    for column, alike in groupby(firsts, lambda one: one.rating_column):
        if column is not None:
            notes.append(f"Ratings for {listing([one.dataset for one in alike])}: {quote(column)}.")
    for one in firsts:
        ways = {"by alias": one.by_alias, "from subwords": one.by_subwords}
        if parts := [f"{counted(count, 'item')} {way}" for way, count in ways.items() if count]:
            notes.append(f"{one.dataset} covers {listing(parts)}.")
        if missing := list(map(quote, one.missing_words)):
            notes.append(f"Not found for {one.dataset}: {some(missing, _MISSING_SHOWN)}.")
    return notes
