"""A figure laid out from the top down, in points, so that every size is known before anything is drawn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransformFrom

from embexplore.plots.lettering import Lettering
from embexplore.plots.saving import figure_bytes
from embexplore.plots.style import BODY, COLOURS, HEADING, INK, MUTED, SMALL, TITLE, Style, styled
from embexplore.queries.remarks import Remark, remark_paragraphs

MARGIN = 16.0
AXIS_LEFT, AXIS_BELOW = 46.0, 38.0  # Room for ticks and an axis title.
_GUTTER = 12.0
_LEADING = 1.4
_POINTS_PER_INCH = 72


class StyledFigure(Figure):
    """Keeps its look when it is drawn or saved later, and shows itself in a notebook without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        with styled():
            super().draw(renderer)

    def savefig(self, *args: Any, **options: Any) -> None:
        with styled():
            super().savefig(*args, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return figure_bytes(self, "png"), {"width": round(self.get_figwidth() * self.dpi)}


class Panel(NamedTuple):
    axes: Axes
    left: float
    top: float
    width: float
    height: float


def width_for(columns: int, panel_width: float) -> float:
    """The width of a page whose `panels` are that wide."""
    return 2 * MARGIN + columns * (AXIS_LEFT + panel_width + _GUTTER) - _GUTTER


class Page:
    """`top` is how far down the page is filled. Each method that adds something moves it on."""

    def __init__(self, width: float) -> None:
        self.figure = StyledFigure()
        self.lettering = Lettering()
        self.width = width
        self.top = MARGIN
        self._extent = Bbox([[0.0, 1.0], [width, 0.0]])
        self.points = BboxTransformFrom(self._extent) + self.figure.transFigure  # From the top left corner.
        self._panels: list[Panel] = []

    @property
    def room(self) -> float:
        return self.width - 2 * MARGIN

    def text(
        self, x: float, y: float, text: str, size: float = BODY, *, bold: bool = False, on: Axes | None = None,
        **style: Any,
    ) -> Text:  # fmt: skip
        """One line, with the middle of its small letters at `y`: in points, or else in the data of `on`."""
        shown, font = self.lettering.typeset(text, size, bold=bold)
        style = _set_in(font) | style
        if on is not None:
            return on.text(x, y, shown, **{"va": "center_baseline", **style})
        return self.figure.text(x, y + 0.33 * size, shown, transform=self.points, **style)

    def header(self, title: str, subtitle: str, remarks: Sequence[Remark] = ()) -> None:
        """Remarks change what a figure means, so they go at its top."""
        self.text(MARGIN, self.top + TITLE / 2, self.lettering.fitted(title, TITLE, self.room, bold=True), TITLE,
                  bold=True)  # fmt: skip
        self.top += TITLE * _LEADING
        self.paragraph(subtitle, BODY)
        if remarks:
            self.paragraph(" ".join(remark_paragraphs(remarks)), SMALL, INK)
        self.top += 8

    def paragraph(self, text: str, size: float = SMALL, colour: str = MUTED) -> None:
        for line in self.lettering.wrapped(text, size, self.room):
            self.text(MARGIN, self.top + size * _LEADING / 2, line, size, color=colour)
            self.top += size * _LEADING

    def paragraph_height(self, text: str) -> float:
        return len(self.lettering.wrapped(text, SMALL, self.room)) * SMALL * _LEADING

    def legend(self, entries: Sequence[tuple[Artist, str]]) -> None:
        """In as few rows as fit, filled column by column."""
        entries = [
            (key, self.lettering.fitted(label, BODY, self.room - 2.3 * BODY)) for key, label in entries
        ]
        widths = [self.lettering.width(label, BODY) + 4.1 * BODY for _, label in entries]
        for rows in range(1, len(entries) + 1):
            columns = [widths[start : start + rows] for start in range(0, len(widths), rows)]
            if sum(map(max, columns)) <= self.room + 1.8 * BODY:
                break
        blanks = [(Line2D([], [], linestyle=""), "")] * (-len(entries) % rows)
        handles, labels = zip(*entries, *blanks, strict=True)
        legend = self.figure.legend(
            handles, [""] * len(labels), ncols=len(columns), loc="upper left", bbox_to_anchor=(MARGIN, self.top),
            bbox_transform=self.points, frameon=False, borderpad=0, borderaxespad=0, handlelength=1.8,
            handletextpad=0.5, columnspacing=1.8, labelspacing=0.5,
        )  # fmt: skip
        for text, label in zip(
            legend.get_texts(), labels, strict=True
        ):  # A label may be the user's own name.
            shown, font = self.lettering.typeset(label, BODY)
            text.set(text=shown, **_set_in(font))
        self.top += rows * BODY * 1.5 + 8

    def banners(self, titles: Sequence[tuple[str, str]]) -> None:
        """Ruled headings over equal groups of panels. Each is a title and the metric that colours it."""
        pitch = (self.room + _GUTTER) / len(titles)
        for index, (title, metric) in enumerate(titles):
            left, y = MARGIN + AXIS_LEFT + index * pitch, self.top + 2 * HEADING
            self.text(left, self.top + HEADING, title, HEADING, bold=True, color=COLOURS[metric])
            ends = [left, left + pitch - AXIS_LEFT - _GUTTER]
            self.figure.add_artist(
                Line2D(ends, [y, y], color=COLOURS[metric], linewidth=1, transform=self.points)
            )
        self.top += 2 * HEADING + 2

    def panels(self, columns: int, height: float, *, headings: Sequence[str] = ()) -> list[Panel]:
        """A row of equal panels across the page."""
        width = (self.width - width_for(columns, 0)) / columns
        lefts = [MARGIN + AXIS_LEFT + column * (AXIS_LEFT + width + _GUTTER) for column in range(columns)]
        if headings:
            for left, heading in zip(lefts, headings, strict=False):
                fitted = self.lettering.fitted(heading, HEADING, width, bold=True)
                self.text(left, self.top + HEADING, fitted, HEADING, bold=True)
            self.top += 2 * HEADING
        row = [self.panel(left, width, height) for left in lefts]
        self.top += height + AXIS_BELOW
        return row

    def panel(self, left: float, width: float, height: float) -> Panel:
        panel = Panel(self.figure.add_axes((0, 0, 1, 1)), left, self.top, width, height)
        offset = panel.axes.yaxis.get_offset_text()  # Such as "1e5". It goes left, clear of the heading.
        offset.set(horizontalalignment="right", x=-6 / width)
        # With a position given, matplotlib does not measure every axis in search of one.
        panel.axes.set_title("", y=1.0)
        self._panels.append(panel)
        return panel

    def name_axes(self, panel: Panel, x: str, y: str) -> None:
        for axis, name, room in ((panel.axes.xaxis, x, panel.width), (panel.axes.yaxis, y, panel.height)):
            shown, font = self.lettering.typeset(self.lettering.fitted(name, BODY, room), BODY)
            axis.set_label_text(shown, **_set_in(font))

    def finish(self) -> None:
        height = self.top + MARGIN
        self.figure.set_size_inches(self.width / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
        self._extent.y0 = height
        for axes, left, top, width, tall in self._panels:
            axes.set_position(
                (left / self.width, 1 - (top + tall) / height, width / self.width, tall / height)
            )
        self.lettering.report_missing_glyphs()


def _set_in(font: FontProperties) -> Style:
    # matplotlib embeds some fonts in a PDF under the wrong type, so all but ours are drawn as outlines.
    return {"fontproperties": font, "path_effects": [Normal()] if len(font.get_family()) > 1 else []}


@contextmanager
def new_page(width: float) -> Iterator[Page]:
    """Other threads wait to draw until the block ends, so do long sums before it."""
    with styled():
        page = Page(width)
        yield page
        page.finish()


def chart_frame(axes: Axes) -> None:
    """The frame of a line chart: a light grid, and no box."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(True)
    axes.tick_params(which="minor", length=0)
