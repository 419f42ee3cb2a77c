"""Why angles win: cosine's lead under svd as a waterfall of two causes and a remainder."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embexplore._support.arrays import Float64
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.plots.arguments import check_study
from embexplore.plots.charts import NARROW, WIDE, grid, plain, points_tick
from embexplore.plots.page import Page, Panel, new_page
from embexplore.plots.style import AMBER, BLUE, GREEN, INK, MUTED, RULE, SMALL, Style
from embexplore.survival.tables import kept_text, queries_text

if TYPE_CHECKING:
    from embexplore.survival.causes import Causes
    from embexplore.survival.results import Study

_STEPS = {"Cosine's lead": BLUE, "Uneven shortening": GREEN, "Narrowed angles": AMBER, "Remainder": RULE}
# Down each step, which is 1 high: its text, then its bar.
_TEXT_AT, _BAR_AT, _BAR_HEIGHT = 0.25, 0.68, 0.4
_HEIGHT, _TIP = 132.0, 6.0  # In points: a panel, and the tip that shows which way a bar runs.
_CAPTION = (
    "Each cause is measured by undoing it, and counting the neighbours that distance gets back. Uneven shortening is "
    "undone by giving each word its original length. Narrowed angles are then undone by widening the angles to what "
    "they were, in their new order. A negative remainder means that distance then keeps more than cosine. Whiskers "
    "are each step's 95% interval."
)


def explained_leads(study: Study) -> list[Causes]:
    """The widths at which there is something to explain."""
    return [causes for causes in study.causes if causes.lead.low > 0]


def causes_figure(study: Study | Mapping[str, Study], *, narrow: bool = False) -> Figure:
    """A panel for each width at which the study split cosine's lead. Several studies, by name, share one scale.

    A `narrow` figure has one column, for a phone.
    """
    subtitle, panels = _panels_of(study)
    with new_page(NARROW if narrow else WIDE) as page:
        page.header("Why angles win", subtitle)
        headings = [heading for heading, _ in panels]
        scale = _scale([causes for _, causes in panels])
        for panel, (_, causes) in zip(grid(page, plain(headings), _HEIGHT, left=0), panels, strict=True):
            _waterfall(page, panel, causes, scale)
        page.paragraph(_CAPTION)
    return page.figure


def _panels_of(given: Study | Mapping[str, Study]) -> tuple[str, list[tuple[str, Causes]]]:
    """The subtitle, and each panel's heading and numbers."""
    studies = given if isinstance(given, Mapping) else {"svd": given}
    panels = []
    for name, study in studies.items():
        check_study(study)
        panels += [(f"{name}, {counted(one.dims, 'dimension')}", one) for one in explained_leads(study)]
    if not panels:
        raise OptionError(
            "There is no lead of cosine's to split: run a study with its controls, at a width where angles win."
        )
    if isinstance(given, Mapping):
        return "Cosine's lead over Euclidean distance under svd, split between its causes.", panels
    return f"Measured on {queries_text(given)}. {kept_text(given)}", panels


def _steps(causes: Causes) -> Float64:
    """(3, step): each step's size, where it ends, and its margin. The parts start again from zero."""
    sizes, margins = np.transpose([causes.lead, *causes.parts.values()])
    return np.array([sizes, [sizes[0], *np.cumsum(sizes[1:])], margins])


def _scale(all_causes: list[Causes]) -> tuple[float, float]:
    _, ends, margins = np.hstack([_steps(causes) for causes in all_causes])
    return 1.02 * min(0.0, (ends - margins).min()), 1.02 * (ends + margins).max()


def _waterfall(page: Page, panel: Panel, causes: Causes, scale: tuple[float, float]) -> None:
    axes = panel.axes
    sizes, ends, margins = _steps(causes)
    places = np.arange(len(sizes)) + _BAR_AT
    longest_tip = _TIP * (scale[1] - scale[0]) / panel.width
    for (name, colour), place, size, end in zip(_STEPS.items(), places, sizes, ends, strict=True):
        axes.arrow(
            end - size, place, size, 0, width=_BAR_HEIGHT, head_width=_BAR_HEIGHT, length_includes_head=True,
            head_length=min(abs(size), longest_tip), color=colour, linewidth=0, label=name,
        )  # fmt: skip
    axes.errorbar(ends, places, xerr=margins, linestyle="", ecolor=INK, elinewidth=0.9)

    notes = [f"{causes.cosine:.1%} against {causes.euclidean:.1%}"]
    notes += [f"{causes.share(part):z.0%} of the lead" for part in causes.parts.values()]
    across: Style = {"on": axes, "transform": axes.get_yaxis_transform()}
    for place, (name, size, note) in enumerate(zip(_STEPS, sizes, notes, strict=True)):
        y = place + _TEXT_AT
        text = f"{name}: {100 * size:+z.1f}".replace("-", "−")
        page.text(0, y, text, SMALL, bold=place == 0, **across)
        page.text(1, y, note.replace("-", "−"), SMALL, color=MUTED, ha="right", **across)

    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.set(xlim=scale, ylim=(len(sizes) + 0.1, 0), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(points_tick)
    page.name_axes(panel, "percentage points of neighbours kept", "")
