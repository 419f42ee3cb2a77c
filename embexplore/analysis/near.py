"""The nearest words to one query or to many."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.checks import whole_number
from embexplore._support.parallel import spans
from embexplore._support.text import counted, quote
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, heading, number
from embexplore.display.result import Record, Result
from embexplore.errors import OptionError, QueryError
from embexplore.feedback import notice, progress
from embexplore.queries.lookup import rows_of
from embexplore.queries.query import (
    Query,
    QueryLike,
    excluded_ids,
    points_of,
    require_directions,
    resolve,
    row_queries,
    term_vectors,
)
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


class Neighbor(NamedTuple):
    word: str
    score: float


@dataclass(frozen=True, repr=False)
class Neighbors(Result):
    """One query's nearest words under one metric. It is a sequence of ``(word, score)``."""

    query: str
    metric: str
    words: list[str]
    scores: list[float]
    ids: list[int]
    from_subwords: list[str]  # The query's words that have no row of their own.

    @classmethod
    def of(cls, space: BaseSpace, query: Query, metric: Metric, hits: Hits) -> Neighbors:
        words, scores = space.vocabulary.take(hits.ids), metric.scores(hits.keys)
        return cls(query.label, metric.name, words, scores.tolist(), hits.ids.tolist(), query.from_subwords)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Neighbor]:
        return map(Neighbor, self.words, self.scores)

    def __getitem__(self, place: int | slice) -> Neighbor | list[Neighbor]:
        return list(self)[place]

    def records(self) -> list[Record]:
        return [{"word": word, "score": score} for word, score in zip(self.words, self.scores, strict=True)]

    def to_dict(self) -> Record:
        flag = {"from_subwords": self.from_subwords} if self.from_subwords else {}
        return {"query": self.query, "metric": self.metric, "neighbors": self.records(), **flag}

    def rows(self) -> list[Record]:
        return [
            {"query": self.query, "metric": self.metric, "rank": rank, **record}
            for rank, record in enumerate(self.records(), 1)
        ]

    def blocks(self) -> list[Block]:
        return side_by_side([self])


def side_by_side(lists: Sequence[Neighbors]) -> list[Block]:
    """One query's lists, one for each metric."""

    def table(shown: Sequence[Neighbors]) -> Table:
        headers: list[Line] = [""]
        for one in shown:
            metric = METRICS.get(one.metric)
            style = {"cosine": "cosine", "euclidean": "euclidean"}.get(one.metric, "")
            headers += [Span(f"by {metric.title if metric else one.metric}", style)]
            headers += [metric.score_name if metric else "score"]
        rows: list[list[Line]] = [[Span(str(rank), "faint")] for rank in range(1, max(map(len, shown)) + 1)]
        for one in shown:
            cells = [[word, number(score)] for word, score in one]
            for row, pair in zip(rows, cells + [["", ""]] * (len(rows) - len(one)), strict=True):
                row += pair
        return Table(headers, rows, "r" + "lr" * len(shown))

    built = " (built from subwords)" if lists[0].from_subwords else ""
    layouts = Alternatives([[table(lists)], [table([one]) for one in lists]])
    return [heading(f"Nearest to {quote(lists[0].query)}{built}"), layouts]


def near_many(
    space: BaseSpace,
    queries: Iterable[QueryLike] | None,
    k: int,
    metric_names: Sequence[str],
    among: Iterable[str] | None,
    cosmul: bool,
) -> Iterator[Neighbors]:
    """Checks the arguments and looks up every word now. The search runs as the lists are taken."""
    metrics = list(dict.fromkeys(map(metric_named, metric_names)))
    if not metrics:
        raise OptionError(f"is empty: choose from {', '.join(METRICS)}.", option="metric")
    if cosmul and metrics != [COSINE]:
        raise OptionError("multiplies cosines: leave the metric at cosine, or drop it.", option="cosmul")
    if getattr(queries, "columns", None) is not None:
        raise QueryError("A table is no list of queries: give one of its columns.")
    if isinstance(queries, str):
        raise QueryError(f"{quote(queries)} is one query: put it in a list, or use near.")
    searched = _Searched(space, among)
    k = min(whole_number("k", k, 1), searched.rows.count)
    resolved = None if queries is None else [resolve(space, query) for query in queries]
    return _stream(searched, resolved, metrics, k, cosmul)


