"""The kinds of query set that many-query work takes, and their registry."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from os import PathLike
from typing import Any, Self

import numpy as np

from embexplore._support.arrays import Floats, Ids
from embexplore._support.text import counted, listing
from embexplore.errors import OptionError
from embexplore.loading import load_model, model_from_arrays
from embexplore.queries.lookup import rows_of
from embexplore.queries.query import Query, checked_vectors, no_map_error, row_queries
from embexplore.spaces.base import BaseSpace


class QuerySet(ABC):
    """Some rows of `source`, each asked as a query."""

    are_words: bool  # Whether they are rows of the space that is searched.

    def __init__(self, source: BaseSpace, ids: Ids) -> None:
        self.source = source
        self.ids = ids

    @classmethod
    @abstractmethod
    def of(cls, space: BaseSpace, given: Any) -> Self:
        """The queries that the user has `given` for a search of `space`."""

    @abstractmethod
    def points(self, space: BaseSpace) -> Floats:
        """(queries, dims) in the space that they were given for, or in one that has the same words."""

    @abstractmethod
    def excluded(self) -> Ids:
        """(queries, any): the rows that each leaves out of its answers."""

    @abstractmethod
    def queries(self, space: BaseSpace) -> list[Query]:
        """The same queries, one by one."""

    def labels(self) -> list[str]:
        return self.source.vocabulary.take(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: slice | Ids) -> Self:
        return type(self)(self.source, self.ids[which])


class WordQueries(QuerySet):
    """Words of the vocabulary. Each stands where its own row does, and leaves that row out."""

    are_words = True

    @classmethod
    def of(cls, space: BaseSpace, given: Iterable[str]) -> Self:
        return cls(space, rows_of(space.vocabulary, given, option="queries"))

    def points(self, space: BaseSpace) -> Floats:
        return space.rows[self.ids]

    def excluded(self) -> Ids:
        return self.ids[:, None]

    def queries(self, space: BaseSpace) -> list[Query]:
        return row_queries(space, self.ids)


class VectorQueries(QuerySet):
    """New vectors of the same model. They go through the reduction, are not rounded, and leave no row out."""

    are_words = False

    @classmethod
    def of(cls, space: BaseSpace, given: Any) -> Self:
        """`given` is a matrix, a space, or anything that `load` opens."""
        if isinstance(given, BaseSpace):
            source = given if given.preparation is None else given.loaded  # `points` prepares them.
        elif isinstance(given, str | PathLike) or hasattr(given, "index_to_key"):
            source = BaseSpace.of(load_model(given))
        else:
            matrix = np.atleast_2d(
                given if isinstance(given, np.ndarray) else checked_vectors(space.loaded, given)
            )
            source = BaseSpace.of(model_from_arrays(map(str, range(len(matrix))), matrix))
        width = space.model.matrix.shape[1]
        if source.dims != width:
            raise OptionError(
                f"has vectors of {counted(source.dims, 'dimension')}, but {space.name} has {width:,}: "
                "give queries from the same model, before any reduction.",
                option="query_vectors",
            )
        return cls(source, np.arange(len(source)))

    def points(self, space: BaseSpace) -> Floats:
        if space.loaded.parent is not None:
            raise no_map_error(space.loaded)
        return space.from_model(self.source.rows[self.ids])

    def excluded(self) -> Ids:
        return np.empty((len(self), 0), np.int64)

    def queries(self, space: BaseSpace) -> list[Query]:
        vectors = self.points(space.origin)
        return [Query(label, vector=vector) for label, vector in zip(self.labels(), vectors, strict=True)]


QUERY_SETS: dict[str, type[QuerySet]] = {
    "queries": WordQueries,
    "query_vectors": VectorQueries,
}  # by argument


def query_set(space: BaseSpace, **arguments: Any) -> QuerySet | None:
    """The set that one of these arguments gives, if any does."""
    given = [name for name, value in arguments.items() if value is not None]
    if len(given) > 1:
        raise OptionError(f"{listing(given)} each set the queries: give only one of them.")
    return QUERY_SETS[given[0]].of(space, arguments[given[0]]) if given else None
