"""The advice on size as a figure: neighbours kept against bytes, with a curve for each family."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from embexplore._support.text import counted
from embexplore.plots.method_styles import method_styles
from embexplore.plots.page import chart_frame, new_page, width_for
from embexplore.plots.style import INK, METRIC_TITLES, YELLOW, Style
from embexplore.survival.advice.text import caveats_of, method_of_measuring

if TYPE_CHECKING:
    from embexplore.survival.advice.recipes import Recipe
    from embexplore.survival.advice.result import Advice

_TARGET: Style = {"color": INK, "linewidth": 1.0, "dashes": (4, 3), "label": "target"}
_CHOSEN: Style = {
    "linestyle": "",
    "marker": "*",
    "markersize": 15,
    "color": INK,
    "mfc": YELLOW,
    "zorder": 5,
    "label": "chosen",
}


def size_figure(advice: Advice) -> Figure:
    curves, space = advice.curves(), advice.judge.maker.space
    styles = {title: style | {"label": title} for title, style in method_styles(curves).items()}
    styles[next(iter(curves))]["linewidth"] = 2.2  # The best family comes first.
    with new_page(width_for(len(advice.metrics), 340 if len(advice.metrics) > 1 else 520)) as page:
        page.header(
            "Neighbours kept at each size",
            f"{counted(len(space), 'word')} ({space.name}; {space.title}). {advice.summary}",
        )
        marks = [_TARGET] if advice.choice is None else [_TARGET, _CHOSEN]
        entries: list[tuple[Artist, str]] = [
            (Line2D([], [], **style), style["label"]) for style in (*styles.values(), *marks)
        ]
        page.legend(entries)
        headings = [METRIC_TITLES[metric.name] for metric in advice.metrics]
        panels = page.panels(len(headings), 260, headings=headings)
        for panel, metric in zip(panels, advice.metrics, strict=True):
            for title, recipes in curves.items():
                _draw(panel.axes, advice, recipes, metric.name, styles[title])
            if advice.choice is not None:
                _draw(panel.axes, advice, [advice.choice.recipe], metric.name, _CHOSEN)
            _draw_target(panel.axes, advice)
            _scales(panel.axes)
            name = "bytes a word" if advice.target.bytes else "bytes a word, with its share of the tables"
            page.name_axes(panel, name, "neighbours kept" if panel is panels[0] else "")
        caption = method_of_measuring(advice)
        if any(recipes[0].method and not recipes[-1].method for recipes in curves.values()):
            caption += " A point at full width is only rounded, so a curve may jump at its end."
        for paragraph in (caption, *caveats_of(advice)):
            page.paragraph(paragraph)
    return page.figure


def _draw(axes: Axes, advice: Advice, recipes: list[Recipe], metric: str, style: Style) -> None:
    """Sizes are counted as the target counts them: a word's own bytes for --bytes, and otherwise the file's."""
    maker = advice.judge.maker
    sizes = [
        one.bytes_per_word if advice.target.bytes else maker.total_bytes(one) / len(maker.space)
        for one in recipes
    ]
    axes.plot(sizes, [advice.judge.kept(one)[metric].mean for one in recipes], **style, clip_on=False)


def _draw_target(axes: Axes, advice: Advice) -> None:
    keep, size, bytes_per_word = advice.target
    if keep is not None:
        axes.axhline(keep, **_TARGET)
    elif size is not None:
        axes.axvline(size * 4 * advice.judge.maker.space.dims, **_TARGET)
    elif bytes_per_word is not None:
        axes.axvline(bytes_per_word, **_TARGET)


def _scales(axes: Axes) -> None:
    axes.set(xscale="log", ylim=(0, 1.02))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    chart_frame(axes)
