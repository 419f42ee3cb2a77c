"""The main job: one query's cosine and Euclidean neighbours, in two spaces."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from embexplore._support.checks import whole_number
from embexplore._support.text import quote
from embexplore.analysis.compare_text import comparison_blocks
from embexplore.analysis.explanation import explain
from embexplore.analysis.side import Side, Standing, Viewpoint
from embexplore.display.blocks import Block
from embexplore.display.result import Record, Result
from embexplore.errors import QueryError
from embexplore.queries.lookup import query_for
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import Query, QueryLike
from embexplore.queries.remarks import Remark, built_from_subwords, remark_column, remark_records
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import RIVALS, Metric

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    original: Side
    reduced: Side
    asked: Query = field(repr=False)
    pairing: Pairing = field(repr=False)

    @property
    def query(self) -> str:
        return self.asked.label

    @property
    def k(self) -> int:
        """The lists' length, which a small vocabulary may have cut."""
        return len(self.original.euclidean)

    @property
    def sides(self) -> dict[str, Side]:
        return {"original": self.original, "reduced": self.reduced}

    @property
    def kept(self) -> dict[str, float]:
        """For each metric, the share of its neighbours before that are still its neighbours after."""
        return {m.name: self.kept_count(m) / len(self.original.by(m)) for m in RIVALS}

    @property
    def agreement(self) -> dict[str, float]:
        """For each space, the share of neighbours that both metrics pick."""
        return {name: side.shared / self.k for name, side in self.sides.items()}

    @property
    def explanation(self) -> str:
        return " ".join(explain(self))

    @property
    def remarks(self) -> tuple[Remark, ...]:
        return self.pairing.remarks([self.asked])

    def kept_count(self, metric: Metric) -> int:
        return len(self.original.by(metric)) - len(self.lost(metric))

    def lost(self, metric: Metric) -> list[int]:
        after = set(self.reduced.by(metric).ids)
        return [row for row in self.original.by(metric).ids if row not in after]

    def gained(self, metric: Metric) -> list[int]:
        before = set(self.original.by(metric).ids)
        return [row for row in self.reduced.by(metric).ids if row not in before]

    def plot(self) -> Figure:
        """The plane figure, before and after."""
        from embexplore.plots.plane_figure import comparison_figure

        return comparison_figure(self)

    def to_dict(self) -> Record:
        lists = {
            name: {"title": side.space.title, "dims": side.space.dims}
            | {metric.name: self._entries(side, metric) for metric in RIVALS}
            for name, side in self.sides.items()
        }
        words = [
            {
                "word": before.word,
                "query": query_for(self.original.space.vocabulary, before.word),
                "original": _facts(before),
                "reduced": _facts(self.reduced.standings[row]),
            }
            for row, before in self.original.standings.items()
        ]
        return {
            "query": self.query,
            "k": self.k,
            **lists,
            "kept": self.kept,
            "agreement": self.agreement,
            "explanation": self.explanation,
            "words": words,
            "from_subwords": built_from_subwords(self.remarks),
            "remarks": remark_records(self.remarks),
        }

    def rows(self) -> list[Record]:
        remarks = remark_column(self.remarks)
        return [
            {"query": self.query, "space": name, "metric": metric.name, "rank": rank, **entry, **remarks}
            for name, side in self.sides.items()
            for metric in RIVALS
            for rank, entry in enumerate(self._entries(side, metric), 1)
        ]

    def blocks(self) -> list[Block]:
        return comparison_blocks(self)

    def _entries(self, side: Side, metric: Metric) -> list[Record]:
        only, found = set(side.only(metric)), side.by(metric)
        return [
            record
            | {
                "only_this_metric": row in only,
                "rank_before": self.original.standings[row].rank(metric),
                "rank_after": self.reduced.standings[row].rank(metric),
            }
            for row, record in zip(found.ids, found.records(), strict=True)
        ]


def _facts(standing: Standing) -> Record:
    return {name: value for name, value in asdict(standing).items() if name != "word"}


def compare(original: BaseSpace, reduced: BaseSpace | Pairing, query: QueryLike, k: int = 10) -> Comparison:
    """The `k` nearest words by cosine and by Euclidean distance, in a space and in its reduction.

    `reduced` may be any second space. Only the words that both have are searched.
    """
    k = whole_number("k", k, 1)
    pairing = pair_up(original, reduced)
    asked = pairing.resolve(query)
    views = [Viewpoint(space, asked) for space in (pairing.before, pairing.after)]
    lists = [[view.neighbors(metric, k) for metric in RIVALS] for view in views]
    if not all(found.words for pair in lists for found in pair):
        raise QueryError(
            f"No other word with an angle is left to compare {quote(asked.label)} with: load more words."
        )

    ids = list(dict.fromkeys(row for pair in lists for found in pair for row in found.ids))
    sides = []
    for heading, view, (cosine, euclidean) in zip(pairing.headings, views, lists, strict=True):
        standings = dict(zip(ids, view.standings(np.array(ids)), strict=True))
        sides.append(Side(heading, cosine, euclidean, standings, view.space, view.points))
    return Comparison(sides[0], sides[1], asked, pairing)
