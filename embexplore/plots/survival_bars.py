"""A study's main figure where each method has one width: a pair of bars for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from embexplore._support.text import counted
from embexplore.plots.charts import definitions, estimates, grid, metric_name, plain
from embexplore.plots.page import Page, Panel
from embexplore.plots.style import COLOURS, INK, MUTED, SMALL, Style
from embexplore.survival.tables import method_title

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow
    from embexplore.survival.statistics import Contest

# Down each row, which is 1 high: its name, then a bar for each metric.
_NAME_AT, _BARS_AT, _BAR_HEIGHT = 0.2, {"cosine": 0.48, "euclidean": 0.72}, 0.2
_ROW_POINTS = 50.0
_WINNERS = {"angles": "cosine", "distances": "euclidean"}
_ALONE_MARK: Style = {"linestyle": "", "marker": "o", "markersize": 5.5, "color": INK, "mfc": "white"}
_BEST_MARK: Style = {"linestyle": "", "marker": "*", "markersize": 9, "color": INK, "markeredgewidth": 0}


def draw_bars(page: Page, study: Study, rows: Sequence[StudyRow]) -> None:
    bests = [
        (place, best.metric)
        for place, row in enumerate(rows)
        for best in study.best
        if best.is_clear and (best.method, best.dims) == (row.method, row.dims) and best.metric in _BARS_AT
    ]
    entries: list[tuple[Artist, str]] = [(Patch(color=COLOURS[one]), metric_name(one)) for one in _BARS_AT]
    if bests:
        entries.append((Line2D([], [], **_BEST_MARK), "best at its width"))
    page.legend([*entries, (Line2D([], [], **_ALONE_MARK), "from lengths alone")])
    kept, pairs = grid(
        page,
        plain(["Neighbours shared" if study.against else "Neighbours kept", "Pair correlation"]),
        _ROW_POINTS * len(rows),
        left=0,
    )
    names = [_name(study, row) for row in rows]

    _bar_panel(page, kept, names, [row.neighbors_kept for row in rows], "{:.1%}", lowest=0)
    kept.axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    best_places = [place + _BARS_AT[metric] for place, metric in bests]
    kept.axes.plot([1.04] * len(bests), best_places, **_BEST_MARK, label="best")

    alone, contests = [row.lengths_alone for row in rows], [row.pair_correlation for row in rows]
    lowest = min(0, *alone, *(min(one.cosine, one.euclidean) for one in contests))
    _bar_panel(page, pairs, names, contests, "{:z.3f}", lowest=lowest)
    pairs.axes.xaxis.set_major_formatter("{x:g}")
    pairs.axes.plot(alone, np.arange(len(rows)) + _BARS_AT["euclidean"], **_ALONE_MARK, clip_on=False)

    page.top -= 12  # These scales have no titles.
    caption = f"{definitions(study)} A ring is what distance gets from word lengths alone. Whiskers are 95% intervals."
    if any(one.winner in _WINNERS for row in rows for one in (row.neighbors_kept, row.pair_correlation)):
        caption += (
            " The metric that wins has its number in bold. That comes from the interval of the paired difference, "
            "so there may be a winner where the whiskers overlap."
        )
    page.paragraph(caption)


def _name(study: Study, row: StudyRow) -> str:
    return f"{method_title(study, row)}, {counted(row.dims, 'dimension')}"


def _bar_panel(
    page: Page,
    panel: Panel,
    names: Sequence[str],
    contests: Sequence[Contest],
    pattern: str,
    *,
    lowest: float,
) -> None:
    """The bars under their names, and the values to the right of their scale."""
    axes, places = panel.axes, np.arange(len(contests))
    end = 1 + 0.28 * (1 - lowest)
    for place, name in enumerate(names):
        page.text(lowest, place + _NAME_AT, page.lettering.fitted(name, SMALL, panel.width), SMALL, on=axes)
    for metric, offset in _BARS_AT.items():
        values, margins = estimates(contests, metric)
        colour, whiskers = COLOURS[metric], {"linewidth": 1, "ecolor": INK}
        axes.barh(
            places + offset,
            np.ones(len(places)) - lowest,
            _BAR_HEIGHT,
            lowest,
            color=MUTED,
            alpha=0.08,
            linewidth=0,
        )
        axes.barh(
            places + offset, values, _BAR_HEIGHT, xerr=margins, error_kw=whiskers, color=colour, label=metric
        )
        for y, value, contest in zip(places + offset, values, contests, strict=True):
            wins = _WINNERS.get(contest.winner or "") == metric
            page.text(end, y, pattern.format(value), SMALL, on=axes, bold=wins, color=colour, ha="right")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set(xlim=(lowest, end), ylim=(len(contests), 0), yticks=[], xticks=np.linspace(0, 1, 5))
    axes.spines["bottom"].set_bounds(lowest, 1)
