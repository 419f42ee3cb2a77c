"""One query's list of nearest words, as a result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from embexplore._support.text import quote
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, footnote, heading, number
from embexplore.display.result import Record, Result
from embexplore.queries.query import Query
from embexplore.queries.remarks import (
    Remark,
    built_from_subwords,
    remark_blocks,
    remark_column,
    remark_records,
    remarks_on,
)
from embexplore.search.hits import Hits
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import METRICS, RIVALS, Metric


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
    remarks: tuple[Remark, ...] = ()
    # Lists that are written as one CSV need the same columns, though only some of them may have remarks.
    has_remarks_column: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, space: BaseSpace, query: Query, metric: Metric, hits: Hits) -> Neighbors:
        words, scores = space.vocabulary.take(hits.ids), metric.scores(hits.keys)
        remarks = remarks_on(query.remarks, space)
        return cls(query.label, metric.name, words, scores.tolist(), hits.ids.tolist(), remarks)

    @property
    def from_subwords(self) -> list[str]:
        """The query's words that have no row of their own."""
        return built_from_subwords(self.remarks)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Neighbor]:
        return map(Neighbor, self.words, self.scores)

    def __getitem__(self, place: int | slice) -> Neighbor | list[Neighbor]:
        return list(self)[place]

    def records(self) -> list[Record]:
        return [{"word": word, "score": score} for word, score in zip(self.words, self.scores, strict=True)]

    def to_dict(self) -> Record:
        record: Record = {"query": self.query, "metric": self.metric, "neighbors": self.records()}
        if self.remarks:
            record["remarks"] = remark_records(self.remarks)
            if self.from_subwords:
                record["from_subwords"] = self.from_subwords
        return record

    def rows(self) -> list[Record]:
        remarks = {"remarks": ""} if self.has_remarks_column else {}
        remarks |= remark_column(self.remarks)
        return [
            {"query": self.query, "metric": self.metric, "rank": rank, **record, **remarks}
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
            style = one.metric if metric in RIVALS else ""
            headers += [Span(f"by {metric.title if metric else one.metric}", style)]
            headers += [metric.score_name if metric else "score"]
        rows: list[list[Line]] = [[Span(str(rank), "faint")] for rank in range(1, max(map(len, shown)) + 1)]
        for one in shown:
            cells = [[word, number(score)] for word, score in one]
            for row, pair in zip(rows, cells + [["", ""]] * (len(rows) - len(one)), strict=True):
                row += pair
        return Table(headers, rows, "r" + "lr" * len(shown))

    layouts = Alternatives([[table(lists)], [table([one]) for one in lists]])
    ties = [
        footnote(f"By {one.metric} these words are all tied, so none is nearer than another.")
        for one in lists
        if len(one) > 1 and one.scores[0] == one.scores[-1]
    ]
    return [heading(f"Nearest to {quote(lists[0].query)}"), layouts, *ties, *remark_blocks(lists[0].remarks)]
