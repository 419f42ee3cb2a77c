"""One benchmark, scored in any space under any metric."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from embexplore._support.arrays import Float64, Ids, Mask
from embexplore._support.parallel import spans
from embexplore._support.ranks import spearman
from embexplore._support.text import counted
from embexplore.feedback import progress
from embexplore.queries.query import Query, points_of, term_vectors
from embexplore.search.analogies import Questions, answered
from embexplore.search.hits import NO_ROW
from embexplore.spaces.base import BaseSpace
from embexplore.survival.evaluate.benchmarks import Analogies, Benchmark, WordPairs
from embexplore.survival.evaluate.intervals import Dependence, spearman_influences
from embexplore.survival.evaluate.matching import Found
from embexplore.survival.evaluate.measurement import Measurement, Observed
from embexplore.survival.evaluate.scores import Benchmarked, Score, Section
from embexplore.survival.evaluate.tables import MATCHING
from embexplore.vectors.metrics import RIVALS, Metric

_VALUES_AT_ONCE = 2**23
_FEWEST_PAIRS = 3  # Two can only give 1 or −1.
_SIGNS = (-1.0, 1.0, 1.0)  # b − a + c


class Scorer(ABC):
    """The items of one benchmark that the vocabulary covers."""

    measure: str
    rating_column: str | None = None

    def __init__(self, benchmark: Benchmark, found: dict[str, Found]) -> None:
        self.name = benchmark.name
        self.total = len(benchmark.items)
        self.covered = np.array([self._covers(item, found) for item in benchmark.items])
        self.items = [[found[word] for word in item] for item in compress(benchmark.items, self.covered)]
        self._section_of = [""] * len(self.items)
        ways = [{word.by for word in item} for item in self.items]
        self.direct = np.array([way == {"row"} for way in ways], bool)
        self._by_subwords = sum("subwords" in way for way in ways)
        words = dict.fromkeys(word for item in benchmark.items for word in item)
        self._missing = tuple(word for word in words if word not in found)

    def score_all(self, spaces: Sequence[BaseSpace]) -> Benchmarked:
        """The first of `spaces` is the original."""
        # Spellings that find one row are one word.
        words = [[word.rows or word.word for word in item] for item in self.items]
        dependence = Dependence(words, self._section_of)
        scored = Benchmarked([], [])
        with progress("Evaluating", len(RIVALS) * len(spaces)) as advance:
            for metric in RIVALS:
                scores: list[Score] = []
                observed: list[Observed | None] = []
                for space in spaces:
                    outcomes = self._all_outcomes(space, metric)
                    scores.append(self._score("reduced" if scores else "original", space, metric, outcomes))
                    value = scores[-1].score
                    observed.append(None if value is None else Observed(value, self._influences(outcomes)))
                    advance(1)
                measurement = Measurement.of(
                    self.name,
                    self.measure,
                    metric,
                    observed,
                    of_score=dependence.score_interval,
                    of_difference=dependence.interval,
                )
                scored.measurements.append(measurement)
                scored.scores.append(scores)
        return scored

    def _all_outcomes(self, space: BaseSpace, metric: Metric) -> Float64:
        batches = spans(len(self.items), max(1, _VALUES_AT_ONCE // space.rows.source_dims))
        outcomes = np.empty(len(self.items))
        with progress("Evaluating", len(batches)) as advance:
            for span in batches:
                outcomes[span] = self._outcomes(space, metric, self.items[span])
                advance(1)
        return outcomes

    def _score(self, role: str, space: BaseSpace, metric: Metric, outcomes: Float64) -> Score:
        return Score(
            dataset=self.name,
            space=role,
            metric=metric.name,
            score=self._summary(outcomes, np.ones(len(outcomes), bool)),
            covered=len(self.items),
            total=self.total,
            by_alias=int((~self.direct).sum()) - self._by_subwords,
            by_subwords=self._by_subwords,
            direct_score=self._summary(outcomes, self.direct),
            measure=self.measure,
            protocol=self._protocol(space),
            rating_column=self.rating_column,
            sections=self._sections(outcomes),
            missing_words=self._missing,
        )

    def _covers(self, item: tuple[str, ...], found: dict[str, Found]) -> bool:
        return all(word in found for word in item)

    def _sections(self, outcomes: Float64) -> tuple[Section, ...]:
        return ()

    @abstractmethod
    def _outcomes(self, space: BaseSpace, metric: Metric, items: list[list[Found]]) -> Float64 | Mask:
        """One value for each item."""

    @abstractmethod
    def _summary(self, outcomes: Float64, chosen: Mask) -> float | None: ...

    @abstractmethod
    def _influences(self, outcomes: Float64) -> Float64:
        """Values whose mean errs as the score does."""

    @abstractmethod
    def _protocol(self, space: BaseSpace) -> str: ...


class PairScorer(Scorer):
    measure = "spearman"

    def __init__(self, benchmark: WordPairs, found: dict[str, Found]) -> None:
        super().__init__(benchmark, found)
        self.rating_column = benchmark.rating_column
        self._ratings = np.array(benchmark.ratings)[self.covered]

    def _outcomes(self, space: BaseSpace, metric: Metric, items: list[list[Found]]) -> Float64:
        left, right = (term_vectors(space, [item[side].term() for item in items]) for side in (0, 1))
        # A vector's cosine with itself is 1 only to within rounding, and such pairs must tie.
        return np.where((left == right).all(axis=1), np.finfo(float).max, metric.keys(left, right))

    def _summary(self, outcomes: Float64, chosen: Mask) -> float | None:
        columns = outcomes[chosen], self._ratings[chosen]
        vary = all(len(np.unique(column)) > 1 for column in columns)
        return spearman(*columns) if vary and chosen.sum() >= _FEWEST_PAIRS else None

    def _influences(self, outcomes: Float64) -> Float64:
        return spearman_influences(outcomes, self._ratings)

    def _protocol(self, space: BaseSpace) -> str:
        return f"Spearman's correlation of closeness with the ratings{MATCHING}"


class AnalogyScorer(Scorer):
    measure = "accuracy"

    def __init__(self, benchmark: Analogies, found: dict[str, Found]) -> None:
        super().__init__(benchmark, found)
        self._totals = Counter(benchmark.sections)
        self._section_of = list(compress(benchmark.sections, self.covered))

    def _covers(self, item: tuple[str, ...], found: dict[str, Found]) -> bool:
        """A word that is built from subwords can ask, but it has no row to be found as the answer."""
        return super()._covers(item, found) and bool(found[item[-1]].rows)

    def _outcomes(self, space: BaseSpace, metric: Metric, items: list[list[Found]]) -> Mask:
        queries = [Query("", tuple(map(Found.term, item, _SIGNS))) for item in items]
        places: dict[Found, int] = {}
        terms = np.array([[places.setdefault(word, len(places)) for word in item[:3]] for item in items])
        questions = Questions(
            points=points_of(space, queries, metric),
            vectors=term_vectors(space, [word.term() for word in places]),
            terms=terms,
            excluded=_padded([a.rows + b.rows + c.rows for a, b, c, _ in items]),
            answers=_padded([item[-1].rows for item in items]),
        )
        return answered(space.rows, metric, questions)

    def _summary(self, outcomes: Float64, chosen: Mask) -> float | None:
        return float(outcomes[chosen].mean()) if chosen.any() else None

    def _influences(self, outcomes: Float64) -> Float64:
        return outcomes

    def _protocol(self, space: BaseSpace) -> str:
        searched = f"all {counted(len(space), 'word')} but a, b and c"
        return f"share of questions where, of {searched}, d is the nearest to b − a + c{MATCHING}"

    def _sections(self, outcomes: Float64) -> tuple[Section, ...]:
        covered, correct = Counter(self._section_of), Counter(compress(self._section_of, outcomes))
        return tuple(
            Section(
                name,
                correct[name] / covered[name] if covered[name] else None,
                correct[name],
                covered[name],
                total,
            )
            for name, total in self._totals.items()
            if any(self._totals)
        )


def _padded(rows: list[tuple[int, ...]]) -> Ids:
    width = max(1, *map(len, rows))
    return np.array([ids + (NO_ROW,) * (width - len(ids)) for ids in rows], np.int64)
