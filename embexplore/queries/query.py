"""What a query is, and the point that it stands for in a space."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.checks import whole_number
from embexplore._support.text import counted, quote
from embexplore.errors import QueryError
from embexplore.queries.expression import parse_expression
from embexplore.queries.lookup import (
    match,
    match_as_typed,
    remarks_on_match,
    subwords_remark,
    unknown_word_error,
)
from embexplore.queries.remarks import Remark, give_notice
from embexplore.reduction import no_map_message
from embexplore.search.hits import NO_ROW
from embexplore.spaces.base import BaseSpace
from embexplore.spaces.picking import skipped_words
from embexplore.vectors.metrics import Metric, directions_of, lengths_of
from embexplore.vectors.rows import Rows
from embexplore.vectors.vocabulary import Vocabulary

# A word or an expression; a row number; or a vector in the original space's coordinates.
QueryLike: TypeAlias = "str | int | Sequence[float] | Floats | Query"

_CANCELLED = 1e-12
_SHORTEST_WITH_ANGLE = 1e-100  # Far below any float32, and far above where float64 squares underflow.


@dataclass(frozen=True, eq=False)
class Unpaired:
    """A word that two models both have, but not as one of the rows that they share."""

    vectors: Mapping[Rows, Float32]  # Its own vector in each of the two.
    ids: tuple[int, ...]  # The shared rows that are this word's in one of them.


class Term(NamedTuple):
    weight: float
    word: str
    row: int | None  # None for a word that is built from subwords, or is `unpaired`.
    remarks: tuple[Remark, ...] = ()
    unpaired: Unpaired | None = None


@dataclass(frozen=True, eq=False)
class Query:
    label: str
    terms: tuple[Term, ...] = ()
    vector: Float64 | None = None

    @property
    def is_word(self) -> bool:
        return len(self.terms) == 1 and self.terms[0].weight == 1.0

    @property
    def is_expression(self) -> bool:
        return self.vector is None and not self.is_word

    @property
    def own_ids(self) -> list[int]:
        """The rows that are left out of its answers."""
        ids = []
        for term in self.terms:
            if term.row is not None:
                ids.append(term.row)
            elif term.unpaired is not None:
                ids += term.unpaired.ids
        return ids

    @property
    def remarks(self) -> list[Remark]:
        return [remark for term in self.terms for remark in term.remarks]


def resolve(space: BaseSpace, query: QueryLike) -> Query:
    if isinstance(query, Query):
        return query
    if isinstance(query, str):
        return text_query(query, [space.vocabulary], partial(_term_of, space))
    if isinstance(query, Integral):
        return row_queries(space, np.array([whole_number("row", query, 0, len(space) - 1)]))[0]
    return _vector_query(space, query)


def text_query(text: str, vocabularies: Sequence[Vocabulary], term_of: Callable[[float, str], Term]) -> Query:
    """A word or an expression, whose words `term_of` looks up."""
    query = Query(text, tuple(term_of(weight, word) for weight, word in _weighted_words(text, vocabularies)))
    give_notice(query.remarks)
    return query


def _weighted_words(text: str, vocabularies: Sequence[Vocabulary]) -> list[tuple[float, str]]:
    if any(text in vocabulary or match_as_typed(vocabulary, text) for vocabulary in vocabularies):
        return [(1.0, text)]
    if not text.strip(" \t\r\n"):
        raise QueryError("The query is empty: give a word, or an expression such as 'king - man + woman'.")
    return parse_expression(text)


def _term_of(space: BaseSpace, weight: float, word: str) -> Term:
    if found := match(space.vocabulary, word):
        return Term(weight, word, found.row, tuple(remarks_on_match(space.vocabulary, word, found)))
    if can_build(space, word):
        return Term(weight, word, None, (subwords_remark(word),))
    raise unknown_word_error(space.vocabulary, word, space.name, skipped_words(space))


def can_build(space: BaseSpace, word: str) -> bool:
    """Whether subwords give the word a vector. It is an error if they do, and no map carries it here."""
    if space.subwords is not None:
        return space.subwords(word) is not None
    if space.parent is not None and can_build(space.parent, word):
        raise no_map_error(space)
    return False


def unknown_words(space: BaseSpace, text: str) -> list[str]:
    words = [word for _, word in _weighted_words(text, [space.vocabulary])]
    return [word for word in words if not match(space.vocabulary, word) and not can_build(space, word)]


def row_queries(space: BaseSpace, ids: Ids) -> list[Query]:
    words = zip(space.vocabulary.take(ids), ids.tolist(), strict=True)
    return [Query(word, (Term(1.0, word, row),)) for word, row in words]


def resolve_word(space: BaseSpace, query: QueryLike) -> Query:
    resolved = resolve(space, query)
    if not resolved.is_word:
        raise QueryError(
            f"{quote(resolved.label)} is not a single word.", command_hint="Use near or compare for it."
        )
    return resolved


def vector_of(space: BaseSpace, key: str) -> Float32:
    """What ``space[key]`` gives. A key of the vocabulary means its own row, even in a token table."""
    row = space.vocabulary.row_of(key) if isinstance(key, str) else None
    query = resolve_word(space, key if row is None else row)
    vector: Float32 = term_vectors(space, query.terms)[0].astype(np.float32)
    return vector


def _vector_query(space: BaseSpace, values: object) -> Query:
    try:
        vector = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        vector = np.empty(())
    if vector.ndim != 1:
        raise QueryError(
            f"{quote(str(values))} is no query: give a word, an expression, a row number or one vector "
            "(near_many takes several)."
        )
    shown = ", ".join(f"{value:g}" for value in vector[:3]) + (", …" if len(vector) > 3 else "")
    return Query(f"({shown})", vector=checked_vectors(space, vector))


def checked_vectors(space: BaseSpace, values: object) -> Float64:
    """One vector or many of the original space, which must be fit to be carried into `space`."""
    if space.origin.parent is not None:
        raise no_map_error(space)
    try:
        vectors = np.array(values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise QueryError(f"{quote(str(values))} is not a vector, or rows of numbers of one length.") from None
    if vectors.shape[-1] != space.origin.dims:
        raise QueryError(
            f"The vector has {counted(vectors.shape[-1], 'number')}: give {space.origin.dims}, "
            "one for each dimension of the original space"
            + (", which is then reduced like a word." if space.origin is not space else ".")
        )
    if not (fits := np.abs(vectors) <= np.finfo(np.float32).max).all():
        raise QueryError(f"The vector holds {vectors[~fits][0]}: give finite numbers that fit float32.")
    return vectors


def no_map_error(space: BaseSpace) -> QueryError:
    """For a vector that is no row of a space, where nothing leads into it from the original."""
    if (reduction := space.origin.reduction) is not None:
        return QueryError(no_map_message(reduction.method))
    return QueryError(f"No map carries a vector into {quote(space.name)}: ask with a word or an expression.")


def excluded_ids(queries: Sequence[Query]) -> Ids:
    """(queries, any), padded with NO_ROW."""
    own = [query.own_ids for query in queries]
    width = max(map(len, own))
    return np.array([ids + [NO_ROW] * (width - len(ids)) for ids in own], np.int64).reshape(len(own), width)


def term_vectors(space: BaseSpace, terms: Sequence[Term]) -> Float64:
    # Analogies repeat their words, and a reduced row takes work to make, so each row is read once.
    # A term with no row holds row 0 until its own vector is put in.
    places: dict[int, int] = {}
    picks = [places.setdefault(term.row or 0, len(places)) for term in terms]
    vectors = space.rows[np.array(list(places))][picks].astype(np.float64)
    for index, term in enumerate(terms):
        if term.unpaired is not None:
            vectors[index] = term.unpaired.vectors[space.rows]
        elif term.row is None and space.subwords is not None:
            vectors[index] = space.subwords(term.word)
    return vectors


def points_of(space: BaseSpace, queries: Sequence[Query], metric: Metric) -> Float64:
    """(queries, dims). Only an expression's point depends on the metric."""
    words = [index for index, query in enumerate(queries) if query.is_word]
    if words and len(words) == len(queries):
        return term_vectors(space, [query.terms[0] for query in queries])
    points = np.empty((len(queries), space.dims))
    if words:
        points[words] = term_vectors(space, [queries[index].terms[0] for index in words])
    if free := [index for index, query in enumerate(queries) if query.vector is not None]:
        points[free] = space.from_origin(np.array([queries[index].vector for index in free]))
    if sums := [index for index, query in enumerate(queries) if query.is_expression]:
        expressions = [queries[index] for index in sums]
        if metric.needs_direction:
            points[sums] = _sums(space, expressions, of_directions=True)
        else:
            # Summed first and projected after, so that PCA's mean is subtracted once.
            points[sums] = space.from_origin(_sums(space.origin, expressions, of_directions=False))
    return points


