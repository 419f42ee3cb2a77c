"""The compact table that a study prints by default: neighbours kept, and the best method at each width."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from embexplore._support.parallel import spans
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, footnote
from embexplore.survival.best import Best
from embexplore.survival.tables import METRIC_HEADERS, kept_title, percent, points, queries_text

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow

_MARK = "*"  # It stands before a number, so that the digits stay in line.
_METHODS_IN_80_COLUMNS = 5

Column = tuple[str, Sequence[Line], dict[int, list[Line]]]  # A title, headers, and cells by width.


def summary_blocks(study: Study, hint: str) -> list[Block]:
    rows = study.rivals
    methods, widths = {row.method for row in rows}, sorted({row.dims for row in rows})
    is_grid = len(methods) > 1 and len(widths) > 1 and len(rows) > max(len(methods), len(widths)) + 1
    key = f"Per cent of neighbours {'shared' if study.against else 'kept'}, for {queries_text(study)}."
    if any(row.neighbors_kept.winner in ("angles", "distances") for row in rows):
        key += f" {_MARK} marks a clear lead over the other metric."
    return [
        _grid(study, widths) if is_grid else _list(study),
        footnote(f"{key} ± is a 95% interval. {hint}".strip()),
    ]


def _grid(study: Study, widths: list[int]) -> Alternatives:
    """A row for each width. Where the methods do not fit side by side, they take several tables."""
    kept: list[Column] = [
        (name, METRIC_HEADERS, {row.dims: _kept_cells(row) for row in study.rivals if row.method == name})
        for name in dict.fromkeys(row.method for row in study.rivals)
    ]
    best: Column = (
        "Best method, and its lead",
        [Span("cosine", "cosine"), Span("distance", "euclidean")],
        {dims: [_best_cell(one) for one in study.best if one.dims == dims][:2] for dims in widths},
    )
    parts = [kept[span] for span in spans(len(kept), _METHODS_IN_80_COLUMNS)]
    options = [[[*kept, best]], [kept, [best]], [*parts, [best]]]
    return Alternatives([[_by_width(widths, columns) for columns in option] for option in options])


def _by_width(widths: list[int], columns: Sequence[Column]) -> Table:
    rows: list[list[Line]] = [
        [f"{dims}", *(cell for _, _, cells in columns for cell in cells.get(dims, ["", ""]))]
        for dims in widths
    ]
    headers: list[Line] = ["dims", *(header for _, titles, _ in columns for header in titles)]
    groups: list[tuple[Line, int]] = [("", 1), *((title, len(titles)) for title, titles, _ in columns)]
    return Table(headers, rows, "r" * len(headers), [groups])


def _list(study: Study) -> Table:
    """A row for each setting."""
    rows: list[list[Line]] = [
        [study.against or row.method, f"{row.dims}", *_kept_cells(row), points(row.neighbors_kept.gap)]
        for row in study.rivals
    ]
    headers: list[Line] = ["model" if study.against else "method", "dims", *METRIC_HEADERS, "cos − Euc"]
    best = {(one.method, one.dims, one.metric): one for one in study.best if one.lead is not None}
    if not best:
        return Table(headers, rows, "lrrrr")
    for cells, row in zip(rows, study.rivals, strict=True):
        for metric in ("cosine", "euclidean"):
            lead = best[key].lead if (key := (row.method, row.dims, metric)) in best else None
            cells.append("" if lead is None else points(lead))
    groups: list[tuple[Line, int]] = [("", 2), (kept_title(study), 3), ("Lead of the best", 2)]
    return Table([*headers, *METRIC_HEADERS], rows, "lrrrrrr", [groups])


def _kept_cells(row: StudyRow) -> list[Line]:
    kept = row.neighbors_kept
    return [
        Span(_MARK + percent(share), style) if kept.winner == side else percent(share)
        for share, side, style in [
            (kept.cosine, "angles", "cosine"),
            (kept.euclidean, "distances", "euclidean"),
        ]
    ]


def _best_cell(best: Best) -> Line:
    if best.lead is None:
        return ""
    return Span(f"{best.method} {points(best.lead)}", "" if best.is_clear else "faint")
