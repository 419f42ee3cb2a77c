"""An evaluation as a figure: neighbours kept beside each benchmark's score, with a row for each metric."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from embexplore.errors import OptionError
from embexplore.plots.method_styles import method_styles
from embexplore.plots.page import chart_frame, new_page, width_for
from embexplore.plots.style import INK, Style
from embexplore.survival.evaluate.measurement import NEIGHBORS, Measurement
from embexplore.survival.evaluate.tables import caveat_texts, protocol_notes
from embexplore.vectors.metrics import RIVALS

if TYPE_CHECKING:
    from embexplore.survival.evaluate.scores import Evaluation, ScoredSpace

_ORIGINAL: Style = {"color": INK, "linewidth": 1.0, "dashes": (4, 3)}
_AXIS_NAMES = {NEIGHBORS: "share kept", "spearman": "Spearman's correlation", "accuracy": "share right"}
_MOST_COLUMNS = 4
_PANEL_WIDTH, _PANEL_HEIGHT, _NARROWEST_PAGE = 140, 150, 480
_BARS = (
    "A bar is the 95% interval of the difference from the original, on the same items: where it crosses the "
    "dashed line, the change is not clear."
)


def evaluation_figure(evaluation: Evaluation) -> Figure:
    original, *others = evaluation.spaces
    if not others:
        raise OptionError(
            "The figure compares spaces, and only one was scored: give widths or a second space."
        )
    styles = method_styles(dict.fromkeys(space.label for space in others))
    count = len(evaluation.under(RIVALS[0]))
    columns = min(count, _MOST_COLUMNS)
    with new_page(max(_NARROWEST_PAGE, width_for(columns, _PANEL_WIDTH))) as page:
        title = "Human benchmarks" if evaluation.kept is None else "Neighbours kept, beside human benchmarks"
        page.header(title, ". ".join(evaluation.headings) + ".")
        entries: list[tuple[Artist, str]] = [(Line2D([], [], **one), name) for name, one in styles.items()]
        page.legend([*entries, (Line2D([], [], **_ORIGINAL), original.label)])
        first_axes: dict[int, Axes] = {}  # By measurement. Both metrics get one scale.
        for metric in RIVALS:
            page.banners([(f"By {metric.title}", metric.name)])
            for start in range(0, count, columns):
                shown = evaluation.under(metric)[start : start + columns]
                panels = page.panels(columns, _PANEL_HEIGHT, headings=[one.name for one in shown])
                for index, (panel, one) in enumerate(zip(panels, shown, strict=False), start):
                    if index in first_axes:
                        panel.axes.sharey(first_axes[index])
                    first_axes.setdefault(index, panel.axes)
                    _draw(panel.axes, one, evaluation.spaces, styles)
                    page.name_axes(panel, "dimensions", _AXIS_NAMES[one.measure])
                for spare in panels[len(shown) :]:
                    spare.axes.set_axis_off()
        for paragraph in (" ".join([_BARS, *protocol_notes(evaluation)]), *caveat_texts(evaluation)):
            page.paragraph(paragraph)
    return page.figure


def _draw(axes: Axes, measurement: Measurement, spaces: list[ScoredSpace], styles: dict[str, Style]) -> None:
    widths = sorted({space.dims for space in spaces[1:]})
    # The share of the step between two widths in which their methods stand side by side.
    spread = 0.25 if len(widths) > 1 else 0.7
    if (original := measurement.scores[0]) is not None:
        axes.axhline(original.mean, **_ORIGINAL)
    for place, (label, style) in enumerate(styles.items()):
        offset = spread * ((place + 0.5) / len(styles) - 0.5)
        points = []
        for index, (space, score) in enumerate(zip(spaces, measurement.scores, strict=True)):
            if index == 0 or space.label != label or score is None:
                continue
            x, change = widths.index(space.dims) + offset, measurement.differences[index, 0]
            points.append((x, score.mean))
            if change is not None and math.isfinite(change.margin):
                ends = score.mean - change.margin, score.mean + change.margin
                axes.plot([x, x], ends, color=style["color"], linewidth=1.0, label=f"{label} interval")
        axes.plot([x for x, _ in points], [y for _, y in points], **style, label=label)
    axes.set_xticks(range(len(widths)), list(map(str, widths)))
    axes.set_xlim(-0.5, len(widths) - 0.5)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    chart_frame(axes)
    axes.xaxis.grid(False)