def _sums(space: BaseSpace, queries: Sequence[Query], *, of_directions: bool) -> Float64:
    terms = [term for query in queries for term in query.terms]
    vectors = term_vectors(space, terms)
    if of_directions:
        vectors = directions_of(vectors)
    vectors *= np.array([term.weight for term in terms])[:, None]
    starts = np.cumsum([0, *(len(query.terms) for query in queries[:-1])])
    sums: Float64 = np.add.reduceat(vectors, starts)
    # What rounding leaves of terms that cancel must not pass for a direction.
    sums[lengths_of(sums) < _CANCELLED * np.add.reduceat(lengths_of(vectors), starts)] = 0.0
    return sums


def require_directions(space: BaseSpace, queries: Sequence[Query], points: Floats) -> None:
    """Refuse a query that has no angle, or that has a word without one."""
    labels = [
        queries[index].label for index in np.flatnonzero(lengths_of(points) < _SHORTEST_WITH_ANGLE).tolist()
    ]
    if terms := [term for query in queries if query.is_expression for term in query.terms]:
        labels += [terms[index].word for index in np.flatnonzero(~term_vectors(space, terms).any(axis=1))]
    if labels:
        raise QueryError(
            f"{quote(labels[0])} is a zero vector ({space.title}), so it has no angle and no cosine neighbours: "
            "try another query.",
            command_hint="Ask near for its Euclidean neighbours.",
        )
