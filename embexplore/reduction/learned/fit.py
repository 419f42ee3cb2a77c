"""A whole fit: start from svd, descend, and keep the result only if it is the better of the two."""

from dataclasses import replace

import numpy as np

from embexplore._support.arrays import Float32
from embexplore._support.parallel import spans
from embexplore.feedback import Advance, progress
from embexplore.reduction.learned.checks import keeps_more
from embexplore.reduction.learned.compiled import Lists
from embexplore.reduction.learned.descent import Descent
from embexplore.reduction.learned.loss import Pairs
from embexplore.reduction.learned.neighbors import LENGTH_RANGE, Distinct, distinct_rows, true_neighbors
from embexplore.reduction.learned.recipe import RECIPE, Recipe
from embexplore.reduction.method import FitOptions
from embexplore.reduction.principal import Svd
from embexplore.search.hits import NO_ROW
from embexplore.vectors.metrics import directions_of
from embexplore.vectors.rows import MatrixRows, Rows
from embexplore.vectors.store import Store

_LANES = 16  # The loops are fastest over a multiple of this many columns, so zeros pad the width to one.
_LONGEST = float(np.finfo(np.float32).max) / 2


def learned_matrix(rows: Rows, options: FitOptions, recipe: Recipe = RECIPE) -> Float32:
    with progress("Learning", recipe.rounds + 2) as advance:
        distinct = distinct_rows(rows)
        svd = Svd().fit(rows, options).rows
        directed = distinct.rows.count - len(distinct.rows.zero_ids)
        if options.dims >= min(rows.dims, directed):
            return svd.matrix()  # It only rotates these vectors, and so loses nothing.
        matrix = _descended(rows, distinct, options, recipe, advance)[distinct.places]
        if keeps_more(rows, MatrixRows(matrix, Store()), svd, options):
            return matrix
        return svd.matrix()


def _descended(
    rows: Rows, distinct: Distinct, options: FitOptions, recipe: Recipe, advance: Advance
) -> Float32:
    """The small vector of each distinct row."""
    rng = np.random.default_rng(options.seed)
    counts = [distinct.count_for(metric) for metric in options.metrics]
    true_count = min(options.k + max(recipe.runners_up, options.k // 2), min(counts) - 1)
    impostors = max(recipe.impostors, options.k // 2)
    lists = _with_room(true_neighbors(rows, distinct, options.metrics, true_count), impostors)
    advance(1)

    lengths = distinct.rows.lengths
    relative = np.where(
        lengths > 0, np.clip(lengths / distinct.usual_length, 1 / LENGTH_RANGE, LENGTH_RANGE), 0
    )
    pairs = Pairs.of(options.k, true_count, impostors, recipe)
    directions = _first_directions(rows, distinct, options, rng)
    descent = Descent(directions, relative, options.metrics, lists, pairs, recipe)
    # Most of the gain comes as the rate nears zero.
    rates = np.linspace(1, 0, recipe.rounds * recipe.passes * recipe.batches, endpoint=False)
    for round_rates in np.split(rates, recipe.rounds):
        for index, count in enumerate(counts):
            descent.find_impostors(index, count, rng)
        batches = [np.sort(batch) for batch in np.array_split(rng.permutation(len(lengths)), recipe.batches)]
        descent.descend(batches * recipe.passes, round_rates)
        advance(1)
    fitted_lengths = np.minimum(lengths * np.exp(descent.growth), _LONGEST).astype(np.float32)
    return descent.layout.directions[:, : options.dims] * fitted_lengths[:, None]


def _with_room(lists: Lists, places: int) -> Lists:
    return np.pad(lists, ((0, 0), (0, 0), (0, places)), constant_values=NO_ROW)


def _first_directions(
    rows: Rows, distinct: Distinct, options: FitOptions, rng: np.random.Generator
) -> Float32:
    """svd's directions, padded with zeros. A word that svd reduces to nothing gets one at random."""
    projection = Svd().projection(rows, options)
    # The axes' last digits depend on the number of threads, and the descent would magnify any difference.
    projection = replace(projection, axes=projection.as_matrix(rows.dims).round(6))
    directions = np.zeros((distinct.rows.count, -(-options.dims // _LANES) * _LANES), np.float32)
    with progress("Reducing", None) as advance:
        for span in spans(distinct.rows.count, distinct.rows.block_size):
            block = projection(distinct.rows[span])
            lost = ~block.any(axis=1)
            block[lost] = rng.standard_normal((np.count_nonzero(lost), options.dims))
            directions[span, : options.dims] = directions_of(block)
            advance(1)
    return directions
