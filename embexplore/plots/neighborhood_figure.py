"""A word's neighbourhood: its nearest words laid out by their likeness to each other, before and after."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embexplore._support.arrays import Float64
from embexplore._support.text import quote
from embexplore.analysis.compare import Comparison
from embexplore.analysis.neighborhood import SIZE, Neighborhood, nearest_ids, neighborhoods_of
from embexplore.plots.page import MARGIN, Page, new_page
from embexplore.plots.plane_figure import outcome
from embexplore.plots.plane_panel import MARKERS, places
from embexplore.plots.scene import Label, Scene, Window, marker_radius, unnamed_sentence
from embexplore.plots.style import BODY, COLOURS, HEADING, INK, MUTED, Style

_PANEL_WIDTH, _GUTTER = 490.0, 14.0
_ROOMY_FOR = 45  # With more words than this in a panel, the panels grow.
_LABEL_ROOM = np.array([0.13, 0.0])  # Across and up, as shares of the picture's longer side.
_LINK: Style = {"color": "#e9ecf0", "linewidth": 4.5}


def neighborhood_figure(comparison: Comparison) -> Figure:
    nearest = nearest_ids(comparison, comparison.original.viewpoint(comparison.asked))
    pictures = neighborhoods_of(comparison, nearest)
    width, height = _panel_size(pictures)
    with new_page(2 * (MARGIN + width) + _GUTTER) as page:
        subtitle = (
            f"The {len(nearest):,} nearest among {comparison.searched}. "
            f"Colour marks each metric's first {comparison.k:,}. {outcome(comparison)}"
        )
        page.header(f"The neighbourhood of {quote(comparison.query)}", subtitle, comparison.remarks)
        page.legend(_legend(pictures))
        lefts = [MARGIN, MARGIN + width + _GUTTER]
        for left, picture in zip(lefts, pictures, strict=True):
            heading = page.lettering.fitted(picture.heading, HEADING, width, bold=True)
            page.text(left, page.top + HEADING / 2, heading, HEADING, bold=True)
        page.top += 1.6 * HEADING
        unnamed = 0
        for left, picture in zip(lefts, pictures, strict=True):
            unnamed += _draw(_scene(page, picture, left, width, height), picture)
        page.top += height + 8
        page.paragraph(f"{_caption(comparison, pictures)} {unnamed_sentence(unnamed)}".strip())
    return page.figure


def _panel_size(pictures: Sequence[Neighborhood]) -> tuple[float, float]:
    """As high as the taller picture needs, within reason."""
    width = _PANEL_WIDTH * max(1.0, len(pictures[1].marks) / _ROOMY_FOR) ** 0.5
    tallest = max(np.ptp(_points(picture)[:, 1]) for picture in pictures)
    return width, width * float(np.clip(0.92 * tallest, 0.6, 0.9))


def _points(picture: Neighborhood) -> Float64:
    return np.vstack([picture.query_xy, places(picture.marks)])


def _scene(page: Page, picture: Neighborhood, left: float, width: float, height: float) -> Scene:
    points = _points(picture)
    padded = np.vstack([points - _LABEL_ROOM, points + _LABEL_ROOM])
    window = Window.around(padded, width / height, margin=0.07, least=0.6)
    scene = Scene(page, page.panel(left, width, height), window)
    scene.axes.set(xticks=[], yticks=[])
    return scene


def _draw(scene: Scene, picture: Neighborhood) -> int:
    """Gives how many words found no room for their names."""
    points = places(picture.marks)
    links = LineCollection(
        [points[list(ends)] for ends in picture.links], capstyle="round", zorder=1, **_LINK
    )
    scene.axes.add_collection(links, autolim=False)
    scene.markers(picture.query_xy, **MARKERS["query"], label="query")
    for kind in dict.fromkeys(mark.kind for mark in picture.marks):
        scene.markers(
            places(mark for mark in picture.marks if mark.kind == kind), **MARKERS[kind], label=kind
        )

    labels = [
        Label(picture.query, picture.query_xy, marker_radius(MARKERS["query"]), INK, HEADING, bold=True)
    ]
    middle = points.mean(axis=0)
    for word, x, y, kind in picture.marks:
        outward = 0.0 if x >= middle[0] else np.pi
        colour = COLOURS.get(kind, MUTED)
        labels.append(Label(word, (x, y), marker_radius(MARKERS[kind]), colour, BODY, side=outward))
    return scene.label(labels)


def _legend(pictures: Sequence[Neighborhood]) -> list[tuple[Artist, str]]:
    names = {
        "query": "the query",
        "cosine": "cosine only",
        "euclidean": "Euclidean only",
        "both": "both metrics",
        "elsewhere": "a neighbour in the other space",
        "nearby": "other near words",
    }
    kinds = {"query", *(mark.kind for picture in pictures for mark in picture.marks)}
    entries: list[tuple[Artist, str]] = [
        (Line2D([], [], **MARKERS[kind]), name) for kind, name in names.items() if kind in kinds
    ]
    return [*entries, (Line2D([], [], solid_capstyle="round", **_LINK), "most alike")]


def _caption(comparison: Comparison, pictures: Sequence[Neighborhood]) -> str:
    sentences = [
        "Like words lie together, so groups often match the query's senses or topics. But a sense with no word among "
        "the nearest is missing, and a word with one sense is spread out all the same. Each side is its own PCA of "
        "these words' directions."
    ]
    for time, picture in zip(comparison.pairing.times, pictures, strict=True):
        if picture.variance_shown:
            sentences.append(f"{time.capitalize()}, it shows {picture.variance_shown:.0%} of their variance.")
        else:
            sentences.append(f"{time.capitalize()}, they all have one direction.")
    sentences.append(
        "Words that look close may not be, and gaps to the query are no ranking. The bands are exact: each joins a "
        "word to the one here that is most like it by cosine. The right side is turned to match the left, and adds "
        "the words that its lists bring in. Crowded markers are moved slightly apart."
    )
    if comparison.k > SIZE:
        sentences.append(f"Only the first {SIZE} words of each list are drawn.")
    return " ".join(sentences)
