"""Finds a benchmark's words, whatever their letter case, in every space that is scored."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from embexplore._support.text import counted, quote
from embexplore.feedback import notice
from embexplore.queries.lookup import match
from embexplore.queries.pairing import Pairing
from embexplore.queries.query import Term, term_vectors
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.vocabulary import fold


class Found(NamedTuple):
    word: str
    row: int | None  # The one that a query would use. None for a word that is built from subwords.
    rows: tuple[int, ...]  # That row and those of the word in other letter cases, in rising order.
    by: str  # "row", "alias" or "subwords". An alias that differs only in case counts as the row's own word.

    def term(self, weight: float = 1.0) -> Term:
        return Term(weight, self.word, self.row)


def find_words(pairing: Pairing, words: Iterable[str]) -> dict[str, Found]:
    """Those of `words` that have a vector with a direction in both spaces."""
    spaces, vocabulary = (pairing.before, pairing.after), pairing.before.vocabulary
    folded = {word: fold(word) for word in dict.fromkeys(words)}
    spellings: dict[str, set[int]] = {key: set() for key in folded.values()}
    for row, key in enumerate(map(fold, vocabulary)):
        if key in spellings:
            spellings[key].add(row)

    found = {}
    for word, key in folded.items():
        if (hit := match(vocabulary, None, word)) and hit.row is not None:
            rows = tuple(sorted(spellings[key] | {hit.row}))
            found[word] = Found(word, hit.row, rows, "row" if hit.row in spellings[key] else "alias")
        elif all(space.subwords and space.subwords(word) is not None for space in spaces):
            found[word] = Found(word, None, (), "subwords")
    return _with_directions(spaces, found) if found else {}


def _with_directions(spaces: Sequence[BaseSpace], found: dict[str, Found]) -> dict[str, Found]:
    terms = [one.term() for one in found.values()]
    usable = np.all([term_vectors(space, terms).any(axis=1) for space in spaces], axis=0)
    if zeros := list(compress(found, ~usable)):
        notice(
            f"No angle, so left out under both metrics: {counted(len(zeros), 'zero vector')}, "
            f"like {quote(zeros[0])}."
        )
    return dict(compress(found.items(), usable))
