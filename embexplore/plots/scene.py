"""A panel with one scale on both axes, whose markers and lines are noted so that labels can avoid them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator, MultipleLocator
from numpy.typing import ArrayLike

from embexplore._support.arrays import Float64, Mask
from embexplore._support.text import counted
from embexplore.plots.lettering import shortened
from embexplore.plots.page import Page, Panel
from embexplore.plots.placement import Spot, place_labels
from embexplore.plots.style import BODY, INK, Style

MOST_LABELS = 120  # in one panel
_MOST_OBSTACLES = 400
_LINE_STEP = 7.0  # Less than a label's height.


class Window(NamedTuple):
    """The part of the plane that a panel shows."""

    left: float
    bottom: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Float64, aspect: float, *, margin: float, least: float = 0.0) -> "Window":
        """Centred on the points, `aspect` times as wide as it is high, and at least `least` high."""
        low, high = points.min(axis=0), points.max(axis=0)
        height = max((high[0] - low[0]) / aspect, high[1] - low[1]) * (1 + 2 * margin)
        # Points that coincide still need some window, and one that float32 can tell from a point.
        height = float(max(height, least, np.abs(points).max() * 1e-6)) or 1.0
        x, y = ((low + high) / 2).tolist()
        return cls(x - height * aspect / 2, y - height / 2, height * aspect, height)

    @property
    def corners(self) -> Float64:
        """Anticlockwise from the bottom left."""
        corners: Float64 = self[:2] + np.array([[0.0, 0.0], [1, 0], [1, 1], [0, 1]]) * self[2:]
        return corners

    def holds(self, points: Float64, *, margin: float = 0.0) -> Mask:
        shares = (points - self[:2]) / self[2:]
        return np.asarray(((shares >= margin) & (shares <= 1 - margin)).all(axis=-1))


class Label(NamedTuple):
    text: str
    at: tuple[float, float]
    radius: float  # of its marker, in points
    colour: str = INK
    size: float = BODY
    bold: bool = False
    optional: bool = False
    side: float = 0.0  # where it would rather be, in radians from the right of its marker
    has_halo: bool = False  # One that covers a line gets it in any case.


class Scene:
    def __init__(self, page: Page, panel: Panel, window: Window) -> None:
        self.page = page
        self.panel = panel
        self.axes = panel.axes
        self.window = window
        self.scale = panel.height / window.height  # Points for each unit of the data.
        self._markers = [np.empty((0, 3))]
        self._lines = [np.empty((0, 2))]
        self.axes.set_xlim(window.left, window.left + window.width)
        self.axes.set_ylim(window.bottom, window.bottom + window.height)
        self.axes.set_aspect("equal")
        step = np.diff(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, window.height))[0]
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_major_locator(MultipleLocator(step))

    def markers(self, points: ArrayLike, **style: Any) -> None:
        places = np.reshape(np.asarray(points, dtype=np.float64), (-1, 2))
        self.axes.plot(*places.T, **style)
        shown = self._on_paper(places[self.window.holds(places)])
        self._markers.append(np.column_stack([shown, np.full(len(shown), marker_radius(style))]))

    def line(self, points: ArrayLike, **style: Any) -> None:
        path = np.asarray(points, dtype=np.float64)
        self.axes.plot(*path.T, **style)
        self._avoid(path)

    def arrow(self, start: ArrayLike, end: ArrayLike, *, gaps: tuple[float, float], **style: Any) -> None:
        """`gaps` leave room for the markers at its two ends."""
        path = np.array([start, end], dtype=np.float64)
        if np.hypot(*(path[1] - path[0])) * self.scale > sum(gaps):
            tail, tip = map(tuple, path.tolist())
            shape: Style = {"arrowstyle": "-|>", "mutation_scale": 13, "shrinkA": gaps[0], "shrinkB": gaps[1]}
            self.axes.add_artist(FancyArrowPatch(tail, tip, **shape, **style))
            self._avoid(path)

    def label(self, labels: Sequence[Label]) -> int:
        """Write those in view, the first ones if there are very many. Gives how many needed ones are left out."""
        labels = [label for label in labels if self.window.holds(np.array(label.at))]
        wanted = len([label for label in labels if not label.optional])
        labels = [label._replace(text=self._fitted(label)) for label in labels[:MOST_LABELS]]
        widths = [self.page.lettering.width(label.text, label.size, bold=label.bold) for label in labels]
        anchors = self._on_paper(np.reshape([label.at for label in labels], (-1, 2)))
        spots = place_labels(
            np.column_stack([anchors, np.reshape([(label.radius, label.side) for label in labels], (-1, 2))]),
            np.column_stack([np.add(widths, 1.0), [1.1 * label.size for label in labels]]),
            area=(self.panel.width, self.panel.height),
            markers=np.concatenate(self._markers)[:_MOST_OBSTACLES],
            lines=np.concatenate(self._lines),
            optional=np.array([label.optional for label in labels], dtype=bool),
        )
        placed = [(label, spot) for label, spot in zip(labels, spots, strict=True) if spot is not None]
        for label, spot in placed:
            self._write(label, spot)
        if led := [(label, self._in_data(spot.leader)) for label, spot in placed if spot.leader]:
            lines, colours = [[label.at, end] for label, end in led], [label.colour for label, _ in led]
            leaders = LineCollection(lines, colors=colours, linewidths=0.6, alpha=0.6, zorder=3)
            self.axes.add_collection(leaders, autolim=False)
        return wanted - len([label for label, _ in placed if not label.optional])

    def label_along(self, text: str, centres: Float64, colour: str) -> int | None:
        """Write it at the first of `centres` that is clear of markers, and of lines if any is. Gives which."""
        half = np.array([self.page.lettering.width(text, BODY) / 2 + 1, BODY / 2])
        spots, markers = self._on_paper(centres)[:, None], np.concatenate(self._markers)
        blocked = (np.abs(spots - markers[:, :2]) < half + markers[:, 2:]).all(axis=2).any(axis=1)
        blocked |= ((spots < half) | (spots + half > (self.panel.width, self.panel.height))).any(axis=(1, 2))
        if blocked.all():
            return None
        crossed = (np.abs(spots - np.concatenate(self._lines)) < half + 1).all(axis=2).any(axis=1)
        choice = int(np.lexsort((crossed, blocked))[0])
        x, y = spots[choice, 0].tolist()
        self._write(Label(text, (x, y), 0, colour), Spot(x, y, None, bool(crossed[choice])))
        # Later labels keep off it as they do off markers.
        self._markers.append(
            np.array([(x + shift, y, half[1] + 1) for shift in (half[0] - 4) * np.array([-1, 0, 1])])
        )
        return choice

    def _write(self, label: Label, spot: Spot) -> None:
        x, y = self._in_data((spot.x, spot.y - 0.3 * label.size))
        style: Style = {"color": label.colour, "ha": "center", "va": "baseline", "zorder": 8}
        if label.has_halo or spot.covers_a_line:
            style["path_effects"] = [withStroke(linewidth=2.4, foreground="white", alpha=0.85)]
        self.page.text(x, y, label.text, label.size, bold=label.bold, on=self.axes, **style)

    def _fitted(self, label: Label) -> str:
        room = self.panel.width * (0.75 if label.bold else 0.5)
        return self.page.lettering.fitted(shortened(label.text), label.size, room, bold=label.bold)

    def _avoid(self, path: Float64) -> None:
        corners = self._on_paper(path)
        along = np.concatenate([[0.0], np.hypot(*np.diff(corners, axis=0).T).cumsum()])
        stops = np.linspace(0, along[-1], int(min(along[-1] / _LINE_STEP, 20_000)) + 2)
        points = np.column_stack([np.interp(stops, along, coordinates) for coordinates in corners.T])
        self._lines.append(points[self.window.holds(points / self.scale + self.window[:2])])

    def _on_paper(self, points: Float64) -> Float64:
        return (points - self.window[:2]) * self.scale

    def _in_data(self, point: tuple[float, float]) -> tuple[float, float]:
        return self.window.left + point[0] / self.scale, self.window.bottom + point[1] / self.scale


def unnamed_sentence(count: int) -> str:
    """For a caption, given what `Scene.label` left out."""
    verb = "is" if count == 1 else "are"
    return f"For lack of room, {counted(count, 'label')} {verb} left out." if count else ""


def marker_radius(style: Style) -> float:
    """In points. A diamond's size is its side, so its corners reach further."""
    return float(style["markersize"]) * (0.7 if style["marker"] == "D" else 0.55)
