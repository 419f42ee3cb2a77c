"""The ranking loss, and its gradient.

A word's list holds its true neighbours in order, and then its impostors: the other words that are nearest to it
in the small space. Each pair of places (a, b) in a list, a before b, has the shortfall

    (D[a] − D[b]) / (the mean D of the true neighbours) + margins[a, b]

where D is the squared distance from the word. The pair costs weights[a, b] × Huber(shortfall) where the shortfall
is positive, and nothing otherwise, so the few dimensions are spent on order alone.

With directions u and lengths l, D = l·l′·‖u − u′‖² + (l − l′)². Cosine is the case where every length is 1.
"""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import spans, worker_count
from embexplore.reduction.learned.compiled import Lists, compiled, for_each
from embexplore.reduction.learned.recipe import Recipe
from embexplore.search.hits import NO_ROW

_NEVER_NEAR = np.float32(1e15)  # The D of an empty place.
_LEAST_SCALE = np.float32(
    1e-10
)  # Of the word's squared length. All its true neighbours may lie just where it does.
_PAIRS_PER_TASK = 2**21
_FEWEST_WORDS_PER_TASK, _MOST_WORDS_PER_TASK = 2**11, 2**17


class Pairs(NamedTuple):
    """What the loss asks of each pair of places in a list."""

    weights: Float32  # (true neighbours, places).
    margins: Float32
    steepest: np.float32

    @classmethod
    def of(cls, k: int, true_count: int, impostors: int, recipe: Recipe) -> "Pairs":
        earlier = np.arange(1, true_count + 1)[:, None]
        later = np.minimum(
            np.arange(1, true_count + impostors + 1), true_count + 1
        )  # Impostors share a rank.
        inside, across = later <= k, (earlier <= k) & (later > k)
        weights = np.select(
            [later <= earlier, inside, across], [0, recipe.inner_weight, 1], recipe.outer_weight
        )
        margins = recipe.rank_margin * np.log(later / earlier) + np.where(across, recipe.boundary_margin, 0)
        # A longer list has more pairs, which must not outweigh the anchors.
        weights *= 10 / max(k, 10)
        return cls(weights.astype(np.float32), margins.astype(np.float32), np.float32(recipe.steepest))


class Layout(NamedTuple):
    """The small vectors, or the gradient with respect to them."""

    directions: Float32  # (words, dims).
    lengths: Float32  # (metrics, words): all 1 for cosine. The gradient is with respect to their logarithms.


