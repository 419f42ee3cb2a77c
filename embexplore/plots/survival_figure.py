"""A study's figures: what survives at each width, and the R_NX curves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.plots.arguments import check_study
from embexplore.plots.page import AXIS_BELOW, MARGIN, Page, Panel, chart_frame, new_page, width_for
from embexplore.plots.style import (
    BODY,
    COLOURS,
    GREEN,
    HEADING,
    INK,
    METRIC_TITLES,
    MUTED,
    SHAPES,
    SMALL,
    Style,
)
from embexplore.reduction import SVD
from embexplore.survival.plan import CENTRING, SHORTENING
from embexplore.survival.tables import kept_text, method_title, queries_text
from embexplore.survival.verdict import fitted_paragraphs

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow
    from embexplore.survival.statistics import Contest

_CURVES: dict[str, Style] = {
    metric: {
        "color": COLOURS[metric],
        "marker": SHAPES[metric],
        "markersize": size,
        "linewidth": 1.5,
        "zorder": layer,
    }
    for metric, size, layer in (("cosine", 5.5, 4), ("euclidean", 4.5, 3))
}
_WINNERS: dict[str, Style] = {
    "angles": _CURVES["cosine"] | {"linestyle": "", "markersize": 7},
    "distances": _CURVES["euclidean"] | {"linestyle": "", "markersize": 5.5},
    "neither": {"color": MUTED, "marker": "o", "markersize": 5, "mfc": "white", "linestyle": "", "zorder": 4},
}
_LENGTHS_ALONE: Style = {"color": COLOURS["euclidean"], "linewidth": 1.2, "dashes": (1, 1.6)}
_RESTORED: Style = {"color": GREEN, "linewidth": 1.4, "dashes": (3, 1.5)}
_WINNER_TEXTS = {
    "angles": "angles win",
    "distances": "distances win",
    "neither": "neither wins",
    None: "no say",
}
_ALONE_MARK: Style = {
    "linestyle": "",
    "marker": "o",
    "markersize": 5.5,
    "color": INK,
    "mfc": "white",
}
_MOST_RNX_WIDTHS = 4
_BAR_SHIFT = 0.17


def study_figure(study: Study) -> Figure:
    """Curves over the widths, with a column for each method. A study of one width gets bars."""
    check_study(study)
    if len({row.dims for row in study.results if row.control != CENTRING}) == 1:
        return _bars(study)
    methods = _methods(study)
    restored = [row for row in study.results if row.control == SHORTENING]
    with new_page(_page_width(len(methods))) as page:
        page.header("Do angles survive better than distances?", _subtitle(study))
        entries = [*_metric_entries(), (Line2D([], [], **_LENGTHS_ALONE), "Euclidean, from lengths alone")]
        entries.append((Line2D([], [], **_WINNERS["neither"]), _WINNER_TEXTS["neither"]))
        if restored:
            entries.append((Line2D([], [], **_RESTORED), "svd with lengths restored"))
        page.legend(entries)
        kept = page.panels(len(methods), 165, headings=[method_title(study, rows[0]) for rows in methods])
        page.top -= 8
        leads = page.panels(len(methods), 100)
        page.top -= 8
        pairs = page.panels(len(methods), 135)

        for rows, *column in zip(methods, kept, leads, pairs, strict=True):
            widths = [row.dims for row in rows]
            _curves(column[0].axes, widths, [row.neighbors_kept for row in rows])
            _lead(column[1].axes, rows, restored if rows[0].method == SVD.name else [])
            _curves(column[2].axes, widths, [row.pair_correlation for row in rows])
            column[2].axes.plot(widths, [row.lengths_alone for row in rows], **_LENGTHS_ALONE)
            for panel in column:
                _log_axis(page, panel, [row.dims for row in study.results])
            page.name_axes(column[2], "dimensions", "")
        _share_scale(page, kept, "neighbours kept", PercentFormatter(1, decimals=0), whole=True)
        _share_scale(
            page,
            leads,
            "cosine's lead, points",
            lambda gap, _: f"{100 * gap:+g}".replace("-", "−") if gap else "0",
        )
        _share_scale(page, pairs, "pair correlation", "{x:g}", whole=True)
        page.paragraph(
            f"{_definitions(study)} Cosine's lead is its share less Euclidean distance's, marked by the winner. "
            "Bands are 95% intervals, often thinner than the lines."
        )
        _caveats(page, study)
    return page.figure


def rnx_figure(study: Study) -> Figure:
    """Neighbours kept above chance, for each length of list. The study needs the measure "rnx"."""
    check_study(study)
    if "rnx" not in study.measures:
        raise OptionError("This study has no R_NX curves: run it with measures=['rnx'].")
    methods, sizes = _methods(study), study.rnx_sizes
    widths = _telling_widths(methods)
    with new_page(_page_width(len(methods))) as page:
        page.header("What survives of short and of long lists", _subtitle(study))
        page.legend(_metric_entries())
        panels = page.panels(len(methods), 220, headings=[method_title(study, rows[0]) for rows in methods])
        for panel, rows in zip(panels, methods, strict=True):
            _log_axis(page, panel, sizes, room_after=0.17)
            page.name_axes(panel, "length of the list", "")
            ceiling = np.inf
            for row in (row for row in reversed(rows) if row.dims in widths):
                for metric, values in row.extras["rnx"].items():
                    panel.axes.plot(sizes, values, **_CURVES[metric], label=metric, clip_on=False)
                end = float(np.mean([values[-1] for values in row.extras["rnx"].values()]))
                ceiling = min(end, ceiling - 0.055)
                page.text(sizes[-1] * 1.25, ceiling, f"{row.dims:,}", SMALL, on=panel.axes)
        _share_scale(page, panels, "R_NX", PercentFormatter(1, decimals=0), whole=True)
        page.paragraph(
            "R_NX is the share of a word's nearest neighbours that are kept, rescaled so that chance is 0% and all of "
            "them 100%. The number beside each pair of curves is its dimensions"
            + (
                f"; at most {_MOST_RNX_WIDTHS} widths are drawn."
                if max(map(len, methods)) > _MOST_RNX_WIDTHS
                else "."
            )
        )
        _caveats(page, study)
    return page.figure


def _caveats(page: Page, study: Study) -> None:
    for paragraph in fitted_paragraphs(study):
        page.paragraph(paragraph)


def _telling_widths(methods: list[list[StudyRow]]) -> set[int]:
    """More curves would hide each other. The first to go are those that keep next to nothing, and the widest."""
    widths = sorted({row.dims for rows in methods for row in rows})
    destroyed = {row.dims for row in methods[0] if row.neighbors_kept.destroyed}
    for dull in [*sorted(destroyed), *{widths[-1]} - destroyed]:
        if len(widths) > _MOST_RNX_WIDTHS:
            widths.remove(dull)
    return {widths[round(place)] for place in np.linspace(0, len(widths) - 1, _MOST_RNX_WIDTHS)}


def _methods(study: Study) -> list[list[StudyRow]]:
    return [rows for rows in study.by_method.values() if rows[0].control != SHORTENING]


def _page_width(columns: int) -> float:
    return width_for(columns, {1: 480.0, 2: 300.0}.get(columns, 215.0))


def _subtitle(study: Study) -> str:
    return f"Measured on {queries_text(study)}."


def _definitions(study: Study) -> str:
    return (
        f"{kept_text(study)} Pair correlation is Spearman's, of a metric before against after, over random pairs "
        "of words."
    )


def _metric_entries() -> list[tuple[Artist, str]]:
    return [(Line2D([], [], **style), _name(metric)) for metric, style in _CURVES.items()]


def _name(metric: str) -> str:
    return f"{METRIC_TITLES[metric]} ({'angles' if metric == 'cosine' else 'distances'})"


def _estimates(contests: Sequence[Contest], metric: str) -> Any:
    """(2, contests): one metric's values, and the margins of their intervals."""
    return np.array([(getattr(one, metric), getattr(one, f"{metric}_margin")) for one in contests]).T


