"""A semantic axis: one row for each word, with a line from where it lay before to where it lies after."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embexplore._support.arrays import Ids
from embexplore._support.text import quote
from embexplore.analysis.axis import Axis, end_of, reversed_axis
from embexplore.analysis.compare import Comparison
from embexplore.plots.lettering import shortened
from embexplore.plots.page import AXIS_BELOW, MARGIN, Page, Panel, chart_frame, new_page
from embexplore.plots.style import BODY, COLOURS, HEADING, INK, METRIC_TITLES, MUTED, SHAPES, Style
from embexplore.vectors.metrics import COSINE, RIVALS, Metric

MOST_ROWS = 60

_ROW, _PANEL, _BETWEEN, _MOST_FOR_WORDS = 14.0, 290.0, 26.0, 150.0


def axis_figure(comparison: Comparison) -> Figure:
    axis, asked, pairing = comparison.axis, comparison.asked, comparison.pairing
    assert axis is not None
    places = _shown(axis)
    ends = [quote(shortened(end_of(query), 18)) for query in (asked, reversed_axis(asked))]
    with new_page(2 * (MARGIN + _PANEL) + _BETWEEN + _MOST_FOR_WORDS) as page:
        page.header(f"Along {quote(comparison.query)}", f"Among {comparison.searched}.", comparison.remarks)
        page.legend(
            [
                (Line2D([], [], **_marker("o", INK, is_filled=is_second)), heading)
                for heading, is_second in zip(pairing.headings, (False, True), strict=True)
            ]
        )
        words = [page.lettering.fitted(shortened(axis.words[at]), BODY, _MOST_FOR_WORDS - 8) for at in places]
        left = MARGIN + 8 + max((page.lettering.width(word, BODY) for word in words), default=0)
        width = (page.width - MARGIN - left - _BETWEEN) / 2
        page.top += 2 * HEADING
        for row, word in enumerate(words):
            page.text(left - 8, page.top + (row + 0.5) * _ROW, word, ha="right")
        titles = [
            f"← {ends[1]}     cosine     {ends[0]} →",
            f"distance from {quote(shortened(comparison.query))}",
        ]
        height = max(1, len(places)) * _ROW
        for column, (metric, title) in enumerate(zip(RIVALS, titles, strict=True)):
            panel = page.panel(left + column * (width + _BETWEEN), width, height)
            _draw(page, panel, axis, places, metric)
            page.name_axes(panel, title, "")
        page.top += height + AXIS_BELOW
        order = f"Words are in order of their cosine {pairing.times[0]}."
        if len(places) < len(axis.ids):
            order += f" Only the {MOST_ROWS // 2} at each end are drawn."
        page.paragraph(f"{order} {comparison.explanation}")
    return page.figure


def _shown(axis: Axis) -> Ids:
    """The places of the words to draw, from the top down."""
    order = np.argsort(-axis.before.cosines, kind="stable")
    if len(order) <= MOST_ROWS:
        return order
    return np.concatenate([order[: MOST_ROWS // 2], order[-MOST_ROWS // 2 :]])


def _marker(shape: str, colour: str, *, is_filled: bool) -> Style:
    face = colour if is_filled else "white"
    return {"linestyle": "", "marker": shape, "markersize": 5.5, "color": colour, "mfc": face}


def _draw(page: Page, panel: Panel, axis: Axis, places: Ids, metric: Metric) -> None:
    axes, colour, rows = panel.axes, COLOURS[metric.name], np.arange(len(places))
    page.text(panel.left, panel.top - HEADING, METRIC_TITLES[metric.name], HEADING, bold=True, color=colour)
    chart_frame(axes)
    axes.set(ylim=(panel.height / _ROW - 0.5, -0.5), yticks=rows)
    axes.tick_params(axis="y", length=0, labelleft=False)
    before, after = axis.before.by(metric)[places], axis.after.by(metric)[places]
    if metric is COSINE:
        axes.axvline(0, color=MUTED, linewidth=0.8)
    if len(places) < len(axis.ids):
        axes.axhline(MOST_ROWS // 2 - 0.5, color=MUTED, linewidth=0.8, linestyle="--")
    axes.hlines(rows, before, after, color=colour, linewidth=1.2, alpha=0.45)
    for values, is_second in ((before, False), (after, True)):
        axes.plot(values, rows, **_marker(SHAPES[metric.name], colour, is_filled=is_second))
