"""A study's R_NX curves: what survives of short and of long lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from embexplore.errors import OptionError
from embexplore.plots.arguments import check_study
from embexplore.plots.charts import (
    grid,
    log_axis,
    methods_of,
    metric_name,
    plain,
    scale_up_to_one,
    study_page,
)
from embexplore.plots.style import COLOURS, SHAPES, SMALL, Style
from embexplore.survival.tables import method_title

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow

_CURVES: dict[str, Style] = {
    metric: {"color": COLOURS[metric], "marker": SHAPES[metric], "markersize": size, "zorder": layer}
    for metric, size, layer in (("cosine", 5, 4), ("euclidean", 4, 3))
}
_MOST_WIDTHS = 4


def rnx_figure(study: Study, *, narrow: bool = False) -> Figure:
    """Neighbours kept above chance, for each length of list. The study needs the measure "rnx".

    A `narrow` figure has one column, for a phone.
    """
    check_study(study)
    if "rnx" not in study.measures:
        raise OptionError("This study has no R_NX curves: run it with measures=['rnx'].")
    methods, sizes = list(methods_of(study).values()), study.rnx_sizes
    widths = _telling_widths(methods)
    with study_page(study, "Short and long lists", narrow=narrow) as page:
        page.legend([(Line2D([], [], **style), metric_name(metric)) for metric, style in _CURVES.items()])
        headings = plain([method_title(study, rows[0]) for rows in methods])
        panels = grid(page, headings, 200, columns=2 if len(methods) == 4 else 3)
        for panel, rows in zip(panels, methods, strict=True):
            log_axis(page, panel, sizes, room_after=0.2)
            page.name_axes(panel, "length of the list", "R_NX" if panel.left == panels[0].left else "")
            ceiling = np.inf
            # From the top down. That need not be from the widest: whitening keeps less as it nears full width.
            for row in sorted((row for row in rows if row.dims in widths), key=_end_of, reverse=True):
                for metric, values in row.extras["rnx"].items():
                    panel.axes.plot(sizes, values, **_CURVES[metric], label=metric, clip_on=False)
                ceiling = min(_end_of(row), ceiling - 0.06)
                page.text(sizes[-1] * 1.25, ceiling, f"{row.dims:,}", SMALL, on=panel.axes)
        scale_up_to_one(panels, PercentFormatter(1, decimals=0))
        caption = (
            "R_NX is the share of a word's nearest neighbours that are kept, rescaled so that chance is 0% and all "
            "of them 100%. The number beside each pair of curves is its dimensions."
        )
        if max(map(len, methods)) > _MOST_WIDTHS:
            caption += f" At most {_MOST_WIDTHS} widths are drawn."
        page.paragraph(caption)
    return page.figure


def _end_of(row: StudyRow) -> float:
    """The height midway between the ends of a row's two curves."""
    return float(np.mean([values[-1] for values in row.extras["rnx"].values()]))


def _telling_widths(methods: list[list[StudyRow]]) -> set[int]:
    """More curves would hide each other. The first to go are those that keep next to nothing, and the widest."""
    widths = sorted({row.dims for rows in methods for row in rows})
    destroyed = {row.dims for row in methods[0] if row.neighbors_kept.destroyed}
    for dull in [*sorted(destroyed), *{widths[-1]} - destroyed]:
        if len(widths) > _MOST_WIDTHS:
            widths.remove(dull)
    return {widths[round(place)] for place in np.linspace(0, len(widths) - 1, _MOST_WIDTHS)}
