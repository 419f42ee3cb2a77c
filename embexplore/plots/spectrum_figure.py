"""The spectrum: how much each principal axis holds, and how much the first few hold together."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from embexplore._support.text import counted
from embexplore.analysis.spectrum import spectrum_of
from embexplore.plots.arguments import check_space
from embexplore.plots.page import chart_frame, new_page, width_for
from embexplore.plots.style import AMBER, GREEN, MUTED, Style
from embexplore.spaces.base import BaseSpace

_LINES: dict[str, Style] = {
    "svd": {"color": GREEN, "linewidth": 1.8, "label": "svd: share of the squared length"},
    "pca": {"color": AMBER, "linewidth": 1.6, "dashes": (3, 1.5), "label": "pca: share of the variance"},
}
_EVEN: Style = {"color": MUTED, "linewidth": 1.0, "dashes": (1, 2), "label": "if all were equal"}


def spectrum(space: BaseSpace) -> Figure:
    """The share that each axis of svd and of pca holds, and the running total."""
    check_space(space)
    found = spectrum_of(space)
    widths = np.arange(1, space.dims + 1)
    with new_page(width_for(2, 320)) as page:
        page.header(
            "How much each dimension holds",
            f"{counted(len(space), 'word')} ({space.name}; {space.title}). Under svd, half of the squared length "
            f"takes {counted(found.dims_for('svd', 0.5), 'dimension')}, and 90% takes "
            f"{found.dims_for('svd', 0.9):,}.",
        )
        page.legend([(Line2D([], [], **style), style["label"]) for style in (*_LINES.values(), _EVEN)])
        each, total = page.panels(2, 215, headings=["Each axis", "The strongest axes together"])
        dots: Style = {
            "marker": "o",
            "markersize": 4,
            "markevery": 1 if space.dims <= 30 else [0],
            "clip_on": False,
        }
        for method, shares in found.shares.items():
            each.axes.plot(widths, np.where(shares > 0, shares, np.nan), **_LINES[method], **dots)
            total.axes.plot([0, *widths], [0, *shares.cumsum()], **_LINES[method], clip_on=False)
        each.axes.axhline(1 / space.dims, **_EVEN)
        total.axes.plot([0, space.dims], [0, 1], **_EVEN)

        each.axes.set_yscale("log")
        low, high = each.axes.get_ylim()
        each.axes.yaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,), numticks=12)
        )
        each.axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        each.axes.yaxis.set_minor_formatter(NullFormatter())
        total.axes.set(xlim=(0, space.dims), ylim=(0, 1))
        total.axes.yaxis.set_major_formatter(PercentFormatter(1))
        for panel, name in ((each, "axis, strongest first"), (total, "dimensions kept")):
            chart_frame(panel.axes)
            panel.axes.xaxis.set_major_locator(
                MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
            )
            page.name_axes(panel, name, "")
        page.paragraph(
            "A reduction keeps the strongest axes, so the steeper the curves, the less it loses. The left scale is "
            "logarithmic. pca first subtracts the mean vector, which here accounts for "
            f"{found.mean_share:z.0%} of the squared length; svd leaves it in."
        )
    return page.figure