def _curves(axes: Axes, widths: Sequence[int], contests: Sequence[Contest]) -> None:
    for metric, style in _CURVES.items():
        values, margins = _estimates(contests, metric)
        axes.fill_between(
            widths, values - margins, values + margins, color=style["color"], alpha=0.2, linewidth=0
        )
        axes.plot(widths, values, **style, label=metric, clip_on=False)


def _lead(axes: Axes, rows: Sequence[StudyRow], restored: Sequence[StudyRow]) -> None:
    axes.axhline(0, color=INK, linewidth=0.7)
    for series, style in ((restored, _RESTORED), (rows, {"color": MUTED, "linewidth": 1.1})):
        widths, contests = [row.dims for row in series], [row.neighbors_kept for row in series]
        lows, highs = [one.low for one in contests], [one.high for one in contests]
        axes.fill_between(widths, lows, highs, color=style["color"], alpha=0.2, linewidth=0)
        axes.plot(widths, [one.difference for one in contests], **style)
    for winner, style in _WINNERS.items():
        won = [row for row in rows if row.neighbors_kept.winner == winner]
        axes.plot(
            [row.dims for row in won], [row.neighbors_kept.difference for row in won], **style, label=winner
        )


def _log_axis(page: Page, panel: Panel, values: Sequence[int], *, room_after: float = 0.04) -> None:
    """Ticks at the values that were tried, as far as their labels fit. The largest comes first."""
    low, high = np.log([min(values), max(values)])
    span = max(high - low, 0.1)
    panel.axes.set_xscale("log")
    panel.axes.set_xlim(np.exp(low - 0.04 * span), np.exp(high + room_after * span))
    points_per_log = panel.width / (span * (1.04 + room_after))
    needed = page.lettering.width(str(max(values)), SMALL) + 3
    ticks = [max(values)]
    for value in sorted(values):
        if np.abs(np.log(np.divide(ticks, value))).min() * points_per_log >= needed:
            ticks.append(value)
    panel.axes.set_xticks(sorted(ticks), map(str, sorted(ticks)))
    panel.axes.xaxis.set_minor_locator(NullLocator())
    chart_frame(panel.axes)


