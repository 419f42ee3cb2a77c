"""The ranking loss, and its gradient.

A word's list holds its true neighbours in order, and then its impostors: the other words that are nearest to it
in the small space. Let D be a squared distance from the word, and z that D over the mean of its true neighbours'.
Each pair of places (a, b) in the list, a before b, should be at least as far apart in z as it was in the
original, and a margin more. It falls short of that by

    (original z[b] − original z[a]) + margins[a, b] − (z[b] − z[a])

and costs weights[a, b] × Huber(shortfall), or nothing if it does not fall short. Every impostor has the original z
of the last true neighbour, so it need only stay outside. Nothing is spent on how far away it is.

With directions u and lengths l, D = l·l′·‖u − u′‖² + (l − l′)². Cosine is the case where every length is 1.
"""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.parallel import spans, worker_count
from embexplore.reduction.learned.compiled import Lists, compiled, for_each, inlined
from embexplore.reduction.learned.tuning import Tuning
from embexplore.search.hits import NO_ROW

_NEVER_NEAR = np.float32(1e15)  # The D of an empty place.
# A word's true neighbours may all lie just where it does, so their mean D gets this share of its squared length.
_LEAST_SCALE = np.float32(1e-10)
_PAIRS_PER_TASK = 2**21
_FEWEST_WORDS_PER_TASK, _MOST_WORDS_PER_TASK = 2**11, 2**17


class Pairs(NamedTuple):
    """What the loss asks of each pair of places, in any list."""

    weights: Float32  # (true neighbours, places).
    margins: Float32
    steepest: np.float32

    @classmethod
    def of(cls, k: int, true_count: int, impostors: int, tuning: Tuning) -> "Pairs":
        # Ranks in the original. All impostors share the one after the last true neighbour's.
        earlier = np.arange(1, true_count + 1)[:, None]
        later = np.minimum(np.arange(1, true_count + impostors + 1), true_count + 1)
        inside, across = later <= k, (earlier <= k) & (later > k)
        weights = np.select(
            [later <= earlier, inside, across], [0, tuning.inner_weight, 1], tuning.outer_weight
        )
        margins = tuning.rank_margin * np.log(later / earlier) + np.where(across, tuning.boundary_margin, 0)
        # A longer list has more pairs, which must not outweigh the anchors.
        weights *= 10 / max(k, 10)
        return cls(weights.astype(np.float32), margins.astype(np.float32), np.float32(tuning.steepest))


class Targets(NamedTuple):
    """Every word's lists, and what the loss asks of them."""

    lists: Lists  # (metrics, words, places).
    original: Float32  # (metrics, words, true neighbours): z in the original.
    pairs: Pairs


class Vectors(NamedTuple):
    """The small vectors, or the gradient with respect to them."""

    directions: Float32  # (words, dims).
    lengths: Float32  # (metrics, words): all 1 for cosine. The gradient is with respect to their logarithms.


class _Shares(NamedTuple):
    """What each list passes on to each of its members, as (batch, metrics, places)."""

    pulls: Float32  # The member's direction is drawn to the owner's by this much.
    stretches: Float32  # The derivative by the logarithm of the member's length.


