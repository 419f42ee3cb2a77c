"""Finds a benchmark's words, whatever their letter case, in every space that is scored."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from embexplore._support.text import counted, quote
from embexplore.feedback import notice
from embexplore.queries.lookup import is_borrowed, match
from embexplore.queries.pairing import Pairing
from embexplore.queries.query import Term, Unpaired, term_vectors
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.vocabulary import fold


class Found(NamedTuple):
    word: str
    row: (
        int | None
    )  # The one that a query would use. None for a word that is built from subwords, or unpaired.
    rows: tuple[int, ...]  # That row and those of the word in other letter cases, in rising order.
    by: str  # "row", "alias" or "subwords". An alias that differs only in case counts as the row's own word.
    unpaired: Unpaired | None = None

    def term(self, weight: float = 1.0) -> Term:
        return Term(weight, self.word, self.row, (), self.unpaired)


def find_words(pairing: Pairing, spaces: Sequence[BaseSpace], words: Iterable[str]) -> dict[str, Found]:
    """Those of `words` that have a vector with a direction in all `spaces`, which are on the pairing's words."""
    vocabulary = pairing.before.vocabulary
    asked = dict.fromkeys(words)
    rows_in_any_case: dict[str, set[int]] = {fold(word): set() for word in asked}
    scheme = vocabulary.token_scheme
    for row, word in enumerate(vocabulary if scheme is None else map(scheme.word_of, vocabulary)):
        if word is not None and (folded := fold(word)) in rows_in_any_case:
            rows_in_any_case[folded].add(row)

    found = {
        word: one for word in asked if (one := _find(pairing, spaces, word, rows_in_any_case[fold(word)]))
    }
    return _with_directions(spaces, found) if found else {}


def _find(pairing: Pairing, spaces: Sequence[BaseSpace], word: str, rows: set[int]) -> Found | None:
    """`rows` are those that spell the word in any letter case."""
    vocabulary = pairing.before.vocabulary
    hit = match(vocabulary, word)
    if hit is not None and hit.by != "piece":
        by = "alias" if is_borrowed(vocabulary, hit) and hit.row not in rows else "row"
        return Found(word, hit.row, tuple(sorted(rows | {hit.row})), by)

    if pairing.given_ids is None:
        can_be_built = all(_has_subwords(space, word) for space in spaces)
        return Found(word, None, (), "subwords") if can_be_built else None

    # The word is no shared row, but each of the two models may still have a vector for it.
    matches = pairing.matches(word)
    for space, one in zip(pairing.given, matches, strict=True):
        if one is None and not _has_subwords(space, word):
            return None
        if one is not None and (one.by == "piece" or is_borrowed(space.vocabulary, one)):
            return None
    term = pairing.term_at(1.0, word, matches)
    return Found(word, term.row, tuple(sorted(rows)), "row" if all(matches) else "subwords", term.unpaired)


def _has_subwords(space: BaseSpace, word: str) -> bool:
    return space.subwords is not None and space.subwords(word) is not None


def _with_directions(spaces: Sequence[BaseSpace], found: dict[str, Found]) -> dict[str, Found]:
    terms = [one.term() for one in found.values()]
    usable = np.all([term_vectors(space, terms).any(axis=1) for space in spaces], axis=0)
    if zeros := list(compress(found, ~usable)):
        notice(
            f"No angle, so left out under both metrics: {counted(len(zeros), 'zero vector')}, "
            f"like {quote(zeros[0])}."
        )
    return dict(compress(found.items(), usable))