def _share_scale(
    page: Page, panels: Sequence[Panel], name: str, formatter: Any, *, whole: bool = False
) -> None:
    """One scale for a row of panels. A `whole` one runs from 0, or lower if need be, to 1."""
    drawn = [float(y) for panel in panels for line in panel.axes.lines for y in np.ravel(line.get_ydata())]
    limits = [limit for panel in panels for limit in panel.axes.get_ylim()]
    low, high = (min(0.0, *drawn), 1.0) if whole else (min(-0.01, *limits), max(0.01, *limits))
    for panel in panels:
        panel.axes.set_ylim(low - 0.03 * (high - low), high + 0.03 * (high - low))
        panel.axes.yaxis.set_major_locator(MaxNLocator(6 if whole else 5, steps=[1, 2, 5, 10]))
        panel.axes.yaxis.set_major_formatter(formatter)
    panels[0].axes.set_ylabel(name)
    panels[0].axes.yaxis.set_label_coords(-38 / panels[0].width, 0.5)


def _bars(study: Study) -> Figure:
    rows, names, panel_width, pitch = study.results, 180.0, 290.0, 48.0
    with new_page(2 * MARGIN + names + 2 * panel_width + 30) as page:
        page.header("Do angles survive better than distances?", _subtitle(study))
        entries: list[tuple[Artist, str]] = [(Patch(**_bar(metric)), _name(metric)) for metric in _CURVES]
        page.legend([*entries, (Line2D([], [], **_ALONE_MARK), "Euclidean, from lengths alone")])
        lefts = [MARGIN + names, MARGIN + names + panel_width + 30]
        for left, heading in zip(lefts, ("Neighbours kept", "Pair correlation"), strict=True):
            page.text(left, page.top + HEADING, heading, HEADING, bold=True)
        page.top += 2 * HEADING
        kept, pairs = (page.panel(left, panel_width, pitch * len(rows)) for left in lefts)
        for place, row in enumerate(rows):
            y = page.top + (place + 0.5) * pitch
            page.text(MARGIN, y - 6.5, page.lettering.fitted(method_title(study, row), BODY, names - 8))
            note = ", a control" if row.control == CENTRING else ""  # The other control's title says so.
            page.text(MARGIN, y + 6.5, counted(row.dims, "dimension") + note, SMALL, color=MUTED)
        alone = [row.lengths_alone for row in rows]
        _bar_panel(page, kept, [row.neighbors_kept for row in rows], "{:.1%}")
        _bar_panel(page, pairs, [row.pair_correlation for row in rows], "{:z.3f}", lowest=min(0, *alone))
        kept.axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        pairs.axes.xaxis.set_major_formatter("{x:g}")
        pairs.axes.plot(alone, np.arange(len(rows)) + _BAR_SHIFT, **_ALONE_MARK, clip_on=False)
        page.top += pitch * len(rows) + AXIS_BELOW - 10
        page.paragraph(
            f"{_definitions(study)} Whiskers are 95% intervals. The winner comes from the interval of the paired "
            "difference, so there may be one where they overlap."
        )
        _caveats(page, study)
    return page.figure


def _bar(metric: str) -> Style:
    return {"facecolor": COLOURS[metric], "edgecolor": "none"}


def _bar_panel(
    page: Page, panel: Panel, contests: Sequence[Contest], pattern: str, *, lowest: float = 0
) -> None:
    """The bars, and to the right of their scale the values and the winners."""
    axes, places = panel.axes, np.arange(len(contests))
    lowest = min(lowest, *(min(one.cosine, one.euclidean) for one in contests))
    value_x, winner_x, end = (1 + share * (1 - lowest) for share in (0.27, 0.33, 0.62))
    for metric, shift in (("cosine", -_BAR_SHIFT), ("euclidean", _BAR_SHIFT)):
        values, margins = _estimates(contests, metric)
        whiskers = {"linewidth": 1, "ecolor": INK}
        axes.barh(places + shift, values, 0.27, xerr=margins, error_kw=whiskers, label=metric, **_bar(metric))
        for y, value in zip(places + shift, values, strict=True):
            page.text(value_x, y, pattern.format(value), SMALL, on=axes, color=COLOURS[metric], ha="right")
    for y, contest in zip(places, contests, strict=True):
        winner = contest.winner or "neither"
        style = {"color": _WINNERS[winner]["color"], "bold": winner != "neither"}
        for shift, word in zip((-0.125, 0.125), _WINNER_TEXTS[contest.winner].split(), strict=True):
            page.text(winner_x, y + shift, word, SMALL, on=axes, **style)
    chart_frame(axes)
    axes.set(xlim=(lowest, end), ylim=(len(contests) - 0.5, -0.5), yticks=[], xticks=np.linspace(0, 1, 5))
    axes.spines["bottom"].set_bounds(lowest, 1)