def add_gradient(vectors: Vectors, targets: Targets, batch: Ids, gradient: Vectors) -> None:
    """Add the gradient of the lists of the words in `batch`.

    A direction's gradient also has a part along that direction, which means nothing and is to be dropped.
    One task alone adds to any word, and in a fixed order, so the sums do not depend on the number of threads.
    """
    lists, _, pairs = targets
    directions = vectors.directions
    metrics, words, places = lists.shape
    shares = _Shares(*np.zeros((2, len(batch), metrics, places), np.float32))
    for_each(
        lambda span: _add_for_owners(vectors, targets, batch, span.start, span.stop, shares, gradient),
        spans(len(batch), max(1, _PAIRS_PER_TASK // pairs.weights.size)),
    )
    for_each(
        lambda span: _add_for_members(directions, lists, batch, span.start, span.stop, shares, gradient),
        word_spans(words),
    )


def word_spans(words: int) -> list[slice]:
    """A share of the words for each core, unless it is too small to hand over or too long to wait for."""
    rounds = -(-words // (worker_count() * _MOST_WORDS_PER_TASK))
    return spans(words, max(_FEWEST_WORDS_PER_TASK, -(-words // (rounds * worker_count()))))


@compiled
def _add_for_owners(
    vectors: Vectors, targets: Targets, batch: Ids, start: int, stop: int, shares: _Shares, gradient: Vectors
) -> None:
    """For the words of `batch[start:stop]`: add the gradient from their own lists, and fill in `shares`."""
    directions, lengths = vectors
    lists, original, pairs = targets
    true_count, places = pairs.weights.shape
    squares = np.empty(places, np.float32)
    wanted = np.empty(places, np.float32)
    slopes = np.empty(places, np.float32)
    for index in range(start, stop):
        word = batch[index]
        for metric in range(len(lists)):
            if lists[metric, word, true_count - 1] == NO_ROW:
                continue
            length = lengths[metric, word]
            for place in range(places):
                other, chord = lists[metric, word, place], np.float32(0)
                for axis in range(directions.shape[1]):
                    gap = directions[word, axis] - directions[other, axis]
                    chord += gap * gap
                difference = length - lengths[metric, other]
                square = length * lengths[metric, other] * chord + difference * difference
                squares[place] = _NEVER_NEAR if other == NO_ROW else square
                wanted[place] = original[metric, word, min(place, true_count - 1)]
            _set_slopes(squares, wanted, _LEAST_SCALE * length * length, pairs, slopes)

            for place in range(places):
                if slopes[place] == 0:
                    continue
                other = lists[metric, word, place]
                other_length = lengths[metric, other]
                pull = np.float32(2) * slopes[place] * length * other_length
                for axis in range(directions.shape[1]):
                    gradient.directions[word, axis] -= pull * directions[other, axis]
                excess = (length - other_length) * (length + other_length)
                gradient.lengths[metric, word] += slopes[place] * (squares[place] + excess)
                shares.pulls[index, metric, place] = pull
                shares.stretches[index, metric, place] = slopes[place] * (squares[place] - excess)


@inlined
def _set_slopes(
    squares: Float32, wanted: Float32, least_scale: np.float32, pairs: Pairs, slopes: Float32
) -> None:
    """The derivative of one list's loss by each of its squared distances. It overwrites `wanted`."""
    weights, margins, steepest = pairs
    true_count, zero = len(weights), np.float32(0)
    total = zero
    for place in range(true_count):
        total += squares[place]
    inverse = np.float32(1) / (total / np.float32(true_count) + least_scale)

    surplus = wanted
    for place in range(len(squares)):
        surplus[place] = squares[place] * inverse - wanted[place]
        slopes[place] = zero
    for a in range(true_count):
        total, earlier = zero, surplus[a]
        for b in range(len(squares)):
            push = weights[a, b] * min(max(earlier - surplus[b] + margins[a, b], zero), steepest)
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
def _add_for_members(
    directions: Float32, lists: Lists, batch: Ids, start: int, stop: int, shares: _Shares, gradient: Vectors
) -> None:
    """For the words from `start` to `stop`: add the gradient from their places in the lists of `batch`."""
    for index in range(len(batch)):
        word = batch[index]
        for metric in range(len(lists)):
            for place in range(lists.shape[2]):
                other = lists[metric, word, place]
                if not start <= other < stop:
                    continue
                gradient.lengths[metric, other] += shares.stretches[index, metric, place]
                pull = shares.pulls[index, metric, place]
                if pull != 0:
                    for axis in range(directions.shape[1]):
                        gradient.directions[other, axis] -= pull * directions[word, axis]
