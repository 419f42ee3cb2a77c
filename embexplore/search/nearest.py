"""The nearest rows to any number of points, by whichever search is quicker for that number."""

from collections.abc import Sequence

import numpy as np

from embexplore._support.arrays import Floats, Ids
from embexplore.search.hits import NO_ROW, Hits
from embexplore.search.ranking import Ranking
from embexplore.search.sketch import sketcher_of
from embexplore.vectors.metrics import Metric, directions_of
from embexplore.vectors.rows import Rows

# Tiles first sort and scale every row, which costs about as much as this many separate rankings.
FEWEST_FOR_TILES = 24


def nearest(rows: Rows, points: Floats, metrics: Sequence[Metric], k: int, excluded: Ids) -> list[Hits]:
    """Hits (points, k) for each metric. `excluded` (points, any) holds the rows that each leaves out, or NO_ROW."""
    if len(points) >= FEWEST_FOR_TILES:
        from embexplore.search.tiles import TileSearch, run_searches

        search = TileSearch(rows, points, metrics, k + excluded.shape[1])
        (found,) = run_searches([search], lambda span: [rows[span]])
        return [hits.without(excluded, k) for hits in found]

    shape = (len(points), k)
    results = [Hits(np.full(shape, NO_ROW), np.full(shape, -np.inf)) for _ in metrics]
    sketcher = sketcher_of(rows)
    for index, estimate in enumerate(sketcher.estimates(rows, directions_of(points))):
        point, own = points[index].astype(np.float64), excluded[index]
        for metric, hits in zip(metrics, results, strict=True):
            if point.any() or not metric.needs_direction:
                ranking = Ranking.by_metric(rows, metric, point, estimate, own[own != NO_ROW])
                ids, keys = ranking.top(k)
                sketcher.record_search(ranking.scored / rows.count)
                hits.ids[index, : len(ids)] = ids
                hits.keys[index, : len(ids)] = keys
    return results


def nearest_to_each_row(rows: Rows, metrics: Sequence[Metric], k: int) -> list[Hits]:
    from embexplore.search.mutual import MutualSearch

    own = np.arange(rows.count)[:, None]
    return [hits.without(own, k) for hits in MutualSearch(rows, metrics, k + 1).run()]
