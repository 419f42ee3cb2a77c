"""Chooses the queries and the pairs that stand for the vocabulary. Zero vectors are never chosen."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.checks import check_seed, whole_number
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.queries.sets import QuerySet, WordQueries, query_set
from embexplore.spaces.base import BaseSpace

SampleSize: TypeAlias = int | Literal["all"]

DEFAULT_SAMPLE = 2000
FEWEST_SAMPLED = 10
PAIR_BATCHES, PAIRS_PER_BATCH = 20, 1000
_FEWEST_WORDS = 30


class Sample(NamedTuple):
    queries: QuerySet
    kind: str  # "listed"; or "random" or "all", which come in a random order
    population: int | None  # How many they stand for. None for vectors, of which there could be any number.


def fewest_words(depth: int) -> int:
    """With fewer, a list of `depth` is so much of the vocabulary that chance alone keeps it."""
    return max(_FEWEST_WORDS, 4 * depth + 1)


class Sampler:
    def __init__(self, space: BaseSpace, seed: int, depth: int) -> None:
        self._space = space
        self.population = np.flatnonzero(space.rows.lengths > 0)
        self._word_stream, self._pair_stream = np.random.default_rng(check_seed(seed)).spawn(2)
        needed = fewest_words(depth)
        if len(self.population) < needed:
            raise OptionError(
                f"A vocabulary of {counted(len(self.population), 'word')} is too small to measure lists of {depth:,}: "
                f"load at least {needed:,} words{', or lower k' if needed > _FEWEST_WORDS else ''}."
            )

    def sample(
        self, size: SampleSize, queries: Iterable[str] | None = None, query_vectors: Any = None
    ) -> Sample:
        """All the listed words, or else a draw without replacement from the vectors or from the vocabulary."""
        pool = query_set(self._space, queries=queries, query_vectors=query_vectors)
        if pool is None:
            pool = WordQueries(self._space, self.population)
        pool = pool[np.flatnonzero(pool.source.rows.lengths[pool.ids] > 0)]
        if not len(pool):
            raise OptionError("The queries are zero vectors, which have no angle: give others.")
        population = len(self.population) if pool.are_words else None
        if queries is not None:
            return Sample(pool, "listed", population)
        count = len(pool) if size == "all" else whole_number("sample", size, FEWEST_SAMPLED, why="or 'all'")
        drawn = self._word_stream.choice(len(pool), min(count, len(pool)), replace=False)
        return Sample(pool[drawn], "random" if count < len(pool) else "all", population)

    def pairs(self) -> Ids:
        """(2, batch, pair): two different words each, all drawn independently."""
        count, shape = len(self.population), (PAIR_BATCHES, PAIRS_PER_BATCH)
        first = self._pair_stream.integers(count, size=shape)
        second = (first + self._pair_stream.integers(1, count, size=shape)) % count
        return self.population.take([first, second])
