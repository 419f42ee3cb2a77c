"""The nearest words to one query or to many."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore._support.checks import whole_number
from embexplore._support.parallel import spans
from embexplore._support.text import counted, quote
from embexplore.analysis.neighbors import Neighbors
from embexplore.errors import OptionError, QueryError
from embexplore.feedback import notice, progress
from embexplore.queries.lookup import refuse_table, rows_of
from embexplore.queries.query import (
    Query,
    QueryLike,
    excluded_ids,
    points_of,
    require_directions,
    resolve,
    term_vectors,
)
from embexplore.queries.remarks import remarks_on
from embexplore.queries.sets import QuerySet, WordQueries, query_set
from embexplore.search.hits import NO_ROW, Hits
from embexplore.search.nearest import nearest, nearest_to_each_row
from embexplore.search.ranking import Ranking
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import COSINE, METRICS, Metric, directions_of, metric_named
from embexplore.vectors.rows import Rows, SubsetRows

COSMUL = "cosmul"
_HITS_AT_ONCE = 2**18
_MOST_MUTUAL_HITS = 2**23  # A mutual search holds all its lists at once, at about 100 bytes a hit.
_POINT_VALUES_AT_ONCE = 2**23


def near_many(
    space: BaseSpace,
    queries: Iterable[QueryLike] | None,
    k: int,
    metric_names: Sequence[str],
    among: Iterable[str] | None,
    cosmul: bool,
    *,
    query_vectors: Any = None,
) -> Iterator[Neighbors]:
    """Checks the arguments and looks up every word now. The search runs as the lists are taken.

    With neither `queries` nor `query_vectors`, every word is a query.
    """
    metrics = list(dict.fromkeys(map(metric_named, metric_names)))
    if not metrics:
        raise OptionError(f"is empty: choose from {', '.join(METRICS)}.", option="metric")
    if cosmul and metrics != [COSINE]:
        raise OptionError("multiplies cosines: leave the metric at cosine, or drop it.", option="cosmul")
    if queries is not None and query_vectors is not None:
        raise OptionError("sets the queries: give no others beside it.", option="query_vectors")
    if isinstance(queries, str):
        raise QueryError(f"{quote(queries)} is one query: put it in a list, or use near.")
    refuse_table(queries, option="queries")

    search = _Search(space, among, metrics, whole_number("k", k, 1), cosmul)
    if queries is not None:
        return search.answer_listed([resolve(space, query) for query in queries])
    vectors = query_set(space, query_vectors=query_vectors)
    if vectors is not None:
        vectors[:1].queries(space)  # A space that no map leads into refuses them now.
        return search.answer_set(vectors)
    return search.answer_every_word()


class _Search:
    """Answers queries a batch at a time, from all rows of a space or from those of the words `among`."""

    def __init__(
        self, space: BaseSpace, among: Iterable[str] | None, metrics: Sequence[Metric], k: int, cosmul: bool
    ) -> None:
        self._space, self._metrics, self._cosmul = space, metrics, cosmul
        self._among = None if among is None else rows_of(space.vocabulary, among, option="among")
        self._rows: Rows = space.rows if self._among is None else SubsetRows(space.rows, self._among)
        self._space_remarks = remarks_on([], space)
        self._has_word_remarks = False
        self._refuses_zeros = True
        self._k = min(k, self._rows.count)
        self._needs_direction = any(metric.needs_direction for metric in metrics)
        self._batch_size = max(
            1, min(_HITS_AT_ONCE // self._k, _POINT_VALUES_AT_ONCE // space.rows.source_dims)
        )

    def answer_listed(self, queries: list[Query]) -> Iterator[Neighbors]:
        self._has_word_remarks = any(query.remarks for query in queries)
        batches = _batches(queries, self._batch_size)
        with progress("Searching", len(batches)) as advance:
            for batch in batches:
                yield from self._answer(batch)
                advance(1)

    def answer_set(self, queries: QuerySet) -> Iterator[Neighbors]:
        self._refuses_zeros = not queries.are_words  # Among all words, a zero vector just gets an empty list.
        parts = spans(len(queries), self._batch_size)
        with progress("Searching", len(parts)) as advance:
            for span in parts:
                yield from self._answer(queries[span].queries(self._space))
                advance(1)

    def answer_every_word(self) -> Iterator[Neighbors]:
        space = self._space
        if self._needs_direction and len(zeros := space.rows.zero_ids):
            first = quote(space.vocabulary[int(zeros[0])])
            notice(f"No angle, so no cosine neighbours: {counted(len(zeros), 'zero vector')}, like {first}.")
        words = WordQueries(space, np.arange(len(space)))
        hit_count = len(space) * self._k * len(self._metrics)
        if self._among is not None or self._cosmul or hit_count > _MOST_MUTUAL_HITS:
            yield from self.answer_set(words)
            return

        found = nearest_to_each_row(space.rows, self._metrics, self._k)
        parts = spans(len(words), self._batch_size)
        with progress("Listing", len(parts)) as advance:
            for span in parts:
                hits = [Hits(ids[span], keys[span]) for ids, keys in found]
                yield from self._lists(words[span].queries(space), hits)
                advance(1)

    def _points(self, queries: Sequence[Query], metrics: Sequence[Metric]) -> Float64:
        """For metrics that give the queries the same points."""
        points = points_of(self._space, queries, metrics[0])
        if self._refuses_zeros and any(metric.needs_direction for metric in metrics):
            require_directions(self._space, queries, points)
        return points

    def _answer(self, queries: Sequence[Query]) -> Iterator[Neighbors]:
        if self._cosmul:
            self._points(queries, self._metrics)  # Only to refuse a query that has no angle.
            return map(self._by_cosmul, queries)
        groups = _grouped_by_length(queries)
        if len(groups) == 1:
            return self._lists(queries, self._hits(queries))
        shape = (len(queries), self._k)
        found = [Hits(np.empty(shape, np.int64), np.empty(shape)) for _ in self._metrics]
        for places in groups:
            for hits, part in zip(found, self._hits([queries[place] for place in places]), strict=True):
                hits.ids[places], hits.keys[places] = part
        return self._lists(queries, found)

    def _hits(self, queries: Sequence[Query]) -> list[Hits]:
        """For each metric. Metrics that give the queries the same points share one search."""
        groups = [self._metrics]
        if any(query.is_expression for query in queries):
            groups = [
                [metric for metric in self._metrics if metric.needs_direction],
                [metric for metric in self._metrics if not metric.needs_direction],
            ]
        excluded = self._searched_ids(excluded_ids(queries))
        found: dict[Metric, Hits] = {}
        for group in filter(None, groups):
            points = self._points(queries, group)
            found.update(zip(group, nearest(self._rows, points, group, self._k, excluded), strict=True))
        return [found[metric] for metric in self._metrics]

    def _lists(self, queries: Sequence[Query], found: Sequence[Hits]) -> Iterator[Neighbors]:
        """Each query's lists in turn, from each metric's hits."""
        by_metric = [
            self._lists_by(metric, queries, hits) for metric, hits in zip(self._metrics, found, strict=True)
        ]
        return chain.from_iterable(zip(*by_metric, strict=True))

    def _lists_by(self, metric: Metric, queries: Sequence[Query], hits: Hits) -> Iterator[Neighbors]:
        filled = hits.ids != NO_ROW
        ids = self._space_ids(hits.ids[filled])
        words, scores = self._space.vocabulary.take(ids), metric.scores(hits.keys[filled]).tolist()
        id_list, start = ids.tolist(), 0
        for query, stop in zip(queries, filled.sum(axis=1).cumsum().tolist(), strict=True):
            yield self._result(query, metric.name, words[start:stop], scores[start:stop], id_list[start:stop])
            start = stop

    def _by_cosmul(self, query: Query) -> Neighbors:
        if query.vector is not None or any(abs(term.weight) != 1 for term in query.terms):
            raise QueryError(f"cosmul cannot take {quote(query.label)}: use only words joined by + and -.")
        terms = term_vectors(self._space, query.terms)
        if not terms.any(axis=1).all():
            return self._result(query, COSMUL, [], [], [])  # Only a search of all words gets here.
        signs = [int(term.weight) for term in query.terms]
        excluded = self._searched_ids(np.array(query.own_ids, np.int64))
        estimates = list(self._rows.estimate_cosines(directions_of(terms)))
        ranking = Ranking.by_cosmul(self._rows, terms, signs, estimates, excluded[excluded != NO_ROW])
        ids, keys = ranking.top(self._k)
        ids = self._space_ids(ids)
        return self._result(query, COSMUL, self._space.vocabulary.take(ids), keys.tolist(), ids.tolist())

    def _result(
        self, query: Query, metric: str, words: list[str], scores: list[float], ids: list[int]
    ) -> Neighbors:
        remarks = self._space_remarks
        if self._has_word_remarks:
            remarks = remarks_on([*query.remarks, *remarks])
        return Neighbors(query.label, metric, words, scores, ids, remarks, self._has_word_remarks)

    def _searched_ids(self, ids: Ids) -> Ids:
        """The space's row numbers as those of the searched rows, or NO_ROW for one that is not searched."""
        if self._among is None:
            return ids
        places = np.minimum(np.searchsorted(self._among, ids), len(self._among) - 1)
        return np.where(self._among[places] == ids, places, NO_ROW)

    def _space_ids(self, ids: Ids) -> Ids:
        return ids if self._among is None else self._among[ids]


def _batches(queries: list[Query], size: int) -> list[list[Query]]:
    """Runs of queries with about `size` terms in all, since each term takes a vector's room."""
    batches: list[list[Query]] = []
    room = 0
    for query in queries:
        if room <= 0:
            batches.append([])
            room = size
        batches[-1].append(query)
        room -= max(1, len(query.terms))
    return batches


def _grouped_by_length(queries: Sequence[Query]) -> list[list[int]]:
    """The places of the queries with up to 3 terms, with 4 to 7, with 8 to 15, and so on.

    A search finds as many spare rows as its longest query leaves out, and does so for all its queries.
    """
    groups: dict[int, list[int]] = {}
    for place, query in enumerate(queries):
        groups.setdefault(max(3, len(query.terms)).bit_length(), []).append(place)
    return list(groups.values())
