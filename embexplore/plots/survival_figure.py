"""A study's main figure: every method's curves over the widths, overlaid."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from embexplore._support.arrays import Float64
from embexplore.plots.arguments import check_study
from embexplore.plots.charts import (
    definitions,
    estimates,
    grid,
    log_axis,
    methods_of,
    plain,
    points_tick,
    scale_up_to_one,
    study_page,
)
from embexplore.plots.method_styles import method_styles
from embexplore.plots.page import Page, Panel
from embexplore.plots.style import COLOURS, GRID, INK, MUTED, SMALL, TINTS, Style
from embexplore.plots.survival_bars import draw_bars
from embexplore.survival.tables import method_title

if TYPE_CHECKING:
    from embexplore.survival.best import Best
    from embexplore.survival.results import Study, StudyRow
    from embexplore.survival.statistics import Contest

_METRICS = {"cosine": "cosine", "euclidean": "distance"}  # with what a heading calls each
_LENGTHS_ALONE: Style = {"linewidth": 1.1, "dashes": (1, 1.6)}
_STRIP = 16.0  # The height of the strip that names the best method, in points.


def study_figure(study: Study, *, narrow: bool = False) -> Figure:
    """What each method keeps at each width. Where each has only one width, it gets bars.

    A `narrow` figure has one column, for a phone.
    """
    check_study(study)
    title = "How alike two models are" if study.against else "What survives"
    with study_page(study, title, narrow=narrow) as page:
        # The centring control adds pca at full width, which counts only if that width was asked for.
        asked = {row.dims for row in study.results if row.control is None}
        rows = [row for row in study.rivals if row.dims in asked]
        if len(rows) == len({row.method for row in rows}):
            draw_bars(page, study, rows)
        else:
            _draw_curves(page, study)
    return page.figure


def _draw_curves(page: Page, study: Study) -> None:
    methods = methods_of(study)
    styles, has_rivals = method_styles(methods), len(methods) > 1
    entries: list[tuple[Artist, str]] = [
        (Line2D([], [], **styles[name]), method_title(study, rows[0])) for name, rows in methods.items()
    ]
    page.legend([*entries, (Line2D([], [], color=INK, **_LENGTHS_ALONE), "from lengths alone")])
    kept = grid(page, _headings("Neighbours kept"), 165, above=_STRIP + 6 if has_rivals else 0)
    (lead,) = grid(page, plain(["Which metric keeps more?"]), 125)
    pairs = grid(page, _headings("Pair correlation"), 115)

    for name, rows in methods.items():
        widths, style = [row.dims for row in rows], styles[name] | {"label": name}
        for metric, kept_panel, pair_panel in zip(_METRICS, kept, pairs, strict=True):
            _curve(kept_panel.axes, widths, [row.neighbors_kept for row in rows], metric, style)
            _curve(pair_panel.axes, widths, [row.pair_correlation for row in rows], metric, style)
        pairs[1].axes.plot(
            widths, [row.lengths_alone for row in rows], color=style["color"], **_LENGTHS_ALONE
        )
        _lead(lead.axes, rows, style)

    for panel in (*kept, lead, *pairs):
        log_axis(page, panel, [row.dims for row in study.results])
        page.name_axes(panel, "dimensions", "cosine's lead, points" if panel is lead else "")
    scale_up_to_one(kept, PercentFormatter(1, decimals=0))
    scale_up_to_one(pairs, "{x:g}")
    _lead_scale(page, lead)

    caption = [definitions(study)]
    if has_rivals:
        for metric, panel in zip(_METRICS, kept, strict=True):
            _best_strip(page, panel, [best for best in study.best if best.metric == metric], styles)
        caption.append(
            "The strip names the method that keeps most at each width. It is grey where the best two are about equal."
        )
    caption.append(
        "Cosine's lead is its share less Euclidean distance's, with a hollow mark where neither wins. Dotted lines "
        "are what distance gets from word lengths alone. Bands are 95% intervals, often thinner than the lines."
    )
    page.paragraph(" ".join(caption))


def _headings(measure: str) -> list[tuple[str, str]]:
    return [(f"{measure} by {name}", COLOURS[metric]) for metric, name in _METRICS.items()]


def _band(axes: Axes, widths: Sequence[int], lows: Float64, highs: Float64, style: Style) -> None:
    axes.fill_between(widths, lows, highs, color=style["color"], alpha=0.2, linewidth=0)


def _curve(axes: Axes, widths: Sequence[int], contests: Sequence[Contest], metric: str, style: Style) -> None:
    values, margins = estimates(contests, metric)
    _band(axes, widths, values - margins, values + margins, style)
    axes.plot(widths, values, **style, clip_on=False)


def _lead(axes: Axes, rows: Sequence[StudyRow], style: Style) -> None:
    widths, contests = [row.dims for row in rows], [row.neighbors_kept for row in rows]
    leads, margins = np.transpose([one.gap for one in contests])
    won = np.array([one.winner in ("angles", "distances") for one in contests])
    _band(axes, widths, leads - margins, leads + margins, style)
    axes.plot(widths, leads, **style, markerfacecolor="white")
    filled: Style = style | {"linestyle": "", "label": f"{style['label']} won"}
    axes.plot(np.array(widths)[won], leads[won], **filled)


def _lead_scale(page: Page, panel: Panel) -> None:
    """Each side of zero is tinted in the colour of the metric that leads there, with room to say so."""
    axes = panel.axes
    low, high = min(-0.01, axes.get_ylim()[0]), max(0.01, axes.get_ylim()[1])
    room = 0.15 * (high - low)
    axes.set_ylim(low - room, high + room)
    axes.axhline(0, color=INK, linewidth=0.7, zorder=1.8)
    for metric, end, inward in (("cosine", high + room, -0.6), ("euclidean", low - room, 0.6)):
        axes.axhspan(0, end, color=TINTS[metric], alpha=0.6, linewidth=0, zorder=0)
        page.text(
            0.015, end + inward * room, f"{_METRICS[metric]} keeps more", SMALL, on=axes,
            color=COLOURS[metric], transform=axes.get_yaxis_transform(),
        )  # fmt: skip
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(points_tick)


def _best_strip(page: Page, panel: Panel, bests: Sequence[Best], styles: dict[str, Style]) -> None:
    """Above the panel: a part for each run of widths that have the same best method."""
    start, end = np.log(panel.axes.get_xlim())
    places = panel.left + panel.width * (np.log([best.dims for best in bests]) - start) / (end - start)
    edges = [panel.left, *(places[:-1] + places[1:]) / 2, panel.left + panel.width]
    top = panel.top - _STRIP - 6
    page.text(panel.left - 6.5, top + _STRIP / 2, "best", SMALL, color=MUTED, ha="right")
    first = 0
    for names, run in groupby(bests, _leaders):
        last = first + len(list(run))
        _strip_part(page, Rectangle((edges[first], top), edges[last] - edges[first], _STRIP), names, styles)
        first = last


def _leaders(best: Best) -> list[str]:
    """The best method; or the best two, where neither is clearly ahead; or none, where it has no rival."""
    if best.runner_up is None:
        return []
    return [best.method] if best.is_clear else sorted([best.method, best.runner_up])


def _strip_part(page: Page, box: Rectangle, names: list[str], styles: dict[str, Style]) -> None:
    """Where a clear winner's name does not fit, its marker stands for it."""
    is_clear, text = len(names) == 1, " ≈ ".join(names)
    fill = styles[text]["color"] if is_clear else GRID
    box.set(facecolor=fill, edgecolor="white", transform=page.points, label=text)
    page.figure.add_artist(box)
    x, y = box.get_center()
    if page.lettering.width(text, SMALL, bold=is_clear) + 4 <= box.get_width():
        page.text(x, y, text, SMALL, bold=is_clear, color="white" if is_clear else MUTED, ha="center")
    elif is_clear:
        mark: Style = styles[text] | {"color": "white", "transform": page.points}
        page.figure.add_artist(Line2D([x], [y], **mark))
