"""The result of an evaluation."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, NamedTuple

from embexplore.display.blocks import Block
from embexplore.display.result import Record, Result
from embexplore.reduction.method import Caveat
from embexplore.survival.evaluate.lineup import Kept
from embexplore.survival.evaluate.measurement import NEIGHBORS, Measurement
from embexplore.survival.evaluate.tables import evaluation_blocks
from embexplore.survival.statistics import Interval
from embexplore.vectors.metrics import Metric

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTS = ("sections", "missing_words")  # These fit in JSON, but not in a table.


@dataclass(frozen=True)
class Section:
    section: str
    score: float | None
    correct: int
    covered: int
    total: int


@dataclass(frozen=True)
class Score:
    """One benchmark in one space under one metric. `score` is None where too few items are covered."""

    dataset: str
    space: str  # "original" or "reduced"
    metric: str
    score: float | None
    covered: int
    total: int
    by_alias: int  # Of the covered items, those that need an alias, and no subwords.
    by_subwords: int
    direct_score: float | None  # Over the covered items that need neither.
    measure: str  # "spearman" or "accuracy"
    protocol: str
    rating_column: str | None  # None for analogies
    sections: tuple[Section, ...] = ()
    missing_words: tuple[str, ...] = ()  # Unknown, or zero vectors, in the benchmark's order.


class Benchmarked(NamedTuple):
    """One benchmark in every space."""

    measurements: list[Measurement]  # By metric.
    scores: list[list[Score]]  # By metric, then space.


class ScoredSpace(NamedTuple):
    method: str | None  # None for the original.
    dims: int
    label: str  # What a table calls it.
    caveat: Caveat | None


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    headings: tuple[str, ...]  # They say what the spaces are.
    spaces: list[ScoredSpace]  # The original comes first.
    benchmarks: list[Benchmarked]
    kept: Kept | None  # None without a second space, or with too few words.

    @property
    def scores(self) -> tuple[Score, ...]:
        """By benchmark, then space, then metric."""
        return tuple(score for score, _ in self._scores_with_rows())

    @property
    def measurements(self) -> list[Measurement]:
        """Neighbours kept, and then each benchmark, under each metric."""
        benchmarks = [one for benchmark in self.benchmarks for one in benchmark.measurements]
        return benchmarks if self.kept is None else [*self.kept.measurements, *benchmarks]

    def under(self, metric: Metric) -> list[Measurement]:
        return [one for one in self.measurements if one.metric is metric]

    def plot(self) -> Figure:
        """Neighbours kept beside the score on each benchmark."""
        from embexplore.plots.evaluation_figure import evaluation_figure

        return evaluation_figure(self)

    def blocks(self) -> list[Block]:
        return evaluation_blocks(self)

    def rows(self) -> list[Record]:
        return [
            {key: value for key, value in row.items() if key not in (*_LISTS, "caveat")}
            for _, row in self._scores_with_rows()
        ]

    def to_dict(self) -> Record:
        record: Record = {"rows": [row for _, row in self._scores_with_rows()]}
        record["differences"] = [
            {
                "dataset": None if one.measure == NEIGHBORS else one.name,
                "measure": one.measure,
                "metric": one.metric.name,
                "method": self.spaces[later].method,
                "dims": self.spaces[later].dims,
                "other_method": self.spaces[earlier].method,
                "other_dims": self.spaces[earlier].dims,
                **_columns(difference, "difference", "low", "high"),
            }
            for one in self.measurements
            for (later, earlier), difference in one.differences.items()
            if earlier > 0
        ]
        if self.kept is not None:
            record |= {"k": self.kept.k, "queries": self.kept.queries, "seed": self.kept.seed}
        return record

    def _scores_with_rows(self) -> list[tuple[Score, Record]]:
        return [
            (scores[space], self._row(scores[space], measurement, space))
            for benchmark in self.benchmarks
            for space in range(len(self.spaces))
            for measurement, scores in zip(*benchmark, strict=True)
        ]

    def _row(self, score: Score, measurement: Measurement, space: int) -> Record:
        method, dims, _, caveat = self.spaces[space]
        kept = None if self.kept is None else self.under(measurement.metric)[0].scores[space]
        change = measurement.differences.get((space, 0))
        return {
            **vars(score),
            "sections": list(map(asdict, score.sections)),
            "missing_words": list(score.missing_words),
            "method": method,
            "dims": dims,
            **_columns(measurement.scores[space], "score", "low", "high"),
            **_columns(change, "difference", "difference_low", "difference_high"),
            **_columns(kept, NEIGHBORS, f"{NEIGHBORS}_low", f"{NEIGHBORS}_high"),
            **({} if caveat is None else {"caveat": caveat._asdict()}),
        }


def _columns(interval: Interval | None, value: str, low: str, high: str) -> Record:
    if interval is None:
        return dict.fromkeys((value, low, high))
    if math.isinf(interval.margin):
        return {value: interval.mean, low: None, high: None}
    return {value: interval.mean, low: interval.low, high: interval.high}
