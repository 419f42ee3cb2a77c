"""One plane in one panel: the whole of it, or a zoom on the neighbours."""

from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.patches import Polygon

from embexplore._support.arrays import Float64
from embexplore.analysis.plane import Mark, Plane
from embexplore.display.blocks import number
from embexplore.plots.scene import Label, Scene, Window, marker_radius
from embexplore.plots.style import (
    BLUE,
    BODY,
    COLOURS,
    INK,
    MUTED,
    RED,
    RULE,
    SHAPES,
    SMALL,
    TINTS,
    YELLOW,
    Style,
)


def _marker(shape: str, size: float, face: str, edge: str, edge_width: float, layer: float) -> Style:
    return {
        "linestyle": "", "marker": shape, "markersize": size, "markerfacecolor": face, "markeredgecolor": edge,
        "markeredgewidth": edge_width, "zorder": layer,
    }  # fmt: skip


NEIGHBOR_KINDS = ("cosine", "euclidean", "both")
MARKERS = {
    **{
        kind: _marker(SHAPES[kind], size, COLOURS[kind], "white", 0.6, 6)
        for kind, size in zip(NEIGHBOR_KINDS, (9.0, 7.2, 6.8), strict=True)
    },
    "query": _marker("o", 12, YELLOW, INK, 1.1, 5),
    "term": _marker("o", 8, "white", INK, 1.2, 5),
    "elsewhere": _marker("x", 4.6, MUTED, MUTED, 1.1, 4),
    "nearby": _marker("o", 4.6, "#8b929d", "none", 0, 4),
    "origin": _marker("o", 3.5, INK, INK, 0, 4),
    "other": _marker("o", 3.2, "#b4bac3", "none", 0, 1.5),
}
REGIONS: dict[str, Style] = {
    name: {"facecolor": TINTS[name], "edgecolor": colour} for name, colour in COLOURS.items()
}

_BELOW = -np.pi / 2
_ZOOM_MARGIN = 0.14
# Strays are left out of a zoom only where the usual gap between neighbours is under this share of its height,
# and leaving them out brings it this many times closer.
_CRUSHED, _WORTH_CROPPING = 0.025, 2.4


def places(marks: Iterable[Mark]) -> Float64:
    return np.array([(mark.x, mark.y) for mark in marks], dtype=np.float64).reshape(-1, 2)


def whole_window(planes: Sequence[Plane], aspect: float, *, margin: float = 0.1) -> Window:
    """The origin, the query, the named words and the bulk of the rest, for all of `planes`."""
    points = [np.zeros((1, 2))]
    for plane in planes:
        points += [np.array([plane.query_xy]), places(plane.marks)]
        if len(plane.others):
            trim = 0.01 if len(plane.others) > 1000 else 0.0
            points.append(np.quantile(plane.others, [trim, 1 - trim], axis=0))
    window = Window.around(np.concatenate(points), aspect, margin=margin)
    if planes[0].own_coordinates:
        return window
    # Nothing lies below the query's axis, and the disc lies to the right, so the spare room goes up and right.
    left = min(float(part[:, 0].min()) for part in points) - 0.12 * window.width
    return window._replace(left=max(window.left, left), bottom=-0.115 * window.height)


