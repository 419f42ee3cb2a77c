"""Two spaces whose rows stand for the same words: what every analysis compares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from embexplore._support.arrays import Float32, Ids
from embexplore._support.text import counted, quote
from embexplore.errors import OptionError, UnknownWordError
from embexplore.feedback import notice
from embexplore.queries.lookup import (
    Match,
    borrowed_remark,
    is_borrowed,
    match,
    match_as_typed,
    query_for,
    remarks_on_match,
    subwords_remark,
    unknown_word_error,
)
from embexplore.queries.naming import named_apart
from embexplore.queries.query import (
    Query,
    QueryLike,
    Term,
    Unpaired,
    can_build,
    no_map_error,
    resolve,
    text_query,
)
from embexplore.queries.remarks import Remark, built_from_subwords, remarks_on
from embexplore.queries.shared_words import shared_words
from embexplore.queries.suggestions import did_you_mean
from embexplore.spaces.base import BaseSpace
from embexplore.spaces.picking import skipped_words


@dataclass(frozen=True)
class Pairing:
    """`before` and `after` share a vocabulary. `given` holds the spaces as they were handed in."""

    before: BaseSpace
    after: BaseSpace
    given: tuple[BaseSpace, BaseSpace]
    given_ids: tuple[Ids, Ids] | None = None  # Their rows that are shared. None if they had one vocabulary.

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

    def remarks(self, queries: Iterable[Query] = ()) -> tuple[Remark, ...]:
        """What an answer to these queries must say, about their words and about the two spaces."""
        return remarks_on((remark for query in queries for remark in query.remarks), *self.given)

    def resolve(self, query: QueryLike) -> Query:
        if self.given_ids is not None and isinstance(query, Integral):
            query = self._text_for(resolve(self.given[0], query).label)  # It counts the first file's rows.
        if self.given_ids is not None and isinstance(query, str):
            return text_query(query, [space.vocabulary for space in self.given], self._term_of)

        resolved = resolve(self.before, query)
        if resolved.vector is not None and self.after.origin is not self.before.origin:
            raise no_map_error(self.after)
        if built_from_subwords(resolved.remarks) and self.after.subwords is None:
            raise no_map_error(self.after)
        return resolved

    def _text_for(self, key: str) -> str:
        """What to type for a key of the first model."""
        first, second = (space.vocabulary for space in self.given)
        if first.token_scheme != second.token_scheme and (word := first.word_of(key)) is not None:
            return word
        return query_for(first, key)

    def matches(self, word: str) -> list[Match | None]:
        """Where each of two models has a word. It is read in another way only if neither has it as typed."""
        vocabularies, shared = [space.vocabulary for space in self.given], self.before.vocabulary
        matches = [match_as_typed(vocabulary, word) for vocabulary in vocabularies]
        if any(matches) or (other := match(shared, word)) is None:
            return matches
        matches = [match_as_typed(vocabulary, query_for(shared, other.key)) for vocabulary in vocabularies]
        return [None if found is None else found._replace(by=other.by) for found in matches]

    def _term_of(self, weight: float, word: str) -> Term:
        matches = self.matches(word)
        for space, found in zip(self.given, matches, strict=True):
            if found is None and not can_build(space, word):
                raise self._unknown_word_error(word, matches)
        term = self.term_at(weight, word, matches)
        said = [
            _remarks_in(space, word, found, is_paired=term.unpaired is None)
            for space, found in zip(self.given, matches, strict=True)
        ]
        remarks = [remark for remark in said[0] if remark in said[1]]
        for which, own, others in (("first", said[0], said[1]), ("second", said[1], said[0])):
            remarks += [
                remark._replace(text=f"In the {which} model, {remark.text}")
                for remark in own
                if remark not in others
            ]
        return term._replace(remarks=tuple(remarks))

    def term_at(self, weight: float, word: str, matches: Sequence[Match | None]) -> Term:
        """The shared row that both matches point to. Failing that, the word keeps its own vector in each."""
        assert self.given_ids is not None
        places = [
            [] if found is None else np.flatnonzero(ids == found.row).tolist()
            for ids, found in zip(self.given_ids, matches, strict=True)
        ]
        if places[0] and places[0] == places[1]:
            return Term(weight, word, places[0][0])
        vectors = {
            part.rows: _vector_in(part, whole, word, found)
            for part, whole, found in zip((self.before, self.after), self.given, matches, strict=True)
        }
        return Term(weight, word, None, unpaired=Unpaired(vectors, (*places[0], *places[1])))

    def _unknown_word_error(self, word: str, matches: Sequence[Match | None]) -> UnknownWordError:
        shared = self.before.vocabulary
        if not any(matches):
            names = " and ".join(space.name for space in self.given)
            return unknown_word_error(shared, word, f"shared by {names}", skipped_words(self.before))
        has, lacks = self.given if matches[0] else self.given[::-1]
        key = shared.key_like(word)
        remedy = (
            "choose a word that both have." if key is None else did_you_mean([shared.word_of(key) or key])
        )
        return UnknownWordError(f"{quote(word)} is in {has.name} but not in {lacks.name}: {remedy}")


def _remarks_in(space: BaseSpace, word: str, found: Match | None, *, is_paired: bool) -> list[Remark]:
    if found is None:
        return [subwords_remark(word)]
    vocabulary = space.vocabulary
    remarks = remarks_on_match(vocabulary, word, found)
    # An alias in another case is usually the same word. Here the other model tells the two apart.
    if not is_paired and vocabulary[found.row] != found.key and not is_borrowed(vocabulary, found):
        remarks.append(borrowed_remark(vocabulary, word, found))
    return remarks


def _vector_in(part: BaseSpace, whole: BaseSpace, word: str, found: Match | None) -> Float32:
    """A word of `whole` in the coordinates of its shared `part`, which was centred on other rows."""
    if whole.preparation is not None and part.preparation is not None:
        loaded = _vector_in(part.preparation.before, whole.preparation.before, word, found)
        vector = part.preparation.projection(loaded[None])[0]
    elif found is not None:
        vector = whole.rows[np.array([found.row])][0]
    else:
        assert whole.subwords is not None
        vector = whole.subwords(word)
    return np.asarray(vector, np.float32)


def pair_up(first: BaseSpace, second: "BaseSpace | Pairing") -> Pairing:
    """Align two spaces on the words that both have. A pairing passes through, so that it is made only once."""
    if isinstance(second, Pairing):
        return second
    for space in (first, second):
        if not isinstance(space, BaseSpace):
            raise OptionError(f"{quote(str(space))} is not a Space: make one with load() or space.reduce().")
    if first.vocabulary is second.vocabulary:
        return Pairing(first, second, (first, second))

    first, second = named_apart(first, second)
    first_ids, second_ids, vocabulary = shared_words(first.vocabulary, second.vocabulary)
    if not len(first_ids):
        raise OptionError(
            f"{first.name} and {second.name} share no words (their first are {quote(first.vocabulary[0])} and "
            f"{quote(second.vocabulary[0])}): compare files that spell their words alike."
        )
    if len(first_ids) < max(len(first), len(second)):
        notice(
            f"{first.name} ({counted(len(first), 'word')}) and {second.name} ({len(second):,}) "
            f"share {counted(len(first_ids), 'word')}: only those are searched."
        )
    keep_subwords = first.subwords is not None and second.subwords is not None
    before = first.subset(first_ids, vocabulary, keep_subwords=keep_subwords)
    after = second.subset(second_ids, vocabulary, keep_subwords=keep_subwords)
    return Pairing(before, after, (first, second), (first_ids, second_ids))
