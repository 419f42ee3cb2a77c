"""Two spaces whose rows stand for the same words: what every analysis compares."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.text import counted, quote
from embexplore.errors import OptionError, UnknownWordError
from embexplore.feedback import notice
from embexplore.queries.query import Query, QueryLike, no_map_error, resolve
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.vocabulary import Vocabulary


@dataclass(frozen=True)
class Pairing:
    """`before` and `after` share a vocabulary. `given` holds the spaces as they were handed in."""

    before: BaseSpace
    after: BaseSpace
    given: tuple[BaseSpace, BaseSpace]

    @property
    def is_reduction(self) -> bool:
        """Whether both come from one model, so that "before" and "after" are meant literally."""
        return self.before.model is self.after.model

    @property
    def times(self) -> tuple[str, str]:
        return ("before", "after") if self.is_reduction else ("in the first", "in the second")

    @property
    def headings(self) -> tuple[str, str]:
        if self.is_reduction:
            return f"Before: {self.before.title}", f"After: {self.after.title}"
        first, second = (f"{space.name} ({space.title})" for space in (self.before, self.after))
        return f"First: {first}", f"Second: {second}"

    def resolve(self, query: QueryLike) -> Query:
        if isinstance(query, Integral):
            query = resolve(self.given[0], query).label  # Row numbers count the first file's rows.
        try:
            resolved = resolve(self.before, query)
        except UnknownWordError:
            has, other = self.given if query in self.given[0] else self.given[::-1]
            if query not in has:
                raise
            problem = f"is in {has.name} but not in {other.name}: choose a word that both have"
            if query in other:
                problem = "shares its vector with another word in one model only: choose a word with its own"
            raise UnknownWordError(f"{quote(str(query))} {problem}.") from None
        if resolved.vector is not None and self.after.origin is not self.before.origin:
            raise no_map_error(self.after)
        if resolved.from_subwords and self.after.subwords is None:
            raise no_map_error(self.after)
        return resolved


def pair_up(first: BaseSpace, second: "BaseSpace | Pairing") -> Pairing:
    """Align two spaces on the words that both have. A pairing passes through, so that it is made only once."""
    if isinstance(second, Pairing):
        return second
    for space in (first, second):
        if not isinstance(space, BaseSpace):
            raise OptionError(f"{quote(str(space))} is not a Space: make one with load() or space.reduce().")
    if first.vocabulary is second.vocabulary:
        return Pairing(first, second, (first, second))

    first_ids, second_ids, vocabulary = _shared_rows(first.vocabulary, second.vocabulary)
    if not len(first_ids):
        raise OptionError(
            f"{first.name} and {second.name} share no words (their first are {quote(first.vocabulary[0])} and "
            f"{quote(second.vocabulary[0])}): compare files that spell their words alike."
        )
    notice(
        f"{first.name} ({counted(len(first), 'word')}) and {second.name} ({len(second):,}) "
        f"share {counted(len(first_ids), 'word')}: only those are searched."
    )
    keep_subwords = first.subwords is not None and second.subwords is not None
    before = first.subset(first_ids, vocabulary, keep_subwords=keep_subwords)
    after = second.subset(second_ids, vocabulary, keep_subwords=keep_subwords)
    return Pairing(before, after, (first, second))


def _shared_rows(first: Vocabulary, second: Vocabulary) -> tuple[Ids, Ids, Vocabulary]:
    """Rows matched one to one by any key, in the first's order, under the keys that find them in both."""
    keys, partner_keys = first.shared_keys(second)
    rows, partner_rows = first.rows_of_keys(keys), second.rows_of_keys(partner_keys)
    alias_counts = (keys >= len(first)).astype(np.int8) + (partner_keys >= len(second))
    own = alias_counts == 0
    names, partners, taken = np.arange(len(first)), np.full(len(first), -1), np.zeros(len(second), np.bool_)
    partners[rows[own]], taken[partner_rows[own]] = partner_rows[own], True

    rest = np.argsort(alias_counts, kind="stable")[np.count_nonzero(own) :]
    for key, row, partner in zip(
        keys[rest].tolist(), rows[rest].tolist(), partner_rows[rest].tolist(), strict=True
    ):
        if partners[row] < 0 and not taken[partner]:
            names[row], partners[row], taken[partner] = key, partner, True

    (shared,) = np.nonzero(partners >= 0)
    if len(shared) == len(first) and not first.alias_count:
        return shared, partners, first
    is_alias = (partners[rows] == partner_rows) & (names[rows] != keys)
    aliases = dict(
        zip(first.take(keys[is_alias]), np.searchsorted(shared, rows[is_alias]).tolist(), strict=True)
    )
    return shared, partners[shared], Vocabulary.of(first.take(names[shared]), aliases)
