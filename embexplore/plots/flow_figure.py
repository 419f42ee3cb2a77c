"""One query's rank flow: where each neighbour stood before, and where it stands after."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embexplore._support.text import quote
from embexplore.analysis.compare import Comparison
from embexplore.analysis.explanation import tie_sentences
from embexplore.plots.lettering import shortened
from embexplore.plots.page import MARGIN, Page, Panel, new_page
from embexplore.plots.style import BODY, COLOURS, HEADING, INK, METRIC_TITLES, MUTED, SHAPES, SMALL, Style
from embexplore.vectors.metrics import RIVALS, Metric

LONGEST_FLOW = 100

_ROW, _DIVIDE = 17.0, 20.0  # A word's height, and the gap that ends the list.
_WORDS, _CURVES, _BETWEEN = 138.0, 120.0, 24.0
_PANEL = 2 * _WORDS + _CURVES
_BAND = "#f3f4f6"


def flow_figure(comparison: Comparison) -> Figure:
    k, pairing = comparison.k, comparison.pairing
    most_lost = max(max(len(comparison.lost(m)), len(comparison.gained(m))) for m in RIVALS)
    height = (k + most_lost) * _ROW
    if most_lost:
        height += _DIVIDE + 4
    with new_page(2 * (MARGIN + _PANEL) + _BETWEEN) as page:
        subtitle = f"Ranks among {comparison.searched}. {pairing.headings[0]}. {pairing.headings[1]}."
        page.header(
            f"Where the neighbours of {quote(comparison.query)} went",
            " ".join([subtitle, *tie_sentences(comparison)]),
            comparison.remarks,
        )
        page.legend([(Line2D([], [], **_line(fate, INK)), fate) for fate in ("kept", "lost", "new")])
        top = page.top
        for column, metric in enumerate(RIVALS):
            page.top, left = top, MARGIN + column * (_PANEL + _BETWEEN)
            _headings(page, comparison, metric, left)
            _flow(page, page.panel(left, _PANEL, height), comparison, metric)
        page.top += height + 12
        page.paragraph(
            "Each line follows one word, and each number is its exact rank. Words beyond the list are in order, but "
            "not to scale."
            if most_lost
            else "Each line follows one word, and each number is its exact rank. No word left either list."
        )
    return page.figure


def _line(fate: str, colour: str) -> Style:
    if fate == "kept":
        return {"color": colour, "linewidth": 2.2, "zorder": 3}
    if fate == "lost":
        return {"color": "#9aa1ab", "linewidth": 1.1, "zorder": 2}
    return {"color": colour, "linewidth": 1.1, "dashes": (3, 2), "alpha": 0.75, "zorder": 2}


def _headings(page: Page, comparison: Comparison, metric: Metric, left: float) -> None:
    kept, listed = comparison.kept_count(metric), len(comparison.original.by(metric))
    title = f"{METRIC_TITLES[metric.name]} keeps {kept:,} of {listed:,}"
    page.text(
        left + _PANEL / 2, page.top + 8, title, HEADING, bold=True, color=COLOURS[metric.name], ha="center"
    )
    first, second = comparison.pairing.times
    page.text(left + _WORDS - 8, page.top + 26, first, SMALL, color=MUTED, ha="right")
    page.text(left + _WORDS + _CURVES + 8, page.top + 26, second, SMALL, color=MUTED)
    page.top += 36


def _flow(page: Page, panel: Panel, comparison: Comparison, metric: Metric) -> None:
    axes, colour, k = panel.axes, COLOURS[metric.name], comparison.k
    axes.set(xlim=(0, panel.width), ylim=(panel.height, 0))
    axes.set_axis_off()
    fates = dict.fromkeys(comparison.original.by(metric).ids, "kept")
    fates |= dict.fromkeys(comparison.lost(metric), "lost") | dict.fromkeys(comparison.gained(metric), "new")
    if panel.height > k * _ROW:
        axes.axhspan(k * _ROW + 3, panel.height, color=_BAND, linewidth=0, zorder=0)
        page.text(6, k * _ROW + 3 + _DIVIDE / 2, f"beyond rank {k:,}", SMALL - 1, on=axes, color=MUTED)

    heights: list[dict[int, float]] = []
    for side, x, outward in ((comparison.original, _WORDS, -1), (comparison.reduced, _WORDS + _CURVES, 1)):
        listed = side.by(metric).ids
        ranks = {row: side.standings[row].rank(metric) for row in fates}
        beyond = sorted(set(fates) - set(listed), key=lambda row: (ranks[row] or np.inf, row))
        heights.append({row: (place + 0.5) * _ROW for place, row in enumerate(listed)})
        heights[-1] |= {row: (k + place + 0.5) * _ROW + _DIVIDE for place, row in enumerate(beyond)}
        numbers = {row: f"{rank:,}" if rank else "none" for row, rank in ranks.items()}
        indent = 14 + max(page.lettering.width(number, SMALL) for number in numbers.values())
        for row, y in heights[-1].items():
            style: Style = {"on": axes, "ha": "left" if outward > 0 else "right", "va": "baseline"}
            word = page.lettering.fitted(shortened(side.standings[row].word), BODY, _WORDS - indent - 3)
            page.text(x + 8 * outward, y + 3.3, numbers[row], SMALL, color=MUTED, **style)
            page.text(x + indent * outward, y + 3.3, word, color=INK if row in listed else MUTED, **style)
        marker: Style = {"linestyle": "", "marker": SHAPES[metric.name], "markersize": 5.5, "zorder": 4}
        for rows, face in ((listed, colour), (beyond, "white")):
            axes.plot([x] * len(rows), [heights[-1][row] for row in rows], color=colour, mfc=face, **marker)

    along = np.linspace(0, 1, 40)
    eased = along * along * (3 - 2 * along)
    for row, fate in fates.items():
        start, end = heights[0][row], heights[1][row]
        axes.plot(_WORDS + _CURVES * along, start + (end - start) * eased, **_line(fate, colour), label=fate)
