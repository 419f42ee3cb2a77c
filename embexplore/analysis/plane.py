"""The geometry of the plane figure.

A word is placed at x = its component along the query and y = the length of what remains. Its distance and its
angle to the query are then the true ones at any width. Data that is really 2-D keeps its own coordinates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Floats, Ids
from embexplore._support.checks import check_seed, whole_number
from embexplore._support.parallel import spans
from embexplore.analysis.compare import Comparison, compare
from embexplore.analysis.side import Side, Viewpoint
from embexplore.loading import model_from_arrays
from embexplore.queries.query import term_vectors
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import COSINE, EUCLIDEAN, RIVALS, Metric, directions_of, dots_of, lengths_of

MOST_TOY_POINTS = 40_000
SPACES = ("before", "after")  # In the order of `planes_of`.


class Mark(NamedTuple):
    word: str
    x: float
    y: float
    # "both", "cosine" or "euclidean": the lists that hold it here. "elsewhere": only the other space's lists
    # do. "term": a word of the expression. "nearby": in a neighbourhood, and in no list.
    kind: str


@dataclass(frozen=True, eq=False)
class Plane:
    heading: str
    metrics: tuple[str, ...]  # Both, or the one whose query point this plane is built on.
    query: str
    query_xy: tuple[float, float]
    own_coordinates: bool  # Then the disc and the wedge are whole. Otherwise only y ≥ 0 has points.
    radius: float | None  # The k-th distance: the disc about the query holds the Euclidean neighbours.
    half_angle: float | None  # The k-th angle, in degrees: the wedge holds the cosine neighbours.
    marks: list[Mark]
    others: Float64  # (words, 2): unnamed words, for the background.
    others_are_all: bool
    query_is_word: bool = True
    ranks_alike: bool = False  # All words have one length, and so the two lists are the same.


def planes_of(
    comparison: Comparison, *, most_others: int = 40_000, viewpoints: Sequence[Viewpoint] | None = None
) -> list[list[Plane]]:
    """For each space its plane, or one for each metric where an expression gives them different points.

    The background of a large vocabulary is an even sample. Given each side's viewpoint, it also has the runners-up,
    at the price of a denser patch that the data does not have.
    """
    groups: list[tuple[Metric, ...]] = (
        [(COSINE,), (EUCLIDEAN,)] if comparison.asked.is_expression else [RIVALS]
    )
    planes = []
    for side, viewpoint in zip(comparison.sides.values(), viewpoints or (None, None), strict=True):
        others = _background_ids(side, most_others, viewpoint)
        planes.append([_plane(comparison, side, metrics, others) for metrics in groups])
    return planes


def toy_plane(points: int, k: int, seed: int, vector: Sequence[float]) -> Plane:
    """Points spread evenly from the origin to (4, 3), and a query at `vector`."""
    points = whole_number("points", points, 1, MOST_TOY_POINTS)
    matrix = np.random.default_rng(check_seed(seed)).uniform(0, (4, 3), (points, 2))
    space = BaseSpace.of(model_from_arrays(map(str, range(points)), matrix))
    return planes_of(compare(space, space, vector, k))[0][0]


def plane_coordinates(vectors: Floats, point: Float64) -> Float64:
    """(vectors, 2). A query at the origin has no direction, and any will do."""
    vectors = vectors.astype(np.float64)
    if len(point) == 2:
        return vectors
    direction = directions_of(point) if point.any() else np.eye(1, len(point))[0]
    along = vectors @ direction
    # In float64, what this subtraction loses is less than the rows' own float32 rounding.
    return np.column_stack([along, np.sqrt(np.maximum(dots_of(vectors, vectors) - along**2, 0))])


def kinds_of(comparison: Comparison, side: Side, metrics: Sequence[Metric]) -> dict[int, str]:
    """By row, the kind of mark that each word of these metrics' lists has on this side."""
    kinds = {row: "elsewhere" for one in comparison.sides.values() for m in metrics for row in one.by(m).ids}
    for metric in metrics:
        only = set(side.only(metric))
        kinds |= {row: metric.name if row in only else "both" for row in side.by(metric).ids}
    return kinds


def _plane(comparison: Comparison, side: Side, metrics: tuple[Metric, ...], others: Ids) -> Plane:
    query, rows, point = comparison.asked, side.space.rows, side.points[metrics[0]]
    kinds = kinds_of(comparison, side, metrics)
    places = plane_coordinates(rows[np.array(list(kinds))], point).tolist()
    marks = [
        Mark(side.standings[row].word, x, y, kind)
        for (row, kind), (x, y) in zip(kinds.items(), places, strict=True)
    ]
    if query.is_expression:
        places = plane_coordinates(term_vectors(side.space, query.terms), point).tolist()
        marks += dict.fromkeys(
            Mark(t.word, x, y, "term") for t, (x, y) in zip(query.terms, places, strict=True)
        )

    are_all = len(others) == len(side.searched_ids)
    others = np.setdiff1d(others, [*kinds, *query.own_ids])
    blocks = [plane_coordinates(rows[others[span]], point) for span in spans(len(others), rows.block_size)]
    own = rows.dims == 2
    return Plane(
        heading=side.heading,
        metrics=tuple(metric.name for metric in metrics),
        query=query.label,
        query_xy=(float(point[0]), float(point[1])) if own else (float(lengths_of(point)), 0.0),
        own_coordinates=own,
        radius=side.euclidean.scores[-1] if EUCLIDEAN in metrics else None,
        half_angle=side.standings[side.cosine.ids[-1]].angle if COSINE in metrics else None,
        marks=marks,
        others=np.concatenate([np.empty((0, 2)), *blocks]),
        others_are_all=are_all,
        query_is_word=query.is_word,
        ranks_alike=side.ranks_alike and not query.is_expression,
    )


def _background_ids(side: Side, most: int, viewpoint: Viewpoint | None) -> Ids:
    searched = side.searched_ids
    count = len(searched)
    if count <= most or viewpoint is None:
        return searched[np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(np.int64))]
    # The nearest thin out gradually: a sharp limit would draw an edge.
    depth = max(1, most // 3)
    places = np.unique(np.geomspace(1, depth, depth).astype(np.int64)) - 1
    lists = [ranking.top(depth).ids for ranking in viewpoint.rankings.values()]
    nearest = np.unique(np.concatenate([ids[places[places < len(ids)]] for ids in lists]))
    spread = np.linspace(0, count - 1, max(0, most - len(nearest)), dtype=np.int64)
    return np.union1d(nearest, searched[spread])
