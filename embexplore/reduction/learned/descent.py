"""Lowers the ranking loss by Adam, and looks for new impostors as the words move."""

import numpy as np

from embexplore._support.arrays import Float32, Float64, Ids
from embexplore.feedback import progress
from embexplore.reduction.learned.cells import improve_lists, measure_lists
from embexplore.reduction.learned.compiled import aligned_zeros, compiled, for_each
from embexplore.reduction.learned.loss import Targets, Vectors, add_gradient, word_spans
from embexplore.reduction.learned.tuning import Tuning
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
        tuning: Tuning,
    ) -> None:
        words, dims = directions.shape
        self.vectors = Vectors(aligned_zeros(words, dims), np.ones((len(metrics), words), np.float32))
        self.directions = self.vectors.directions[:, :dims]
        self.directions[:] = directions
        self.growth = np.zeros(words)  # The logarithm of each length over its first value.
        self._first_directions, self._first_lengths = directions, lengths
        self._targets, self._tuning = targets, tuning
        self._with_lengths = [index for index, metric in enumerate(metrics) if not metric.needs_direction]
        self.vectors.lengths[self._with_lengths] = lengths
        # Vectors far from the origin all point much the same way, and need smaller steps.
        self._spread = float(np.sqrt(directions[:: 1 + words // 4096].var(axis=0).sum()))
        self._steps = 0
        self._direction_mean, self._direction_square = aligned_zeros(words, dims), np.zeros(words, np.float32)
        self._length_mean, self._length_square = np.zeros(words), np.zeros(words)

    def run(self, counts: list[int], rng: np.random.Generator) -> None:
        """`counts` says how many of the words, from the first, take part under each metric."""
        tuning = self._tuning
        # Most of the gain comes as the rate nears zero.
        rates = np.linspace(1, 0, tuning.rounds * tuning.passes * tuning.batches, endpoint=False)
        with progress("Learning", tuning.rounds) as advance:
            for round_rates in np.split(rates, tuning.rounds):
                for index, count in enumerate(counts):
                    self._find_impostors(index, count, rng)
                batches = np.array_split(rng.permutation(len(self.directions)), tuning.batches)
                self._descend([np.sort(batch) for batch in batches] * tuning.passes, round_rates)
                advance(1)

    def _find_impostors(self, metric_index: int, words: int, rng: np.random.Generator) -> None:
        """Renew one metric's lists among the first `words`. Old impostors stay for as long as none is nearer."""
        points = self.directions[:words] * self.vectors.lengths[metric_index, :words, None]
        points -= np.median(points[:: 1 + words // 1024], axis=0)
        lists = self._targets.lists[metric_index, :words]
        true_count, places = self._targets.pairs.weights.shape
        distances = measure_lists(points, lists, places - true_count)
        improve_lists(lambda ids: points.take(ids, axis=0), lists, distances, self._tuning.probes, rng)

    def _descend(self, batches: list[Ids], rates: Float64) -> None:
        """One step for each batch of words, at that share of the full learning rate."""
        gradient = Vectors(aligned_zeros(*self.directions.shape), np.zeros_like(self.vectors.lengths))
        for batch, rate in zip(batches, rates, strict=True):
            add_gradient(self.vectors, self._targets, batch, gradient)
            self._steps += 1
            # Adam's mean square starts at zero, and is too small by this much.
            rate *= self._spread * np.sqrt(1 - self._tuning.smoothing**self._steps)
            self._step_directions(gradient.directions, rate)
            for index in self._with_lengths:
                self._step_lengths(index, gradient.lengths[index], rate)
            gradient.lengths.fill(0)

    def _step_directions(self, gradient: Float32, rate: float) -> None:
        tuning = self._tuning
        mean, square = self._direction_mean, self._direction_square
        anchor = np.float32(tuning.direction_anchor / tuning.batches)
        step = np.float32(rate * tuning.direction_rate)
        momentum, smoothing = np.float32(tuning.momentum), np.float32(tuning.smoothing)

        def turn(span: slice) -> None:
            now, first = self.vectors.directions[span], self._first_directions[span]
            _turn(now, first, gradient[span], mean[span], square[span], anchor, step, momentum, smoothing)

        for_each(turn, word_spans(len(gradient)))

    def _step_lengths(self, metric_index: int, gradient: Float32, rate: float) -> None:
        tuning = self._tuning
        anchored = gradient + tuning.length_anchor / tuning.batches * self.growth
        self._length_mean += (1 - tuning.momentum) * (anchored - self._length_mean)
        self._length_square += (1 - tuning.smoothing) * (anchored**2 - self._length_square)
        self.growth -= rate * tuning.length_rate * self._length_mean / np.sqrt(self._length_square + _TINY)
        self.vectors.lengths[metric_index] = self._first_lengths * np.exp(self.growth)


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