def add_gradient(layout: Layout, lists: Lists, pairs: Pairs, batch: Ids, gradient: Layout) -> None:
    """Add the gradient of the lists (metrics, words, places) of the words in `batch`.

    One task alone adds to any word, and in a fixed order, so the sums do not depend on the number of threads.
    """
    metrics, words, places = lists.shape
    slopes = np.zeros((len(batch), metrics, places), np.float32)  # The loss's derivative by each D.
    for_each(
        lambda span: _add_for_owners(layout, lists, pairs, batch[span], slopes[span], gradient),
        spans(len(batch), max(1, _PAIRS_PER_TASK // pairs.weights.size)),
    )
    for_each(
        lambda span: _add_for_members(layout, lists, batch, slopes, span.start, span.stop, gradient),
        word_spans(words),
    )


def word_spans(words: int) -> list[slice]:
    """A share of the words for each core, unless it is too small to hand over or too long to wait for."""
    rounds = -(-words // (worker_count() * _MOST_WORDS_PER_TASK))
    return spans(words, max(_FEWEST_WORDS_PER_TASK, -(-words // (rounds * worker_count()))))


@compiled
def _add_for_owners(
    layout: Layout, lists: Lists, pairs: Pairs, batch: Ids, slopes: Float32, gradient: Layout
) -> None:
    """Fill in `slopes`, and add the gradient that each word of `batch` gets from its own lists."""
    directions, lengths = layout
    squares, chosen = np.empty(lists.shape[2], np.float32), np.empty(lists.shape[2], np.int64)
    for index in range(len(batch)):
        word = batch[index]
        for metric in range(len(lists)):
            length, members, slope = lengths[metric, word], lists[metric, word], slopes[index, metric]
            if members[len(pairs.weights) - 1] == NO_ROW:
                continue
            for place in range(len(members)):
                other, chord = members[place], np.float32(0)
                for axis in range(directions.shape[1]):
                    gap = directions[word, axis] - directions[other, axis]
                    chord += gap * gap
                difference = length - lengths[metric, other]
                square = length * lengths[metric, other] * chord + difference * difference
                squares[place] = _NEVER_NEAR if other == NO_ROW else square
            _set_slopes(squares, _LEAST_SCALE * length * length, pairs, slope)

            for choice in range(_choose(members, slope, 0, len(directions), chosen)):
                place = chosen[choice]
                other = members[place]
                other_length = lengths[metric, other]
                pull = np.float32(2) * slope[place] * length * other_length
                for axis in range(directions.shape[1]):
                    gradient.directions[word, axis] += pull * (
                        directions[word, axis] - directions[other, axis]
                    )
                stretch = squares[place] + (length - other_length) * (length + other_length)
                gradient.lengths[metric, word] += slope[place] * stretch


@compiled
def _set_slopes(squares: Float32, least_scale: np.float32, pairs: Pairs, slopes: Float32) -> None:
    """The derivative of one list's loss by each of its squared distances."""
    weights, margins, steepest = pairs
    true_count, zero = len(weights), np.float32(0)
    total = zero
    for place in range(true_count):
        total += squares[place]
    inverse = np.float32(1) / (total / np.float32(true_count) + least_scale)

    for a in range(true_count):
        total, earlier = zero, squares[a]
        for b in range(len(squares)):
            push = weights[a, b] * min(max((earlier - squares[b]) * inverse + margins[a, b], zero), steepest)
            total += push
            slopes[b] -= push
        slopes[a] += total

    # The true neighbours also set the scale.
    total = zero
    for place in range(len(squares)):
        total += slopes[place] * squares[place]
    through_scale = total * inverse / np.float32(true_count)
    for place in range(len(squares)):
        slopes[place] = (slopes[place] - (through_scale if place < true_count else zero)) * inverse


@compiled
def _choose(members: Lists, slopes: Float32, start: int, stop: int, chosen: Ids) -> int:
    """Note the places that have a slope and a word from `start` to `stop`, and count them.

    Choosing first keeps a branch that cannot be predicted out of the loops that wait for memory.
    """
    count = 0
    for place in range(len(members)):
        chosen[count] = place
        if (start <= members[place]) & (members[place] < stop) & (slopes[place] != 0):
            count += 1
    return count


@compiled
def _add_for_members(
    layout: Layout, lists: Lists, batch: Ids, slopes: Float32, start: int, stop: int, gradient: Layout
) -> None:
    """Add the gradient that the words from `start` to `stop` get from being in the lists of `batch`."""
    directions, lengths = layout
    chosen, two = np.empty(lists.shape[2], np.int64), np.float32(2)
    for index in range(len(batch)):
        word = batch[index]
        for metric in range(len(lists)):
            length, members, slope = lengths[metric, word], lists[metric, word], slopes[index, metric]
            for choice in range(_choose(members, slope, start, stop, chosen)):
                place = chosen[choice]
                other = members[place]
                other_length = lengths[metric, other]
                pull, chord = two * slope[place] * length * other_length, np.float32(0)
                for axis in range(directions.shape[1]):
                    gap = directions[other, axis] - directions[word, axis]
                    gradient.directions[other, axis] += pull * gap
                    chord += gap * gap
                stretch = other_length * (length * chord + two * (other_length - length))
                gradient.lengths[metric, other] += slope[place] * stretch
