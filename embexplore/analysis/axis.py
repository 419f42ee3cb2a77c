"""A semantic axis, such as ``she - he``: where each word of a list lies along it, in two spaces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore._support.parallel import spans
from embexplore._support.ranks import spearman
from embexplore._support.text import counted, quote, some
from embexplore.analysis.side import Side
from embexplore.display.result import Record
from embexplore.queries.query import Query, Term
from embexplore.vectors.metrics import COSINE, EUCLIDEAN, RIVALS, Metric

_FEWEST_TO_CORRELATE = 5
_CLEAR_CORRELATION = 0.5
_ROUNDING = 1e-6  # A cosine this small, or a relative difference, may be float32's own.
_NAMED_WORDS = 3


def is_axis(query: Query) -> bool:
    """Whether it takes away as much as it adds. It is then a direction, where ``king - man + woman`` is a place."""
    added = sum(term.weight for term in query.terms if term.weight > 0)
    taken = -sum(term.weight for term in query.terms if term.weight < 0)
    return added > 0 and math.isclose(added, taken)


def reversed_axis(query: Query) -> Query:
    """``he - she``, from ``she - he``."""
    terms = [term._replace(weight=-term.weight) for term in query.terms]
    terms.sort(key=lambda term: term.weight < 0)
    return Query(_written(terms), tuple(terms))


def end_of(query: Query) -> str:
    """The words that an axis points towards."""
    return _written([term for term in query.terms if term.weight > 0])


def _written(terms: Sequence[Term]) -> str:
    pieces = []
    for term in terms:
        size = abs(term.weight)
        pieces += ["-" if term.weight < 0 else "+", term.word if size == 1 else f"{size:g} * {term.word}"]
    return " ".join(pieces[1:])


class Positions(NamedTuple):
    """In one space, one number for each word."""

    cosines: Float64  # Above zero, a word leans to the end that the axis points towards.
    distances: Float64
    lengths: Float64

    def by(self, metric: Metric) -> Float64:
        return self.cosines if metric is COSINE else self.distances


@dataclass(frozen=True, eq=False)
class Axis:
    """The listed words, without the axis's own and those that have no angle in one of the spaces."""

    query: str
    ids: Ids
    words: list[str]
    before: Positions
    after: Positions

    @staticmethod
    def of(query: Query, original: Side, reduced: Side) -> "Axis":
        ids = np.setdiff1d(original.searched_ids, query.own_ids)
        for side in (original, reduced):
            ids = np.setdiff1d(ids, side.space.rows.zero_ids)
        words = original.space.vocabulary.take(ids)
        return Axis(query.label, ids, words, _positions(original, ids), _positions(reduced, ids))

    @property
    def order_kept(self) -> dict[str, float] | None:
        """For each metric, Spearman's correlation between the two spaces. None for a handful of words."""
        if len(self.ids) < _FEWEST_TO_CORRELATE:
            return None
        return {m.name: _correlation(self.before.by(m), self.after.by(m)) for m in RIVALS}

    @property
    def changed_sides(self) -> list[str]:
        """The words that lean to one end before and to the other after, from the one that moved furthest."""
        before, after = self.before.cosines, self.after.cosines
        leans = np.minimum(np.abs(before), np.abs(after)) > _ROUNDING
        places = np.flatnonzero(leans & (np.sign(before) != np.sign(after)))
        order = np.argsort(-np.abs(after - before)[places], kind="stable")
        return [self.words[place] for place in places[order]]

    def record(self) -> Record:
        return {"order_kept": self.order_kept, "changed_sides": self.changed_sides}

    def paragraphs(self, times: tuple[str, str]) -> list[str]:
        """What happened along the axis, and a warning on distance where these words bear it out."""
        return [*self._on_order(), *self._on_lengths(times)]

    def _on_order(self) -> list[str]:
        changed = [quote(word) for word in self.changed_sides]
        if not changed:
            on_sides = "By cosine, no word changes sides."
        elif len(changed) == 1:
            on_sides = f"By cosine, one word changes sides: {changed[0]}."
        else:
            on_sides = f"By cosine, {len(changed):,} words change sides: {some(changed, _NAMED_WORDS)}."
        if (kept := self.order_kept) is None:
            return [on_sides]
        return [
            f"Over all {counted(len(self.ids), 'word')}, the two spaces' orders have a rank correlation of "
            f"{kept[COSINE.name]:.2f} by cosine and {kept[EUCLIDEAN.name]:.2f} by distance. {on_sides}"
        ]

    def _on_lengths(self, times: tuple[str, str]) -> list[str]:
        if len(self.ids) < _FEWEST_TO_CORRELATE:
            return []
        for time, (cosines, distances, lengths) in zip(times, (self.before, self.after), strict=True):
            with_length, with_angle = _correlation(distances, lengths), _correlation(distances, -cosines)
            if with_length >= _CLEAR_CORRELATION:
                return [
                    "Cosine follows the axis alone, but distance also favours short vectors, whichever way they "
                    f"lean. {time.capitalize()}, a word's distance from {quote(self.query)} has a rank "
                    f"correlation of {with_length:.2f} with its own length, and {with_angle:.2f} with its angle."
                ]
        return []


def _positions(side: Side, ids: Ids) -> Positions:
    rows = side.space.rows
    cosines, distances = np.empty(len(ids)), np.empty(len(ids))
    for span in spans(len(ids), rows.block_size):
        block = rows[ids[span]]
        cosines[span] = COSINE.scores(COSINE.keys(block, side.points[COSINE]))
        distances[span] = EUCLIDEAN.scores(EUCLIDEAN.keys(block, side.points[EUCLIDEAN]))
    return Positions(cosines, distances, rows.lengths[ids])


def _correlation(first: Float64, second: Float64) -> float:
    return spearman(first, second, tolerance=_ROUNDING)
