"""Whether each analogy's nearest row is a right answer: exactly, and without ranking the rows.

A question is lost as soon as one row beats its answer. Its point is an offset (b − a) plus a start (c), and
benchmarks make thousands of questions from a few hundred of each. So rows are multiplied only by those parts.
A group of rows whose best offset and best start together fall short of the answer holds no rival.
"""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Ids, Mask
from embexplore._support.parallel import in_parallel, spans
from embexplore.feedback import progress
from embexplore.search.hits import NO_ROW
from embexplore.search.nearest import nearest
from embexplore.vectors.metrics import Metric, directions_of, lengths_of
from embexplore.vectors.rows import Rows, cosine_margin

_GROUP_ROWS = 32
_PRODUCTS_AT_ONCE = 2**21
_VALUES_AT_ONCE = 2**17
_LARGEST_RESIDUAL = 1e-5  # Rounding leaves less. A map that is not linear, such as --rescale, leaves more.


class Questions(NamedTuple):
    points: Float64  # (questions, dims)
    vectors: Float64  # (words, dims)
    terms: Ids  # (questions, 3): a, b and c, as places in `vectors`
    excluded: Ids  # (questions, any): rows that are left out, padded with NO_ROW
    answers: Ids  # (questions, any): rows that are right, in rising order and then padded with NO_ROW


def answered(rows: Rows, metric: Metric, questions: Questions) -> Mask:
    """For cosine or Euclidean distance, whether the row nearest to each point is one of its answers."""
    parts = _Parts(metric, questions)
    are_shared = 4 * len(parts.vectors) <= len(questions.points)
    if are_shared and (parts.residuals <= _LARGEST_RESIDUAL * parts.sizes).all():
        return _RivalSearch(rows, metric, questions, parts).run()
    (hits,) = nearest(rows, questions.points, [metric], 1, questions.excluded)
    right: Mask = ((hits.ids == questions.answers) & (hits.ids != NO_ROW)).any(axis=1)
    return right


class _Parts:
    """The distinct offsets, then the distinct starts, and which two add up to each question's point."""

    def __init__(self, metric: Metric, questions: Questions) -> None:
        words = directions_of(questions.vectors) if metric.needs_direction else questions.vectors
        pairs, offset_of = np.unique(questions.terms[:, :2], axis=0, return_inverse=True)
        starts, start_of = np.unique(questions.terms[:, 2], return_inverse=True)
        self.vectors = np.concatenate([words[pairs[:, 1]] - words[pairs[:, 0]], words[starts]])
        self.first_start = len(pairs)
        self._offset_of, self._start_of = offset_of.ravel(), start_of + len(pairs)
        self.residuals = lengths_of(questions.points - self.sums(self.vectors, slice(None)))
        self.sizes = self.sums(lengths_of(self.vectors), slice(None))

    def sums(self, values: Float64, asked: Ids | slice, *further: Ids) -> Float64:
        """For each question that is asked, its offset's entry in `values` (parts, …) plus its start's."""
        total: Float64 = values[self._offset_of[asked], *further] + values[self._start_of[asked], *further]
        return total


class _RivalSearch:
    """Looks for a rival: a row that is nearer to a question's point than its answer is.

    Each row gets a value that ranks as the metric does, and is linear in the point: point · direction for cosine,
    and point · row − ‖row‖² / 2 for distance.
    """

    def __init__(self, rows: Rows, metric: Metric, questions: Questions, parts: _Parts) -> None:
        self._rows = rows
        self._metric = metric
        self._questions = questions
        self._parts = parts

        # Each question's best answer: its row, its key, and the value that a rival has to reach.
        points, answers = questions.points, questions.answers
        keys = np.stack([metric.keys(rows[np.maximum(ids, 0)], points) for ids in answers.T], axis=1)
        keys[(answers == NO_ROW) | np.isnan(keys) | _among(answers, questions.excluded)] = -np.inf
        self._ids, self._keys = answers[np.arange(len(keys)), keys.argmax(axis=1)], keys.max(axis=1)
        self._unbeaten: Mask = self._keys > -np.inf
        keys, lengths = np.where(self._unbeaten, self._keys, 0.0), lengths_of(points)
        self._levels = keys * lengths if metric.needs_direction else (keys + lengths**2) / 2

    def run(self) -> Mask:
        size = min(_PRODUCTS_AT_ONCE // len(self._parts.vectors), 2 * self._rows.block_size)
        blocks = spans(self._rows.count, max(1, size // _GROUP_ROWS) * _GROUP_ROWS)
        with progress("Searching", len(blocks)) as advance:
            for _ in in_parallel(self._scan, blocks):
                advance(1)
        return self._unbeaten

    def _scan(self, span: slice) -> None:
        """Mark the questions whose answer one of these rows beats. No mark is undone, so threads may share them."""
        parts, block = self._parts, self._rows[span].astype(np.float64)
        block = np.pad(block, ((0, -len(block) % _GROUP_ROWS), (0, 0)))
        lengths = lengths_of(block)
        if self._metric.needs_direction:
            values, reach = parts.vectors @ directions_of(block).T, 1.0
            values[:, lengths == 0] = -np.inf
        else:
            values, reach = parts.vectors @ block.T, lengths.max()
            values[parts.first_start :] -= lengths**2 / 2
        values[:, span.stop - span.start :] = -np.inf
        values = values.reshape(len(values), -1, _GROUP_ROWS)  # (part, group, member)
        rounding = 2 * cosine_margin(block.shape[1], np.float64) * (reach + parts.sizes) ** 2
        margins = reach * parts.residuals + rounding
        lows, highs = self._levels - margins, self._levels + margins

        unbeaten = np.flatnonzero(self._unbeaten)
        ceilings = parts.sums(values.max(axis=2), unbeaten).T  # (group, question)
        all_groups, places = np.nonzero(ceilings >= lows[unbeaten])
        for some in spans(len(places), _VALUES_AT_ONCE // _GROUP_ROWS):
            still = self._unbeaten[unbeaten[places[some]]]
            asked, groups = unbeaten[places[some]][still], all_groups[some][still]
            sums = parts.sums(values, asked, groups)  # (pair, member)
            pairs, members = np.nonzero(sums >= lows[asked, None])
            asked, ids = asked[pairs], span.start + groups[pairs] * _GROUP_ROWS + members
            rivals = ~_among(ids[:, None], self._questions.excluded[asked])[:, 0] & (ids != self._ids[asked])
            self._unbeaten[asked[rivals & (sums[pairs, members] > highs[asked])]] = False
            close = rivals & self._unbeaten[asked]
            self._decide(asked[close], ids[close], block, span.start)

    def _decide(self, asked: Ids, ids: Ids, block: Float64, first_id: int) -> None:
        """Settle the close calls by the metric's own keys. Ties go in row order."""
        for part in spans(len(ids), max(1, _VALUES_AT_ONCE // block.shape[1])):
            some, rivals = asked[part], ids[part]
            keys = self._metric.keys(block[rivals - first_id], self._questions.points[some])
            wins = (keys > self._keys[some]) | ((keys == self._keys[some]) & (rivals < self._ids[some]))
            self._unbeaten[some[wins]] = False


def _among(ids: Ids, others: Ids) -> Mask:
    """Whether each of `ids` (questions, any) is one of its question's `others` (questions, any)."""
    found: Mask = (ids[:, :, None] == others[:, None, :]).any(axis=2)
    return found
