"""The word that fits a group least, by each metric."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from embexplore._support.text import counted, quote
from embexplore.display.blocks import Block, Line, Paragraph, Span, Table, footnote, number
from embexplore.display.result import Record, Result
from embexplore.errors import QueryError
from embexplore.queries.lookup import refuse_table
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import Query, points_of, require_directions, resolve_word
from embexplore.queries.remarks import (
    Remark,
    built_from_subwords,
    remark_blocks,
    remark_column,
    remark_records,
)
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import COSINE, RIVALS, Metric, directions_of, lengths_of


@dataclass(frozen=True)
class Misfit:
    """One metric's choice, and each word's score against the group's centre."""

    word: str
    scores: list[float]


@dataclass(frozen=True, repr=False)
class OddOneOut(Result):
    words: list[str]
    original: dict[str, Misfit]  # by metric
    reduced: dict[str, Misfit] | None
    headings: tuple[str, ...]
    remarks: tuple[Remark, ...]

    @property
    def from_subwords(self) -> list[str]:
        return built_from_subwords(self.remarks)

    @property
    def _spaces(self) -> dict[str, dict[str, Misfit]]:
        if self.reduced is None:
            return {"original": self.original}
        return {"original": self.original, "reduced": self.reduced}

    def to_dict(self) -> Record:
        spaces = {
            name: {metric: {"odd": one.word, "scores": one.scores} for metric, one in misfits.items()}
            for name, misfits in self._spaces.items()
        }
        return {
            "words": self.words,
            "original": None,
            "reduced": None,
            **spaces,
            "from_subwords": self.from_subwords,
            "remarks": remark_records(self.remarks),
        }

    def rows(self) -> list[Record]:
        remarks = remark_column(self.remarks)
        return [
            {
                "space": name,
                "metric": metric,
                "word": word,
                "score": score,
                "odd": word == misfit.word,
                **remarks,
            }
            for name, misfits in self._spaces.items()
            for metric, misfit in misfits.items()
            for word, score in zip(self.words, misfit.scores, strict=True)
        ]

    def blocks(self) -> list[Block]:
        columns = [(metric, misfits[metric.name]) for misfits in self._spaces.values() for metric in RIVALS]
        rows: list[list[Line]] = [[word] for word in self.words]
        for metric, misfit in columns:
            for row, word, score in zip(rows, self.words, misfit.scores, strict=True):
                row.append(
                    Span(f"odd: {number(score)}", metric.name) if word == misfit.word else number(score)
                )
        headers: list[Line] = ["", *(Span(metric.title, metric.name) for metric, _ in columns)]
        groups: list[tuple[Line, int]] = [("", 1), *((title, 2) for title in self.headings)]
        times = [f" ({title.partition(':')[0].lower()})" for title in self.headings] if self.reduced else [""]
        verdicts = [
            Paragraph(Span(f"The odd one out{when}: {_choices(misfits)}.", "strong"), joined=True)
            for when, misfits in zip(times, self._spaces.values(), strict=True)
        ]
        return [
            *verdicts,
            Table(headers, rows, "l" + "r" * len(columns), [groups]),
            footnote("Each word's similarity to the group's mean direction, and its distance from the mean."),
            *remark_blocks(self.remarks),
        ]


def _choices(misfits: dict[str, Misfit]) -> str:
    cosine, euclidean = (quote(misfits[metric.name].word) for metric in RIVALS)
    return (
        f"{cosine} by both metrics" if cosine == euclidean else f"{cosine} by cosine, {euclidean} by distance"
    )


def odd(space: BaseSpace, words: Iterable[str], *, reduced: BaseSpace | Pairing | None = None) -> OddOneOut:
    """The word furthest from the group's centre, by cosine and by distance; in `reduced` too."""
    refuse_table(words, option="words")
    pairing = pair_up(space, space if reduced is None else reduced)
    resolved = [
        resolve_word(pairing.before, pairing.resolve(word))
        for word in ([words] if isinstance(words, str) else words)
    ]
    by_row: dict[int | str, Query] = {}
    for query in resolved:
        row = query.terms[0].row
        by_row.setdefault(query.label if row is None else row, query)
    if len(queries := list(by_row.values())) < 3:
        raise QueryError(
            f"No word is the odd one among {counted(len(queries), 'vector')}: give at least 3 words that differ."
        )

    def misfits(one: BaseSpace) -> dict[str, Misfit]:
        return {metric.name: _misfit(one, queries, metric) for metric in RIVALS}

    return OddOneOut(
        [query.label for query in queries],
        misfits(pairing.before),
        None if reduced is None else misfits(pairing.after),
        (space.title,) if reduced is None else pairing.headings,
        pairing.remarks(resolved),
    )


def _misfit(space: BaseSpace, queries: list[Query], metric: Metric) -> Misfit:
    points = points_of(space, queries, metric)
    centre = (directions_of(points) if metric is COSINE else points).mean(axis=0)
    if metric is COSINE:
        require_directions(space, queries, points)
        if lengths_of(centre) < 1e-12:
            raise QueryError(
                "These words' directions cancel out, so they have no centre: add or drop a word."
            )
    keys = metric.keys(points, centre)
    return Misfit(queries[int(np.argmin(keys))].label, metric.scores(keys).tolist())
