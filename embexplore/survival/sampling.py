"""Chooses the words and the pairs that stand for the vocabulary. Zero vectors are never chosen."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.checks import check_seed, whole_number
from embexplore._support.text import counted
from embexplore.errors import OptionError
from embexplore.queries.lookup import rows_of
from embexplore.space import Space

SampleSize: TypeAlias = int | Literal["all"]

DEFAULT_SAMPLE = 2000
FEWEST_SAMPLED = 10
PAIR_BATCHES, PAIRS_PER_BATCH = 20, 1000
_FEWEST_WORDS = 30


class Sampler:
    def __init__(self, space: Space, seed: int, depth: int) -> None:
        self._space = space
        self.population = np.flatnonzero(space.rows.lengths > 0)
        self._word_stream, self._pair_stream = np.random.default_rng(check_seed(seed)).spawn(2)
        # With fewer, a list is so much of the vocabulary that chance alone keeps it.
        needed = max(_FEWEST_WORDS, 4 * depth + 1)
        if len(self.population) < needed:
            raise OptionError(
                f"A vocabulary of {counted(len(self.population), 'word')} is too small to measure lists of {depth:,}: "
                f"load at least {needed:,} words{', or lower k' if needed > _FEWEST_WORDS else ''}."
            )

    def words(self, sample: SampleSize, queries: Iterable[str] | None = None) -> Ids:
        """The rows of `queries`, or else a draw without replacement, in random order."""
        if queries is not None:
            ids = np.intersect1d(rows_of(self._space.vocabulary, queries, option="queries"), self.population)
            if not len(ids):
                raise OptionError("The listed words are zero vectors, which have no angle: list others.")
            return ids
        size = len(self.population)
        if sample != "all":
            size = min(size, whole_number("sample", sample, FEWEST_SAMPLED, why="or 'all'"))
        return self._word_stream.choice(self.population, size, replace=False)

    def pairs(self) -> Ids:
        """(2, batch, pair): two different words each, all drawn independently."""
        count, shape = len(self.population), (PAIR_BATCHES, PAIRS_PER_BATCH)
        first = self._pair_stream.integers(count, size=shape)
        second = (first + self._pair_stream.integers(1, count, size=shape)) % count
        return self.population.take([first, second])
