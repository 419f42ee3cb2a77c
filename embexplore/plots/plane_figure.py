"""The plane figure: a query's neighbours by angle and by distance, at their true angles and distances."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from embexplore._support.checks import one_of
from embexplore._support.text import counted, quote
from embexplore.analysis.compare import Comparison
from embexplore.analysis.explanation import change_between, tie_sentences, ties_in
from embexplore.analysis.plane import SPACES, Plane, planes_of, toy_plane
from embexplore.plots.lettering import shortened
from embexplore.plots.page import MARGIN, Page, Panel, new_page, width_for
from embexplore.plots.plane_panel import (
    MARKERS,
    NEIGHBOR_KINDS,
    REGIONS,
    draw_whole,
    draw_zoom,
    places,
    whole_window,
    zoom_window,
)
from embexplore.plots.scene import Scene, Window, unnamed_sentence
from embexplore.plots.style import BODY, COLOURS, HEADING, METRIC_TITLES, SMALL
from embexplore.queries.remarks import remark_paragraphs, remarks_on
from embexplore.vectors.metrics import COSINE, RIVALS

_PANEL_HEIGHT = 215.0
_ROOMY_FOR = 18  # With more neighbours than this in a panel, the panels grow.
_LARGEST_GROWTH = 1.9
# By the number of planes: the page's width, and the whole view's share of its plane's. A slide is 960 points
# wide, so the narrower the page, the larger its type is shown.
_SLIDES = {1: (576.0, 0.44), 2: (720.0, 0.41)}
_SLIDE_GAP = 8.0
_REMARKS_FOR_DOUBLE_AREA = 800  # characters


def comparison_figure(comparison: Comparison) -> Figure:
    """A column for each plane: the whole of it above, and a zoom on the neighbours below."""
    by_space = _planes(comparison)
    planes = [plane for same_metric in zip(*by_space, strict=True) for plane in same_metric]
    growth = _growth(planes)
    height, aspect = _PANEL_HEIGHT * growth, 1.5 if len(planes) == 2 else 1.1
    wholes = [
        window
        for pair in zip(*by_space, strict=True)
        for window in _whole_windows(pair, aspect, comparable=comparison.pairing.is_reduction)
    ]

    with new_page(width_for(len(planes), height * aspect)) as page:
        page.header(_title(comparison), _subtitle(comparison), comparison.remarks)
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


def slide_figure(comparison: Comparison, only: str) -> Figure:
    """One space on a 16:9 page: the whole of each plane beside its zoom, with the scales left off."""
    which = SPACES.index(one_of("only", only, SPACES))
    planes = [_alone(plane) for plane in _planes(comparison)[which]]
    remarks = remarks_on(comparison.asked.remarks, comparison.pairing.given[which])
    ties = ties_in(list(comparison.sides.values())[which], comparison.pairing.times[which])
    width, share = _SLIDES[len(planes)]
    # A slide's shape is fixed, so it makes room for remarks by growing, which shrinks its type.
    remark_length = sum(map(len, remark_paragraphs(remarks)))
    width *= math.sqrt(1 + remark_length / _REMARKS_FOR_DOUBLE_AREA)
    with new_page(width * _growth(planes)) as page:
        page.header(
            _title(comparison), " ".join([f"{planes[0].heading}.", _among(comparison), *ties]), remarks
        )
        page.legend(_legend(planes, comparison.k))
        pitch = (page.room + 2 * _SLIDE_GAP) / len(planes)
        lefts = [MARGIN + index * pitch for index in range(len(planes))]
        if len(planes) > 1:
            for left, metric in zip(lefts, RIVALS, strict=True):
                title = f"{METRIC_TITLES[metric.name]} query point"
                page.text(left, page.top + HEADING / 2, title, HEADING, bold=True, color=COLOURS[metric.name])
            page.top += 1.5 * HEADING
        bottom = page.width * 9 / 16 - MARGIN
        height = bottom - page.top - 6 - page.paragraph_height(_slide_caption(planes, 0))
        wide, close = (part * (pitch - 3 * _SLIDE_GAP) for part in (share, 1 - share))
        unnamed = 0
        for left, plane in zip(lefts, planes, strict=True):
            whole = whole_window([plane], wide / height)
            zoom = zoom_window(plane, whole, aspect=close / height)
            first = Scene(page, page.panel(left, wide, height), whole)
            second = Scene(page, page.panel(left + wide + _SLIDE_GAP, close, height), zoom)
            for scene in (first, second):
                scene.axes.set(xticks=[], yticks=[])
            unnamed += draw_whole(first, plane, zoom, name_terms=False) + draw_zoom(second, plane)
        page.top += height + 6
        page.paragraph(_slide_caption(planes, unnamed))  # A further line fits in the margin.
        page.top = bottom
    return page.figure


def toy(*, points: int = 100, k: int = 10, seed: int = 0, vector: Sequence[float] = (2.2, 1.5)) -> Figure:
    """The idea in two dimensions: the `k` nearest to `vector` among random points from (0, 0) to (4, 3)."""
    plane = toy_plane(points, k, seed, vector)
    kinds = Counter(mark.kind for mark in plane.marks)
    k, shared = kinds["both"] + kinds["euclidean"], kinds["both"]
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


def _planes(comparison: Comparison) -> list[list[Plane]]:
    return [list(map(_with_query_among_neighbors, planes)) for planes in planes_of(comparison)]


def _with_query_among_neighbors(plane: Plane) -> Plane:
    """Cosine's point for an expression is a sum of unit vectors. Only its direction counts, so it is drawn at its
    neighbours' mean length, and not far from them all."""
    length = np.hypot(*plane.query_xy)
    if plane.metrics != (COSINE.name,) or not length:
        return plane
    wanted = np.hypot(*places(mark for mark in plane.marks if mark.kind in NEIGHBOR_KINDS).T).mean()
    x, y = (np.array(plane.query_xy) * (wanted / length)).tolist()
    return replace(plane, query_xy=(x, y))


