"""What a query is, and the point that it stands for in a space."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, TypeAlias

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.checks import whole_number
from embexplore._support.text import counted, quote
from embexplore.errors import QueryError
from embexplore.queries.expression import parse_expression
from embexplore.queries.lookup import find, match
from embexplore.reduction import no_map_message
from embexplore.search.hits import NO_ROW
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import Metric, directions_of, lengths_of

# A word or an expression; a row number; or a vector in the original space's coordinates.
QueryLike: TypeAlias = "str | int | Sequence[float] | Floats | Query"

_CANCELLED = 1e-12
_SHORTEST_WITH_ANGLE = 1e-100  # Far below any float32, and far above where float64 squares underflow.


class Term(NamedTuple):
    weight: float
    word: str
    row: int | None  # None for a word that is built from subwords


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
        return [term.row for term in self.terms if term.row is not None]

    @property
    def from_subwords(self) -> list[str]:
        return [term.word for term in self.terms if term.row is None]


def resolve(space: BaseSpace, query: QueryLike) -> Query:
    if isinstance(query, Query):
        return query
    if isinstance(query, str):
        if not query.strip(" \t\r\n") and query not in space.vocabulary:
            raise QueryError(
                "The query is empty: give a word, or an expression such as 'king - man + woman'."
            )
        terms = _terms_of(space, query)
        return Query(
            query,
            tuple(
                Term(w, word, find(space.vocabulary, space.subwords, word, space.name)) for w, word in terms
            ),
        )
    if isinstance(query, Integral):
        return row_queries(space, np.array([whole_number("row", query, 0, len(space) - 1)]))[0]
    return _vector_query(space, query)


def _terms_of(space: BaseSpace, text: str) -> list[tuple[float, str]]:
    return [(1.0, text)] if text in space.vocabulary else parse_expression(text)


def unknown_words(space: BaseSpace, text: str) -> list[str]:
    return [
        word for _, word in _terms_of(space, text) if match(space.vocabulary, space.subwords, word) is None
    ]


def row_queries(space: BaseSpace, ids: Ids) -> list[Query]:
    words = zip(space.vocabulary.take(ids), ids.tolist(), strict=True)
    return [Query(word, (Term(1.0, word, row),)) for word, row in words]


def resolve_word(space: BaseSpace, query: QueryLike) -> Query:
    resolved = resolve(space, query)
    if not resolved.is_word:
        raise QueryError(f"{quote(resolved.label)} is not a single word: use near or compare for it.")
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
    places: dict[int, int] = {}  # Analogies repeat their words, and a reduced row takes work to make.
    picks = [places.setdefault(term.row or 0, len(places)) for term in terms]
    vectors = space.rows[np.array(list(places))].astype(np.float64)[picks]
    for index, term in enumerate(terms):
        if term.row is None and space.subwords is not None:
            vectors[index] = space.subwords(term.word)
    return vectors


def points_of(space: BaseSpace, queries: Sequence[Query], metric: Metric) -> Float64:
    """(queries, dims). Only an expression's point depends on the metric."""
    points = np.empty((len(queries), space.dims))
    if words := [index for index, query in enumerate(queries) if query.is_word]:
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
            "ask near for its Euclidean ones."
        )
