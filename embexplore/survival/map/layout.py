"""Where the first words of a vocabulary are drawn, and how many of their neighbours the drawing keeps."""

from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.loading.bundled import SAMPLE_NAME, bundled_file
from embexplore.search.hits import overlap
from embexplore.search.nearest import nearest_to_each_row
from embexplore.spaces.base import BaseSpace
from embexplore.survival.map import tsne
from embexplore.survival.sampling import fewest_words
from embexplore.vectors.metrics import RIVALS
from embexplore.vectors.rows import MatrixRows, SubsetRows
from embexplore.vectors.store import Store

MOST_WORDS = 30_000
JUDGED_NEIGHBORS = 10  # The map is judged by how many of each word's nearest, this many, it keeps.
SAMPLE_FILE = "english-30k-map.npy"

_DEPTH = 45  # Three times the perplexity.
_STORED_NAME = f"map-{MOST_WORDS}"
_SEARCH_SHARE = 20  # Of the progress bar, where each of t-SNE's reports is 1.


@dataclass(frozen=True)
class Layout:
    ids: Ids  # The rows that are on the map, in order.
    positions: Float32  # (words, 2)
    kept: dict[str, float]  # By metric: the share of neighbours among these words that are nearest dots too.


def mapped_ids(space: BaseSpace) -> Ids:
    """The first words, but for zero vectors, which have no angle."""
    ids = np.flatnonzero(space.rows.lengths > 0)[:MOST_WORDS]
    needed = fewest_words(JUDGED_NEIGHBORS)
    if len(ids) < needed:
        raise OptionError(
            f"A vocabulary of {counted(len(ids), 'word')} is too small for a map: load at least {needed} words."
        )
    return ids


def is_laid_out(space: BaseSpace, store: Store) -> bool:
    """Whether `layout_of` will answer at once."""
    return _is_whole_sample(space) or store.has(_STORED_NAME)


def layout_of(space: BaseSpace, store: Store) -> Layout:
    """The sample's layout comes with the package. Any other is made once, and kept in `store`."""
    if _is_whole_sample(space):
        table = np.load(bundled_file(SAMPLE_FILE))
    else:
        table = store.array(_STORED_NAME, lambda: layout_table(space))
    kept = {metric.name: float(column.mean()) for metric, column in zip(RIVALS, table.T[2:], strict=True)}
    return Layout(mapped_ids(space), table[:, :2], kept)


def layout_table(space: BaseSpace) -> Float32:
    """(words, 4): x, y, and the shares of the word's cosine and Euclidean neighbours that the map keeps."""
    ids = mapped_ids(space)
    with progress("Laying out the map", _SEARCH_SHARE + tsne.REPORTS) as advance:
        with progress("Searching", 1):
            rows = MatrixRows(SubsetRows(space.rows, ids).matrix(), Store())
        by_cosine, by_distance = nearest_to_each_row(rows, RIVALS, min(_DEPTH, len(ids) - 1))
        advance(_SEARCH_SHARE)
        chords = np.sqrt(np.maximum(2 - 2 * by_cosine.keys, 0))  # The distances between unit vectors.
        positions = tsne.embed(by_cosine.ids, chords, lambda: advance(1)).astype(np.float32)
    nearest_dots = _nearest_dots(positions)
    kept = [overlap(hits.ids[:, :JUDGED_NEIGHBORS], nearest_dots) for hits in (by_cosine, by_distance)]
    return np.column_stack([positions, *kept]).astype(np.float32)


def _nearest_dots(positions: Float32) -> Ids:
    from sklearn.neighbors import NearestNeighbors

    ids: Ids = NearestNeighbors(n_neighbors=JUDGED_NEIGHBORS).fit(positions).kneighbors(return_distance=False)
    return ids


def _is_whole_sample(space: BaseSpace) -> bool:
    return space.name == SAMPLE_NAME and len(space) == MOST_WORDS and not space.changes
