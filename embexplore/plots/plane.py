"""The plane figure: a query's neighbours by angle and by distance, at their true angles and distances."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from embexplore.analysis.compare import Comparison
from embexplore.analysis.plane import Plane, planes_of, toy_plane
from embexplore.metrics import RIVALS
from embexplore.plots.lettering import shortened
from embexplore.plots.page import Page, Panel, new_page, width_for
from embexplore.plots.plane_panel import (
    MARKERS,
    NEIGHBOR_KINDS,
    REGIONS,
    draw_whole,
    draw_zoom,
    whole_window,
    zoom_window,
)
from embexplore.plots.scene import Scene, Window, unnamed_sentence
from embexplore.plots.style import BODY, METRIC_TITLES, SMALL
from embexplore.text import counted, quote

_PANEL_HEIGHT = 215.0
_ROOMY_FOR = 18  # With more neighbours than this in a panel, the panels grow.
_LARGEST_GROWTH = 1.9


def comparison_figure(comparison: Comparison) -> Figure:
    """A column for each plane: the whole of it above, and a zoom on the neighbours below."""
    by_space = planes_of(comparison, favor_nearest=False)
    planes = [plane for same_metric in zip(*by_space, strict=True) for plane in same_metric]
    most = max(sum(mark.kind in NEIGHBOR_KINDS for mark in plane.marks) for plane in planes)
    growth = float(np.clip((most / _ROOMY_FOR) ** 0.5, 1, _LARGEST_GROWTH))
    height, aspect = _PANEL_HEIGHT * growth, 1.5 if len(planes) == 2 else 1.1
    wholes = [
        window
        for pair in zip(*by_space, strict=True)
        for window in _whole_windows(pair, aspect, comparable=comparison.pairing.is_reduction)
    ]

    with new_page(width_for(len(planes), height * aspect)) as page:
        page.header(f"Nearest to {quote(comparison.query)}, by angle and by distance", _subtitle(comparison))
        page.legend(_legend(planes, comparison.k))
        if len(planes) > 2:
            page.banners([(f"{METRIC_TITLES[metric.name]} query point", metric.name) for metric in RIVALS])
        above = page.panels(len(planes), height, headings=[plane.heading for plane in planes])
        page.top += 6
        below = page.panels(len(planes), height)
        unnamed = 0
        for plane, whole, upper, lower in zip(planes, wholes, above, below, strict=True):
            zoom = zoom_window(plane, whole)
            unnamed += draw_whole(_scene(page, upper, plane, whole), plane, zoom)
            unnamed += draw_zoom(
                _scene(page, lower, plane, zoom), plane, type_size=SMALL if growth > 1.3 else BODY
            )
        page.top += 4
        page.paragraph(_caption(planes, unnamed))
    return page.figure


def toy(*, points: int = 100, k: int = 10, seed: int = 0, vector: Sequence[float] = (2.2, 1.5)) -> Figure:
    """The idea in two dimensions: the `k` nearest to `vector` among random points from (0, 0) to (4, 3)."""
    plane = toy_plane(points, k, seed, vector)
    k = sum(mark.kind in ("both", "euclidean") for mark in plane.marks)
    shared = sum(mark.kind == "both" for mark in plane.marks)
    height, aspect = 400.0, 4 / 3
    with new_page(width_for(1, height * aspect)) as page:
        page.header(
            "Nearest by angle, and nearest by distance",
            f"Among {counted(points, 'random point')} (seed {seed}), the two metrics agree on {shared:,} of the "
            f"{k:,} nearest.",
        )
        page.legend(_legend([plane], k, noun="points"))
        (panel,) = page.panels(1, height)
        draw_whole(_scene(page, panel, plane, whole_window([plane], aspect, margin=0.06)), plane, None)
        page.paragraph(
            "Euclidean distance is the gap between two points, so its nearest fill a disc about the query. Cosine "
            "sees only the angle at the origin, so its nearest fill a wedge, however near or far they lie."
        )
    return page.figure


def _whole_windows(pair: Sequence[Plane], aspect: float, *, comparable: bool) -> list[Window]:
    """One window for both where that leaves each readable, so that the shortening shows."""
    own = [whole_window([plane], aspect) for plane in pair]
    if comparable and pair[0].own_coordinates == pair[1].own_coordinates:
        common = whole_window(pair, aspect)
        if common.height < 2 * min(window.height for window in own):
            return [common, common]
    return own


def _scene(page: Page, panel: Panel, plane: Plane, window: Window) -> Scene:
    if plane.own_coordinates:
        page.name_axes(panel, "first coordinate", "second coordinate")
    else:
        is_short = plane.query_is_word and shortened(plane.query, 16) == plane.query
        name = quote(plane.query) if is_short else "the query"
        page.name_axes(panel, f"along {name}", f"across {name}")
    return Scene(page, panel, window)


def _subtitle(comparison: Comparison) -> str:
    space, is_reduction = comparison.original.space, comparison.pairing.is_reduction
    cosine, euclidean = (len(comparison.original.by(m)) - len(comparison.lost(m)) for m in RIVALS)
    source = (
        f"{counted(len(space), 'word')} ({space.name})"
        if is_reduction
        else counted(len(space), "shared word")
    )
    return (
        f"The {_nearest(comparison.k)} among {source}. {'After the reduction' if is_reduction else 'In the second'},"
        f" cosine keeps {cosine:,} of its neighbours and Euclidean distance keeps {euclidean:,}."
    )


def _nearest(k: int) -> str:
    return "nearest" if k == 1 else f"{k:,} nearest"


def _legend(planes: Sequence[Plane], k: int, *, noun: str = "words") -> list[tuple[Artist, str]]:
    def marker(kind: str, label: str) -> tuple[Artist, str]:
        return Line2D([], [], **MARKERS[kind]), label

    kinds = {mark.kind for plane in planes for mark in plane.marks}
    entries = [
        marker("cosine", "cosine only"),
        (Patch(**REGIONS["cosine"]), f"the {_nearest(k)} by angle"),
        marker("euclidean", "Euclidean only"),
        (Patch(**REGIONS["euclidean"]), f"the {_nearest(k)} by distance"),
        marker("both", "both metrics"),
        marker("query", "the query"),
    ]
    if "elsewhere" in kinds:
        entries.append(marker("elsewhere", "a neighbour in the other space"))
    if any(len(plane.others) for plane in planes):
        entries.append(marker("other", f"other {noun}" + " (a sample)" * (not planes[0].others_are_all)))
    if "term" in kinds:
        entries.append(marker("term", "the expression's words"))
    return entries


def _caption(planes: Sequence[Plane], unnamed: int) -> str:
    own = [plane.own_coordinates for plane in planes]
    sentences = ["Each lower panel enlarges the neighbours in the one above it."]
    if not all(own):
        sentences.append(
            "Each word is placed by its component along the query and the length of what remains, so its distance "
            "to the query and its angle to it, seen from the origin, are exact. Distances between two other words "
            "mean nothing here."
        )
    if any(own):
        sentences.append(
            "Two-dimensional vectors are drawn in their own coordinates, where every distance is true."
        )
    if any(plane.ranks_alike for plane in planes):
        sentences.append(
            "Vectors that all have the same length lie on one arc, where the two metrics rank alike."
        )
    if len(planes) > 2:
        sentences.append(
            "Cosine adds up the words' directions and Euclidean distance their whole vectors, so each has its own "
            "query point and its own plane. The expression's words are never answers."
        )
    return " ".join([*sentences, unnamed_sentence(unnamed)]).strip()
