"""A query's nearest words laid out by how alike they are to each other, before and after.

The plane is true to the query and says nothing about two other words. This picture is the reverse: groups in it
are often the query's senses, and no distance in it is exact.
"""

from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Float64
from embexplore.analysis.compare import Comparison
from embexplore.analysis.layout import aligned, parted, principal_places
from embexplore.analysis.plane import Mark, kinds_of
from embexplore.analysis.side import Side, Viewpoint
from embexplore.vectors.metrics import COSINE, RIVALS, directions_of, lengths_of

SIZE = 30  # The words that each list gives at most.
_GAP = 0.075  # The least between two markers, as a share of the picture's longer side.


@dataclass(frozen=True, eq=False)
class Neighborhood:
    """One space's picture. It has no scale."""

    heading: str
    query: str
    query_xy: tuple[float, float]
    marks: list[Mark]
    links: list[tuple[int, int]]  # Each word and the one most like it by cosine, as places in `marks`.
    variance_shown: float  # As a share of that of the nearest words' directions. 0 if they all have the same.


def nearest_ids(comparison: Comparison, first: Viewpoint) -> list[int]:
    """The words that both pictures have: the nearest by cosine in the first space, and its Euclidean list."""
    by_cosine = first.rankings[COSINE].top(SIZE).ids.tolist()
    return list(dict.fromkeys([*by_cosine, *comparison.original.euclidean.ids[:SIZE]]))


def neighborhoods_of(comparison: Comparison, nearest: list[int]) -> list[Neighborhood]:
    """A picture for each space, both fitted on the query and the `nearest` rows.

    The second also has the words that its lists bring in. The first does not, so it is the same at every width.
    """
    before, after = comparison.original, comparison.reduced
    brought_in = [row for metric in RIVALS for row in after.by(metric).ids[:SIZE]]
    fitted = 1 + len(nearest)
    pictures, first_places = [], None
    for side, ids in ((before, nearest), (after, list(dict.fromkeys(nearest + brought_in)))):
        # Lengths are left out: one long vector would take a whole axis for itself.
        directions = directions_of(np.vstack([side.points[COSINE], side.space.rows[np.array(ids)]]))
        # Rounding to the rows' own precision makes directions that differ only by float64's noise equal.
        directions = directions.astype(np.float32).astype(np.float64)
        places, shares = principal_places(directions, fitted)
        if first_places is None:
            first_places = places
        else:
            places = aligned(places, first_places)
        pictures.append(_picture(comparison, side, ids, directions, places, sum(shares)))
    return pictures


def _picture(
    comparison: Comparison, side: Side, ids: list[int], directions: Float64, places: Float64, shown: float
) -> Neighborhood:
    """`directions` and `places` start with the query's."""
    has_angle = lengths_of(directions) > 0  # A zero vector has none, and so no place.
    rows, places = np.array(ids)[has_angle[1:]], places[has_angle]
    (x, y), *rest = parted(places / (np.ptp(places, axis=0).max() or 1.0), _GAP).tolist()
    kinds = kinds_of(comparison, side, RIVALS)
    marks = [
        Mark(word, place[0], place[1], kinds.get(row, "nearby"))
        for row, word, place in zip(rows.tolist(), side.space.vocabulary.take(rows), rest, strict=True)
    ]
    return Neighborhood(
        side.heading, comparison.query, (x, y), marks, _links(directions[has_angle][1:]), shown
    )


def _links(directions: Float64) -> list[tuple[int, int]]:
    """A word that is equally like several others gets no link."""
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -np.inf)
    links = set()
    for word, row in enumerate(cosines):
        likest = np.flatnonzero(row == row.max()).tolist()
        if len(likest) == 1 and likest[0] != word:
            links.add((min(word, likest[0]), max(word, likest[0])))
    return sorted(links)
