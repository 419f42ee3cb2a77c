"""Lowers the ranking loss by Adam, and looks for new impostors as the words move."""

import numpy as np

from embexplore._support.arrays import Float32, Float64, Ids
from embexplore.reduction.learned.cells import improve_lists, measure_lists
from embexplore.reduction.learned.compiled import aligned_zeros, compiled, for_each
from embexplore.reduction.learned.loss import Layout, Targets, add_gradient, word_spans
from embexplore.reduction.learned.recipe import Recipe
from embexplore.vectors.metrics import Metric

_TINY = 1e-20  # Keeps 0 / 0 out of the step of a word that has no gradient.


class Descent:
    """The state of one fit. `directions` (words, dims) are unit vectors, and `lengths` are near 1, or 0."""

    def __init__(
        self,
        directions: Float32,
        lengths: Float64,
        metrics: tuple[Metric, ...],
        targets: Targets,
        recipe: Recipe,
    ) -> None:
        words, dims = directions.shape
        self.layout = Layout(aligned_zeros(words, dims), np.ones((len(metrics), words), np.float32))
        self.directions = self.layout.directions[:, :dims]
        self.directions[:] = directions
        self.growth = np.zeros(words)  # The logarithm of each length over its first value.
        self._first_directions, self._first_lengths = directions, lengths
        self._targets, self._recipe = targets, recipe
        self._with_lengths = [index for index, metric in enumerate(metrics) if not metric.needs_direction]
        self.layout.lengths[self._with_lengths] = lengths
        # Vectors far from the origin all point much the same way, and need smaller steps.
        self._spread = float(np.sqrt(directions[:: 1 + words // 4096].var(axis=0).sum()))
        self._steps = 0
        self._direction_mean, self._direction_square = aligned_zeros(words, dims), np.zeros(words, np.float32)
        self._length_mean, self._length_square = np.zeros(words), np.zeros(words)

    def find_impostors(self, metric_index: int, words: int, rng: np.random.Generator) -> None:
        """Renew one metric's lists among the first `words`. Old impostors stay for as long as none is nearer."""
        points = self.directions[:words] * self.layout.lengths[metric_index, :words, None]
        points -= np.median(points[:: 1 + words // 1024], axis=0)
        lists = self._targets.lists[metric_index, :words]
        true_count, places = self._targets.pairs.weights.shape
        distances = measure_lists(points, lists, places - true_count)
        improve_lists(lambda ids: points.take(ids, axis=0), lists, distances, self._recipe.probes, rng)

    def descend(self, batches: list[Ids], rates: Float64) -> None:
        """One step for each batch of words, at that share of the full learning rate."""
        gradient = Layout(aligned_zeros(*self.directions.shape), np.zeros_like(self.layout.lengths))
        for batch, rate in zip(batches, rates, strict=True):
            add_gradient(self.layout, self._targets, batch, gradient)
            self._steps += 1
            # Adam's mean square starts at zero, and is too small by this much.
            rate *= self._spread * np.sqrt(1 - self._recipe.smoothing**self._steps)
            self._step_directions(gradient.directions, rate)
            for index in self._with_lengths:
                self._step_lengths(index, gradient.lengths[index], rate)
            gradient.lengths.fill(0)

    def _step_directions(self, gradient: Float32, rate: float) -> None:
        recipe = self._recipe
        mean, square = self._direction_mean, self._direction_square
        anchor = np.float32(recipe.direction_anchor / recipe.batches)
        step = np.float32(rate * recipe.direction_rate)
        momentum, smoothing = np.float32(recipe.momentum), np.float32(recipe.smoothing)

        def turn(span: slice) -> None:
            now, first = self.layout.directions[span], self._first_directions[span]
            _turn(now, first, gradient[span], mean[span], square[span], anchor, step, momentum, smoothing)

        for_each(turn, word_spans(len(gradient)))

    def _step_lengths(self, metric_index: int, gradient: Float32, rate: float) -> None:
        recipe = self._recipe
        anchored = gradient + recipe.length_anchor / recipe.batches * self.growth
        self._length_mean += (1 - recipe.momentum) * (anchored - self._length_mean)
        self._length_square += (1 - recipe.smoothing) * (anchored**2 - self._length_square)
        self.growth -= rate * recipe.length_rate * self._length_mean / np.sqrt(self._length_square + _TINY)
        self.layout.lengths[metric_index] = self._first_lengths * np.exp(self.growth)


@compiled
def _turn(
    directions: Float32,
    anchors: Float32,
    gradient: Float32,
    mean: Float32,
    square: Float32,
    anchor_weight: np.float32,
    rate: np.float32,
    momentum: np.float32,
    smoothing: np.float32,
) -> None:
    """One step of Adam along the unit sphere, with one step size for each word. It clears `gradient`."""
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(_TINY)
    for word in range(len(directions)):
        for axis in range(anchors.shape[1]):
            gradient[word, axis] -= anchor_weight * anchors[word, axis]
        outward = zero
        for axis in range(directions.shape[1]):
            outward += gradient[word, axis] * directions[word, axis]
        size = zero
        for axis in range(directions.shape[1]):
            along = gradient[word, axis] - outward * directions[word, axis]
            size += along * along
            mean[word, axis] += (one - momentum) * (along - mean[word, axis])
            gradient[word, axis] = zero
        square[word] += (one - smoothing) * (size - square[word])
        step, size = rate / np.sqrt(square[word] + tiny), zero
        for axis in range(directions.shape[1]):
            directions[word, axis] -= step * mean[word, axis]
            size += directions[word, axis] * directions[word, axis]
        shrink = one / np.sqrt(size + tiny)
        for axis in range(directions.shape[1]):
            directions[word, axis] *= shrink
