"""A whole fit: start from svd, descend, and keep the result only if it is the better of the two."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import spans
from embexplore.feedback import Advance, progress
from embexplore.reduction.learned.cells import order_by_cell
from embexplore.reduction.learned.checks import keeps_more
from embexplore.reduction.learned.descent import Descent
from embexplore.reduction.learned.loss import Pairs, Targets
from embexplore.reduction.learned.neighbors import LENGTH_RANGE, Distinct, distinct_rows, true_neighbors
from embexplore.reduction.learned.tuning import TUNING, Tuning
from embexplore.reduction.method import FitOptions
from embexplore.reduction.principal import Svd
from embexplore.search.hits import NO_ROW
from embexplore.vectors.metrics import COSINE, directions_of
from embexplore.vectors.rows import MatrixRows, Rows
from embexplore.vectors.store import Store

_LONGEST = float(np.finfo(np.float32).max) / 2


def learned_matrix(rows: Rows, options: FitOptions, tuning: Tuning = TUNING) -> Float32:
    with progress("Preparing", None):
        distinct = distinct_rows(rows)
        svd = Svd().fit(rows, options).rows
        rank_at_most = min(rows.dims, distinct.count_for(COSINE))
    if options.dims >= rank_at_most:
        return svd.matrix()  # It only rotates these vectors, and so loses nothing.
    with progress("Learning", 2) as advance:  # Finding the true neighbours takes nearly half the time.
        matrix = _descended(rows, distinct, options, tuning, advance)[distinct.places]
    if np.isfinite(matrix).all() and keeps_more(rows, MatrixRows(matrix, Store()), svd, options):
        return matrix
    return svd.matrix()


def _descended(
    rows: Rows, distinct: Distinct, options: FitOptions, tuning: Tuning, advance: Advance
) -> Float32:
    """The small vector of each distinct row."""
    rng = np.random.default_rng(options.seed)
    counts = [distinct.count_for(metric) for metric in options.metrics]
    true_count = min(options.k + max(tuning.runners_up, options.k // 2), min(counts) - 1)
    pairs = Pairs.of(options.k, true_count, max(tuning.impostors, options.k // 2), tuning)
    neighbors = true_neighbors(rows, distinct, options.metrics, true_count)
    advance(1)

    # The descent waits mostly for memory, and less where neighbours are stored together.
    directions = _first_directions(rows, distinct, options, rng)
    directed = distinct.count_for(COSINE)
    order = np.concatenate([order_by_cell(directions[:directed], rng), distinct.rows.zero_ids])
    directions, lengths = directions[order], distinct.rows.lengths[order]
    targets = _targets(neighbors, order, pairs)
    del neighbors

    relative = np.clip(lengths / distinct.usual_length, 1 / LENGTH_RANGE, LENGTH_RANGE)
    descent = Descent(directions, np.where(lengths > 0, relative, 0), options.metrics, targets, tuning)
    descent.run(counts, rng)
    lengths = np.minimum(lengths * np.exp(descent.growth), _LONGEST)
    matrix: Float32 = directions  # The descent is done with it.
    matrix[order] = descent.directions * lengths.astype(np.float32)[:, None]
    return matrix


def _targets(neighbors: NDArray[np.void], order: Ids, pairs: Pairs) -> Targets:
    """The lists, with the words renumbered by their place in `order`, and with empty places for impostors."""
    metrics, words, true_count = neighbors.shape
    # With NO_ROW at the end, NO_ROW as an index finds itself.
    numbers = np.append(np.argsort(order), NO_ROW).astype(np.int32)
    lists = np.full((metrics, words, pairs.weights.shape[1]), NO_ROW, np.int32)
    original = np.empty(neighbors.shape, np.float32)
    for index, own in enumerate(neighbors):
        lists[index, :, :true_count] = numbers[own["id"][order]]
        original[index] = own["distance"][order]
    return Targets(lists, original, pairs)


def _first_directions(
    rows: Rows, distinct: Distinct, options: FitOptions, rng: np.random.Generator
) -> Float32:
    """svd's directions. A word that svd reduces to nothing gets one at random."""
    projection = Svd().projection(rows, options)
    # The axes' last digits depend on the number of threads, and the descent would magnify any difference.
    projection = replace(projection, axes=projection.as_matrix(rows.dims).round(6))
    directions = np.empty((distinct.rows.count, options.dims), np.float32)
    with progress("Reducing", None) as advance:
        for span in spans(distinct.rows.count, distinct.rows.block_size):
            block = projection(distinct.rows[span])
            lost = ~block.any(axis=1)
            block[lost] = rng.standard_normal((np.count_nonzero(lost), options.dims))
            directions[span] = directions_of(block)
            advance(1)
    return directions
