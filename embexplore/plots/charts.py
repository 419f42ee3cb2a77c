"""What a study's figures share: a page for paper or for a phone, rows of panels, and their scales."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import MaxNLocator, NullLocator

from embexplore._support.arrays import Float64
from embexplore._support.parallel import spans
from embexplore.plots.page import AXIS_BELOW, AXIS_LEFT, MARGIN, Page, Panel, chart_frame, new_page
from embexplore.plots.style import HEADING, INK, METRIC_TITLES, SMALL
from embexplore.survival.tables import kept_text, queries_text
from embexplore.survival.verdict import fitted_paragraphs

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow
    from embexplore.survival.statistics import Contest

# In points. Shrunk to a printed page, or stretched to a phone's screen, the smallest type is still easy to read.
WIDE, NARROW = 620.0, 290.0


@contextmanager
def study_page(study: Study, title: str, *, narrow: bool) -> Iterator[Page]:
    """It opens with what was measured, and ends with the caveat of any method that is fitted to neighbours."""
    with new_page(NARROW if narrow else WIDE) as page:
        page.header(title, f"Measured on {queries_text(study)}.")
        yield page
        for paragraph in fitted_paragraphs(study):
            page.paragraph(paragraph)


def grid(
    page: Page,
    headings: Sequence[tuple[str, str]],
    height: float,
    *,
    columns: int = 2,
    left: float = AXIS_LEFT,
    above: float = 0.0,
) -> list[Panel]:
    """A panel for each heading and its colour, in rows of `columns`. A narrow page has a single column.

    Each panel has room on its `left` for a scale, and `above` it for whatever goes under the heading.
    """
    columns = 1 if page.width == NARROW else min(columns, len(headings))
    gutter = 22.0
    pitch = (page.room + gutter) / columns
    width, panels = pitch - gutter - left, []
    for row in spans(len(headings), columns):
        edges = [MARGIN + column * pitch for column in range(row.stop - row.start)]
        for edge, (heading, colour) in zip(edges, headings[row], strict=True):
            fitted = page.lettering.fitted(heading, HEADING, pitch - gutter, bold=True)
            page.text(edge, page.top + HEADING, fitted, HEADING, bold=True, color=colour)
        page.top += 2 * HEADING + above
        panels += [page.panel(edge + left, width, height) for edge in edges]
        page.top += height + AXIS_BELOW
    return panels


def plain(headings: Sequence[str]) -> list[tuple[str, str]]:
    """Headings for `grid` that are about neither metric."""
    return [(heading, INK) for heading in headings]


def methods_of(study: Study) -> dict[str, list[StudyRow]]:
    """Each method's rows. The shortening control is no method, and has a figure of its own."""
    return {name: rows for name, rows in study.by_method.items() if rows[0] in study.rivals}


def estimates(contests: Sequence[Contest], metric: str) -> Float64:
    """(2, contests): one metric's values, and the margins of their intervals."""
    return np.array([(getattr(one, metric), getattr(one, f"{metric}_margin")) for one in contests]).T


def definitions(study: Study) -> str:
    compared = "in one model against the other" if study.against else "before against after"
    return f"{kept_text(study)} Pair correlation is Spearman's, of a metric {compared}, over random pairs of words."


def metric_name(metric: str) -> str:
    return f"{METRIC_TITLES[metric]} ({'angles' if metric == 'cosine' else 'distances'})"


def log_axis(page: Page, panel: Panel, values: Sequence[int], *, room_after: float = 0.04) -> None:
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


def scale_up_to_one(panels: Sequence[Panel], formatter: Any) -> None:
    """One vertical scale for all the panels: from 0, or lower if a line goes lower, to 1."""
    drawn = [float(y) for panel in panels for line in panel.axes.lines for y in np.ravel(line.get_ydata())]
    low = min(0.0, *drawn)
    room = 0.03 * (1 - low)
    for panel in panels:
        panel.axes.set_ylim(low - room, 1 + room)
        panel.axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        panel.axes.yaxis.set_major_formatter(formatter)


def points_tick(share: float, _place: float) -> str:
    """A difference between two shares, in signed percentage points."""
    return f"{100 * share:+g}".replace("-", "−") if abs(share) > 1e-9 else "0"
