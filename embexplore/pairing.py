"""Two spaces whose rows stand for the same words: what every analysis compares."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from embexplore.arrays import Ids
from embexplore.errors import OptionError, UnknownWordError
from embexplore.feedback import notice
from embexplore.query import Query, QueryLike, no_projection_error, resolve
from embexplore.space import Space
from embexplore.text import counted, quote
from embexplore.vocabulary import Vocabulary


@dataclass(frozen=True)
class Pairing:
    """`before` and `after` share a vocabulary. `given` holds the spaces as they were handed in."""

    before: Space
    after: Space
    given: tuple[Space, Space]

    @property
    def is_reduction(self) -> bool:
        """Whether both come from one model, so that "before" and "after" are meant literally."""
        return self.before.model is self.after.model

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
            for has, lacks in (self.given, self.given[::-1]):
                if query in has and query not in lacks:
                    message = f"{quote(str(query))} is in {has.name} but not in {lacks.name}"
                    raise UnknownWordError(f"{message}: choose a word that both have.") from None
            raise
        if resolved.vector is not None and self.after.origin is not self.before.origin:
            raise no_projection_error(self.after.title if self.is_reduction else self.after.name)
        if resolved.from_subwords and self.after.subwords is None:
            raise no_projection_error(self.after.title)
        return resolved


def pair_up(first: Space, second: "Space | Pairing") -> Pairing:
    """Align two spaces on the words that both have. A pairing passes through, so that it is made only once."""
    if isinstance(second, Pairing):
        return second
    for space in (first, second):
        if not isinstance(space, Space):
            raise OptionError(f"{quote(str(space))} is not a Space: make one with load() or space.reduce().")
    if first.vocabulary is second.vocabulary:
        return Pairing(first, second, (first, second))

    first_ids, second_ids = _shared_rows(first.vocabulary, second.vocabulary)
    if not len(first_ids):
        raise OptionError(
            f"{first.name} and {second.name} share no words (their first are {quote(first.vocabulary[0])} and "
            f"{quote(second.vocabulary[0])}): compare files that spell their words alike."
        )
    notice(
        f"{first.name} ({counted(len(first), 'word')}) and {second.name} ({len(second):,}) "
        f"share {counted(len(first_ids), 'word')}: only those are searched."
    )
    vocabulary = first.vocabulary if len(first_ids) == len(first) else first.vocabulary.subset(first_ids)
    keep_subwords = first.subwords is not None and second.subwords is not None
    before = first.subset(first_ids, vocabulary, keep_subwords=keep_subwords)
    after = second.subset(second_ids, vocabulary, keep_subwords=keep_subwords)
    return Pairing(before, after, (first, second))


def _shared_rows(first: Vocabulary, second: Vocabulary) -> tuple[Ids, Ids]:
    """Rows matched one to one by any key, in the first's order. A match of the rows' own words comes first."""
    keys_of_second = {key: (row, index >= len(second)) for index, (key, row) in enumerate(second.items())}
    matches = [
        (
            (index >= len(first)) + found[1],
            row,
            found[0],
        )  # How many of the two keys are aliases, then the rows.
        for index, (key, row) in enumerate(first.items())
        if (found := keys_of_second.get(key)) is not None
    ]
    partners = [-1] * len(first)
    taken = bytearray(len(second))
    for _, row, partner in sorted(matches):
        if partners[row] < 0 and not taken[partner]:
            partners[row], taken[partner] = partner, True
    second_ids = np.array(partners, np.int64)
    first_ids = np.flatnonzero(second_ids >= 0)
    return first_ids, second_ids[first_ids]
