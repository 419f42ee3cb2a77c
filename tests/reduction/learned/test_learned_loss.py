from dataclasses import replace

import numpy as np
import pytest

from embexplore.reduction.learned.loss import Pairs, Targets, Vectors, add_gradient
from embexplore.reduction.learned.tuning import TUNING

pytestmark = pytest.mark.slow  # Any of them may be the first, which compiles.

WORDS, DIMS, K, TRUE, IMPOSTORS = 14, 5, 3, 5, 4


def plain_loss(directions, lengths, targets, batch):
    """The loss as its module describes it, in float64, a pair at a time."""
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    lists, originals, pairs = targets
    total, steepest = 0.0, float(pairs.steepest)
    for own_lengths, own_lists, original in zip(lengths, lists, originals, strict=True):
        for word in batch:
            others = own_lists[word][own_lists[word] >= 0]
            chords = ((directions[others] - directions[word]) ** 2).sum(axis=1)
            own, theirs = own_lengths[word], own_lengths[others]
            squares = own * theirs * chords + (own - theirs) ** 2
            for a in range(min(TRUE, len(others))):
                for b in range(a + 1, len(others)):
                    wanted = float(original[word, min(b, TRUE - 1)] - original[word, a] + pairs.margins[a, b])
                    shortfall = max(0.0, wanted - (squares[b] - squares[a]) / squares[:TRUE].mean())
                    huber = (
                        shortfall**2 / 2 if shortfall < steepest else steepest * (shortfall - steepest / 2)
                    )
                    total += pairs.weights[a, b] * huber
    return total


def slopes_by_differences(loss, values, step=1e-6):
    slopes = np.zeros(values.shape)
    for index in np.ndindex(values.shape):
        nudge = np.zeros(values.shape)
        nudge[index] = step
        slopes[index] = (loss(values + nudge) - loss(values - nudge)) / (2 * step)
    return slopes


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_matches_finite_differences(seed):
    rng = np.random.default_rng(seed)
    directions = rng.standard_normal((WORDS, DIMS))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    lengths = np.array([np.ones(WORDS), np.exp(rng.normal(0, 0.5, WORDS))])
    others = [np.delete(np.arange(WORDS), word) for word in range(WORDS)]
    lists = np.array(
        [[rng.permutation(ids)[: TRUE + IMPOSTORS] for ids in others] for _ in lengths], np.int32
    )
    lists[0, 2], lists[1, 4, -2:] = -1, -1  # A word with no angles, and one that is short of impostors.
    original = np.sort(rng.uniform(0.5, 1.5, (2, WORDS, TRUE))).astype(np.float32)
    # Steep enough that pairs fall on both parts of Huber's curve.
    pairs = Pairs.of(K, TRUE, IMPOSTORS, replace(TUNING, steepest=0.3))
    targets, batch = Targets(lists, original, pairs), np.arange(0, WORDS, 2)

    vectors = Vectors(directions.astype(np.float32), lengths.astype(np.float32))
    gradient = Vectors(*map(np.zeros_like, vectors))
    add_gradient(vectors, targets, batch, gradient)

    by_direction = slopes_by_differences(lambda x: plain_loss(x, lengths, targets, batch), directions)
    by_length = slopes_by_differences(
        lambda x: plain_loss(directions, np.exp(x), targets, batch), np.log(lengths)
    )
    outward = (gradient.directions * directions).sum(axis=1, keepdims=True) * directions
    for ours, expected in ((gradient.directions - outward, by_direction), (gradient.lengths, by_length)):
        assert np.abs(expected).max() > 0.01
        np.testing.assert_allclose(ours, expected, atol=1e-4 * np.abs(expected).max())


def test_pairs_across_the_boundary_count_most_and_impostors_have_no_order():
    weights = Pairs.of(K, TRUE, IMPOSTORS, TUNING).weights
    assert weights.shape == (TRUE, TRUE + IMPOSTORS)
    assert not np.tril(weights).any()
    assert weights[:K, K:].min() > max(weights[:K, :K].max(), weights[K:].max())