class _Searched:
    """The rows that may be answers: all of a space's, or those of some words."""

    def __init__(self, space: BaseSpace, among: Iterable[str] | None) -> None:
        self.space = space
        self.ids = None if among is None else rows_of(space.vocabulary, among, option="among")
        self.rows: Rows = space.rows if self.ids is None else SubsetRows(space.rows, self.ids)

    def inward(self, ids: Ids) -> Ids:
        if self.ids is None:
            return ids
        places = np.minimum(np.searchsorted(self.ids, ids), len(self.ids) - 1)
        return np.where(self.ids[places] == ids, places, NO_ROW)

    def outward(self, ids: Ids) -> Ids:
        return ids if self.ids is None else self.ids[ids]


def _stream(
    searched: _Searched, queries: list[Query] | None, metrics: Sequence[Metric], k: int, cosmul: bool
) -> Iterator[Neighbors]:
    space = searched.space
    needs_direction = any(metric.needs_direction for metric in metrics)
    mutual = None
    if queries is None:
        if needs_direction and len(zeros := space.rows.zero_ids):
            first = quote(space.vocabulary[int(zeros[0])])
            notice(f"No angle, so no cosine neighbours: {counted(len(zeros), 'zero vector')}, like {first}.")
        if searched.ids is None and not cosmul and len(space) * k * len(metrics) <= _MOST_MUTUAL_HITS:
            mutual = nearest_to_each_row(space.rows, metrics, k)

    size = max(1, min(_HITS_AT_ONCE // k, _POINT_VALUES_AT_ONCE // space.rows.source_dims))
    parts = spans(len(space) if queries is None else len(queries), size)
    with progress("Searching" if mutual is None else "Listing", len(parts)) as advance:
        for span in parts:
            batch = row_queries(space, np.arange(span.start, span.stop)) if queries is None else queries[span]
            if queries is not None and needs_direction:
                require_directions(space, batch, points_of(space, batch, COSINE))
            if cosmul:
                yield from (_by_cosmul(searched, query, k) for query in batch)
            else:
                if mutual is None:
                    found = _find_hits(searched, batch, metrics, k)
                else:
                    found = [Hits(hits.ids[span], hits.keys[span]) for hits in mutual]
                by_metric = [_lists(searched, batch, *pair) for pair in zip(metrics, found, strict=True)]
                yield from chain.from_iterable(zip(*by_metric, strict=True))
            advance(1)


def _find_hits(
    searched: _Searched, queries: Sequence[Query], metrics: Sequence[Metric], k: int
) -> list[Hits]:
    """Metrics that give the queries the same points share one search."""
    space, rows, excluded = searched.space, searched.rows, searched.inward(excluded_ids(queries))
    has_expression = any(query.is_expression for query in queries)
    groups: dict[bool, list[Metric]] = {}
    for metric in metrics:
        groups.setdefault(has_expression and metric.needs_direction, []).append(metric)
    found: dict[Metric, Hits] = {}
    for group in groups.values():
        hits = nearest(rows, points_of(space, queries, group[0]), group, k, excluded)
        found.update(zip(group, hits, strict=True))
    return [found[metric] for metric in metrics]


def _lists(searched: _Searched, queries: Sequence[Query], metric: Metric, hits: Hits) -> Iterator[Neighbors]:
    filled = hits.ids != NO_ROW
    ids = searched.outward(hits.ids[filled])
    words, scores = searched.space.vocabulary.take(ids), metric.scores(hits.keys[filled]).tolist()
    id_list, start = ids.tolist(), 0
    for query, stop in zip(queries, filled.sum(axis=1).cumsum().tolist(), strict=True):
        part = slice(start, stop)
        yield Neighbors(
            query.label, metric.name, words[part], scores[part], id_list[part], query.from_subwords
        )
        start = stop


def _by_cosmul(searched: _Searched, query: Query, k: int) -> Neighbors:
    if query.vector is not None or any(abs(term.weight) != 1 for term in query.terms):
        raise QueryError(f"cosmul cannot take {quote(query.label)}: use only words joined by + and -.")
    space, rows = searched.space, searched.rows
    terms = term_vectors(space, query.terms)
    if not terms.any(axis=1).all():
        return Neighbors(query.label, COSMUL, [], [], [], [])  # Only a search of all words gets here.
    signs = [int(term.weight) for term in query.terms]
    excluded = searched.inward(np.array(query.own_ids, np.int64))
    estimates = list(rows.estimate_cosines(directions_of(terms)))
    ids, keys = Ranking.by_cosmul(rows, terms, signs, estimates, excluded[excluded != NO_ROW]).top(k)
    ids = searched.outward(ids)
    return Neighbors(
        query.label, COSMUL, space.vocabulary.take(ids), keys.tolist(), ids.tolist(), query.from_subwords
    )