def _alone(plane: Plane) -> Plane:
    """Without the other space, its neighbours are words like any others. The title spells out an expression."""
    elsewhere = places(mark for mark in plane.marks if mark.kind == "elsewhere")
    marks = [mark for mark in plane.marks if mark.kind != "elsewhere"]
    return replace(
        plane,
        query=plane.query if plane.query_is_word else "query",
        marks=marks,
        others=np.vstack([plane.others, elsewhere]),
    )


def _growth(planes: Sequence[Plane]) -> float:
    most = max(len([mark for mark in plane.marks if mark.kind in NEIGHBOR_KINDS]) for plane in planes)
    return float(np.clip((most / _ROOMY_FOR) ** 0.5, 1, _LARGEST_GROWTH))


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


def _title(comparison: Comparison) -> str:
    return f"Nearest to {quote(comparison.query)}, by angle and by distance"


def _among(comparison: Comparison) -> str:
    return f"The {_nearest(comparison.k)} among {comparison.searched}."


def _subtitle(comparison: Comparison) -> str:
    return f"{_among(comparison)} {outcome(comparison)}"


def outcome(comparison: Comparison) -> str:
    """What each metric keeps, and any ties."""
    cosine, euclidean = map(comparison.kept_count, RIVALS)
    pairing = comparison.pairing
    when = f"After the {change_between(pairing)}" if pairing.is_reduction else "In the second"
    kept = f"{when}, cosine keeps {cosine:,} of its neighbours and Euclidean distance keeps {euclidean:,}."
    return " ".join([kept, *tie_sentences(comparison)])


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
        label = f"other {noun}" if planes[0].others_are_all else f"other {noun} (a sample)"
        entries.append(marker("other", label))
    if "term" in kinds:
        entries.append(marker("term", "the expression's words"))
    return entries


def _slide_caption(planes: Sequence[Plane], unnamed: int) -> str:
    sentences = ["The box is enlarged on its right."]
    if planes[0].own_coordinates:
        sentences.append("Every angle and distance is true.")
    else:
        sentences.append("Angles and distances to the query are exact; other gaps mean nothing.")
    if len(planes) > 1:
        sentences.append("For cosine, only the query's direction matters.")
    return " ".join([*sentences, unnamed_sentence(unnamed)]).strip()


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
            "query point and its own plane. Only the direction of cosine's point matters, so it is drawn at its "
            "neighbours' mean length. The expression's words are never answers."
        )
    return " ".join([*sentences, unnamed_sentence(unnamed)]).strip()
