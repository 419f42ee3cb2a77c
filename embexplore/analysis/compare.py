"""The main job: one query's cosine and Euclidean neighbours, in two spaces."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.checks import whole_number
from embexplore._support.text import counted, quote
from embexplore.analysis.axis import Axis, is_axis, reversed_axis
from embexplore.analysis.compare_text import comparison_blocks
from embexplore.analysis.explanation import explain
from embexplore.analysis.side import Side, Standing, Viewpoint
from embexplore.display.blocks import Block
from embexplore.display.result import Record, Result
from embexplore.errors import QueryError
from embexplore.queries.lookup import query_for, rows_of
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import Query, QueryLike
from embexplore.queries.remarks import Remark, built_from_subwords, remark_column, remark_records
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import RIVALS, Metric

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from embexplore.explorer.sharing import ComparisonPage


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    original: Side
    reduced: Side
    asked: Query = field(repr=False)
    pairing: Pairing = field(repr=False)
    # For an axis that is searched among listed words: all those words' positions, and its other end.
    axis: Axis | None = field(default=None, repr=False)
    opposite: Comparison | None = field(default=None, repr=False)

    @property
    def query(self) -> str:
        return self.asked.label

    @property
    def k(self) -> int:
        """The lists' length, which a small vocabulary may have cut."""
        return len(self.original.euclidean)

    @property
    def searched(self) -> str:
        """What the lists and the ranks are among: ``30,000 words (glove.txt)``, or ``40 shared listed words``."""
        space, among = self.original.space, self.original.among
        count, noun = (len(space), "word") if among is None else (len(among), "listed word")
        if self.pairing.is_reduction:
            return f"{counted(count, noun)} ({space.name})"
        return counted(count, f"shared {noun}")

    @property
    def ends(self) -> list[Comparison]:
        """This comparison, and then its opposite if it has one."""
        return [self] if self.opposite is None else [self, self.opposite]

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
        return " ".join(self.paragraphs)

    @property
    def paragraphs(self) -> list[str]:
        return explain(self) if self.axis is None else self.axis.paragraphs(self.pairing.times)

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

    def repeated_in(self, pairing: Pairing) -> Comparison:
        """The same question, with another second space on the same words. It has no `opposite`."""
        if pairing is self.pairing:
            return replace(self, opposite=None)
        return _one_end(pairing, self.asked, self.k, self.original.among)

    def plot(self) -> Figure:
        """The plane figure, before and after. An axis has a figure of its own, with its words in a row."""
        if self.axis is not None:
            from embexplore.plots.axis_figure import axis_figure

            return axis_figure(self)
        from embexplore.plots.plane_figure import comparison_figure

        return comparison_figure(self)

    def page(self, *, widths: Iterable[int] | None = None) -> ComparisonPage:
        """The explorer's view of it, to show in a notebook or to save. `compare_page` takes several queries."""
        from embexplore.explorer.sharing.page import page_of

        return page_of(self.pairing, [self.asked], self.k, self.original.among, widths)

    def to_dict(self) -> Record:
        lists = {
            name: {"title": side.space.title, "dims": side.space.dims}
            | {metric.name: self._entries(side, metric) for metric in RIVALS}
            | {"tied": {metric.name: count for metric, count in side.tied.items()}}
            for name, side in self.sides.items()
        }
        words = [
            self.word_record(before, self.reduced.standings[row])
            for row, before in self.original.standings.items()
        ]
        record = {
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
        if self.original.among is not None:
            record["among"] = len(self.original.among)
        if self.axis is not None:
            record["axis"] = self.axis.record()
        if self.opposite is not None:
            record["opposite"] = self.opposite.to_dict()
        return record

    def word_record(self, before: Standing, after: Standing) -> Record:
        return {
            "word": before.word,
            "query": query_for(self.original.space.vocabulary, before.word),
            "original": _facts(before),
            "reduced": _facts(after),
        }

    def rows(self) -> list[Record]:
        remarks = remark_column(self.remarks)
        return [
            {"query": end.query, "space": name, "metric": metric.name, "rank": rank, **entry, **remarks}
            for end in self.ends
            for name, side in end.sides.items()
            for metric in RIVALS
            for rank, entry in enumerate(end._entries(side, metric), 1)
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
    return {name: value for name, value in vars(standing).items() if name != "word"}


def compare(
    original: BaseSpace,
    reduced: BaseSpace | Pairing,
    query: QueryLike,
    k: int = 10,
    *,
    among: Iterable[str] | None = None,
) -> Comparison:
    """The `k` nearest words by cosine and by Euclidean distance, in a space and in its reduction.

    `reduced` may be any second space. Only the words that both have are searched. With `among`, only those words
    are, ranks count only them, and an axis such as ``"she - he"`` is shown from both ends.
    """
    k = whole_number("k", k, 1)
    pairing = pair_up(original, reduced)
    return compare_in(pairing, pairing.resolve(query), k, listed_rows(pairing, among))


def listed_rows(pairing: Pairing, among: Iterable[str] | None) -> Ids | None:
    return None if among is None else rows_of(pairing.before.vocabulary, among, option="among")


def compare_in(pairing: Pairing, asked: Query, k: int, among: Ids | None) -> Comparison:
    """`compare`, with its words looked up already."""
    comparison = _one_end(pairing, asked, k, among)
    if comparison.axis is None:
        return comparison
    return replace(comparison, opposite=_one_end(pairing, reversed_axis(asked), k, among))


def _one_end(pairing: Pairing, asked: Query, k: int, among: Ids | None) -> Comparison:
    return compare_from(pairing, viewpoints_in(pairing, asked, among), k)


def viewpoints_in(pairing: Pairing, asked: Query, among: Ids | None = None) -> list[Viewpoint]:
    """Each reads all its space's vectors, which is most of a comparison's work."""
    return [Viewpoint(space, asked, among) for space in (pairing.before, pairing.after)]


def compare_from(pairing: Pairing, views: Sequence[Viewpoint], k: int) -> Comparison:
    """For those who have more to ask of the viewpoints. A comparison does not keep them, since they are large."""
    asked, among = views[0].query, views[0].among
    lists = [[view.neighbors(metric, k) for metric in RIVALS] for view in views]
    if not all(found.words for pair in lists for found in pair):
        remedy = "load more words" if among is None else "list more words"
        raise QueryError(
            f"No other word with an angle is left to compare {quote(asked.label)} with: {remedy}."
        )

    ids = list(dict.fromkeys(row for pair in lists for found in pair for row in found.ids))
    sides = []
    for heading, view, (cosine, euclidean) in zip(pairing.headings, views, lists, strict=True):
        standings = dict(zip(ids, view.standings(np.array(ids)), strict=True))
        tied = {metric: view.tied(metric, k) for metric in RIVALS}
        sides.append(Side(heading, cosine, euclidean, tied, standings, view.space, view.points, among))
    axis = Axis.of(asked, *sides) if among is not None and is_axis(asked) else None
    return Comparison(sides[0], sides[1], asked, pairing, axis)