def zoom_window(plane: Plane, whole: Window, *, aspect: float | None = None) -> Window:
    """The neighbours. A few strays are left to the whole view where they would crush the rest together."""
    shape = aspect or whole.width / whole.height

    def around(points: Float64) -> Window:
        return Window.around(points, shape, margin=_ZOOM_MARGIN, least=least)

    points = places(mark for mark in plane.marks if mark.kind in NEIGHBOR_KINDS)
    # One or two points say nothing about how close to look.
    is_sparse = len(np.unique(points, axis=0)) < 3 and not (plane.own_coordinates and plane.radius)
    least = whole.height / 6 if is_sparse else 0.0
    offsets = (points - np.median(points, axis=0)) / (shape, 1)
    central = points[np.argsort(np.hypot(*offsets.T), kind="stable")]  # The strays come last.
    choices = [central[: len(points) - strays] for strays in range(1, min(len(points) // 4, 12) + 1)]
    if plane.own_coordinates and plane.radius:
        # In two dimensions the wedge is a long needle, and the disc a dot on it.
        disc = plane.query_xy + np.array([[-1.0], [1.0]]) * plane.radius
        points, choices = np.concatenate([points, disc]), [disc]
    usual_gap = _usual_gap(central[:200])
    for fewer in choices:
        if max(usual_gap / _CRUSHED, around(fewer).height * _WORTH_CROPPING) < around(points).height:
            points = fewer

    # The other named points join in where that costs little.
    limit = 1.25 * around(points).height
    named = np.vstack(
        [plane.query_xy, places(mark for mark in plane.marks if mark.kind not in NEIGHBOR_KINDS)]
    )
    for point in named[np.argsort(np.hypot(*(named - points.mean(axis=0)).T), kind="stable")][:50]:
        if around(more := np.vstack([points, point])).height <= limit:
            points = more
    return around(points) if aspect or around(points).height < whole.height else whole


def _usual_gap(points: Float64) -> float:
    """How far a point in the denser half is from the next."""
    gaps = np.sort(np.linalg.norm(points[:, None] - points, axis=2), axis=1)
    return float(np.quantile(gaps[:, min(1, len(points) - 1)], 0.4))


def draw_whole(scene: Scene, plane: Plane, zoom: Window | None, *, name_terms: bool = True) -> int:
    """Names what the zoom leaves out and the expression's words, or no word if there is no zoom.

    Gives how many words found no room.
    """
    _draw(scene, plane, marker_scale=0.72 if zoom else 1.0, terms_on_top=True)
    scene.markers((0, 0), **MARKERS["origin"])
    labels = []
    if zoom is not None:
        labels += [_query_label(plane), *_draw_radius(scene, plane)]
        _draw_angle(scene, plane)
        if zoom != scene.window:
            scene.line(zoom.corners[[0, 1, 2, 3, 0]], color=INK, linewidth=0.8, zorder=3)
        rest = [
            mark
            for mark in plane.marks
            if (name_terms and mark.kind == "term") or not zoom.holds(places([mark]))[0]
        ]
        labels += [_label(mark, SMALL) for mark in rest if mark.kind != "elsewhere"]
    return scene.label([*labels, Label("origin", (0, 0), 5, MUTED, SMALL, optional=True, side=_BELOW)])


def draw_zoom(scene: Scene, plane: Plane, *, type_size: float = BODY) -> int:
    """Gives how many words found no room for their names."""
    _draw(scene, plane, marker_scale=type_size / BODY)
    scene.axes.spines[:].set(color=INK, linewidth=0.8)  # As its outline in the whole view.
    marks = sorted(plane.marks, key=lambda mark: mark.kind == "elsewhere")
    return scene.label([_query_label(plane), *(_label(mark, type_size) for mark in marks)])


def _query_label(plane: Plane) -> Label:
    return Label(plane.query, plane.query_xy, marker_radius(MARKERS["query"]), bold=True, side=_BELOW)


def _label(mark: Mark, size: float) -> Label:
    at, radius = (mark.x, mark.y), marker_radius(MARKERS[mark.kind])
    if mark.kind == "elsewhere":
        return Label(mark.word, at, radius, MUTED, size - 1.5, optional=True)
    return Label(mark.word, at, radius, COLOURS.get(mark.kind, INK), size)


def _draw(scene: Scene, plane: Plane, *, marker_scale: float, terms_on_top: bool = False) -> None:
    _draw_regions(scene, plane)
    crowd = plane.others[scene.window.holds(plane.others, margin=-0.01)]
    size = float(np.interp(np.log10(len(crowd) + 1), [2, 4], [3.2, 1.3]))
    faint: Style = {"markersize": size, "alpha": size / 3.6, "rasterized": len(crowd) > 1500}
    scene.axes.plot(*crowd.T, **MARKERS["other"] | faint, label="other")

    scene.arrow((0, 0), plane.query_xy, gaps=(0, 6.5), color=INK, linewidth=1.3, zorder=3.5)
    scene.markers(plane.query_xy, **MARKERS["query"], label="query")
    for kind in ("term", "both", "euclidean", "cosine", "elsewhere"):
        if marks := [mark for mark in plane.marks if mark.kind == kind]:
            style = MARKERS[kind] | {"markersize": MARKERS[kind]["markersize"] * marker_scale}
            if kind == "term" and terms_on_top:
                style["zorder"] = 7
            scene.markers(places(marks), **style, label=kind)


def _draw_regions(scene: Scene, plane: Plane) -> None:
    def fill(outline: Float64, kind: str) -> None:
        scene.axes.add_artist(Polygon(outline, facecolor=TINTS[kind], edgecolor="none", zorder=1))

    (left, bottom), _, (right, top), _ = scene.window.corners
    axis: Style = {"color": RULE, "linewidth": 0.7, "zorder": 1.2}
    scene.line([(left, 0), (right, 0)], **axis)
    if plane.own_coordinates:
        scene.line([(0, bottom), (0, top)], **axis)
    if plane.half_angle is not None:
        reach = 1.5 * np.hypot(*scene.window.corners.T).max()
        rim = _arc((0, 0), reach, _wedge_angles(plane))
        fill(np.vstack([(0, 0), rim]), "cosine")
        # Half a wedge has only its upper edge.
        edges = [rim[-1], np.zeros(2), rim[0]] if plane.own_coordinates else [rim[-1], np.zeros(2)]
        scene.line(edges, color=BLUE, linewidth=1.1, zorder=2)
    if plane.radius is not None:
        # Many corners, so that the rim passes through the last neighbour even in a close zoom.
        turn = 2 * np.pi if plane.own_coordinates else np.pi
        rim = _arc(plane.query_xy, plane.radius, np.linspace(0, turn, 721))
        fill(rim, "euclidean")
        scene.line(rim, color=RED, linewidth=1.1, zorder=2)
    if plane.half_angle is not None and plane.radius is not None:
        fill(_overlap(plane, plane.radius), "both")


def _overlap(plane: Plane, radius: float) -> Float64:
    """The outline of where wedge and disc meet: each ray of the wedge enters the disc and then leaves it."""
    rays = _arc((0, 0), 1.0, _wedge_angles(plane))
    along, across = rays @ plane.query_xy, rays @ (plane.query_xy[1], -plane.query_xy[0])
    meets = np.abs(across) <= radius
    rays, along, half_chord = rays[meets], along[meets], np.sqrt(radius**2 - across[meets] ** 2)
    enters, leaves = (rays * np.maximum(along + side * half_chord, 0)[:, None] for side in (-1, 1))
    return np.vstack([enters, leaves[::-1]])


def _draw_angle(scene: Scene, plane: Plane) -> None:
    """The wedge's angle: an arc, and its degrees just beyond it, as near the origin as the wedge has room."""
    if plane.half_angle is None or plane.half_angle <= 15 or plane.own_coordinates:
        return
    text, middle = f"{plane.half_angle:.0f}°", 0.85 * BODY
    nearest = max(20.0, 1.7 * BODY / np.tan(np.radians(min(plane.half_angle, 89))))
    radii = nearest + np.arange(0, 30, 2.0)  # In points.
    along = radii + 3 + scene.page.lettering.width(text, BODY) / 2
    centres = np.column_stack([along, np.full(len(radii), middle)]) / scene.scale
    if (choice := scene.label_along(text, centres, BLUE)) is not None:
        arc = _arc((0, 0), radii[choice] / scene.scale, _wedge_angles(plane))
        scene.line(arc, color=BLUE, linewidth=0.9, zorder=2)


def _draw_radius(scene: Scene, plane: Plane) -> list[Label]:
    """The disc's radius, where it is large enough to see. Gives its label."""
    labels = []
    if plane.radius is not None and plane.radius * scene.scale > 45 and not plane.own_coordinates:
        near = places(mark for mark in plane.marks if mark.kind in ("euclidean", "both"))
        last = near[np.hypot(*(near - plane.query_xy).T).argmax()]
        scene.line([plane.query_xy, last], color=RED, linewidth=0.9, linestyle=(0, (4, 2.5)), zorder=2)
        x, y = (0.6 * np.array(plane.query_xy) + 0.4 * last).tolist()
        labels.append(Label(number(plane.radius, 2), (x, y), 2, RED, optional=True))
    return labels


def _wedge_angles(plane: Plane) -> Float64:
    half = np.radians(plane.half_angle or 0.0)
    heading = np.arctan2(plane.query_xy[1], plane.query_xy[0])
    return np.asarray(
        heading + np.linspace(-half if plane.own_coordinates else 0.0, half, 1441), dtype=np.float64
    )


def _arc(centre: tuple[float, float], radius: float, angles: Float64) -> Float64:
    points: Float64 = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return points
