"""Every measure between two words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from embexplore._support.text import quote
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, footnote, heading, number
from embexplore.display.result import Record, Result
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import Query, QueryLike, points_of, resolve_word
from embexplore.search.ranking import UNRANKED, Ranking
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import (
    COSINE,
    DOT,
    EUCLIDEAN,
    RIVALS,
    Metric,
    degrees_of,
    directions_of,
    length_part,
    lengths_of,
)
from embexplore.vectors.rows import Estimate


@dataclass(frozen=True)
class Measures:
    """A zero vector has no angle, so its angle measures are None. So is a rank that does not exist."""

    cosine_similarity: float | None
    cosine_distance: float | None
    angle_degrees: float | None
    angular_distance: float | None
    angular_similarity: float | None
    dot_product: float
    euclidean_distance: float
    squared_distance: float
    length_part: float
    angle_part: float
    length_a: float
    length_b: float
    cosine_rank_of_b: int | None
    cosine_rank_of_a: int | None
    euclidean_rank_of_b: int | None
    euclidean_rank_of_a: int | None


_LABELS = {
    "cosine_similarity": Span("cosine similarity", "cosine"),
    "cosine_distance": Span("cosine distance (1 − cos)"),
    "angle_degrees": Span("angle in degrees"),
    "angular_distance": Span("angular distance (angle / 180°)"),
    "angular_similarity": Span("angular similarity"),
    "dot_product": Span("dot product"),
    "euclidean_distance": Span("Euclidean distance", "euclidean"),
    "squared_distance": Span("squared distance"),
    "length_part": Span("  from the lengths"),
    "angle_part": Span("  from the angle"),
    "length_a": Span("length of A"),
    "length_b": Span("length of B"),
    "cosine_rank_of_b": Span("B's rank from A, by cosine"),
    "cosine_rank_of_a": Span("A's rank from B, by cosine"),
    "euclidean_rank_of_b": Span("B's rank from A, by distance"),
    "euclidean_rank_of_a": Span("A's rank from B, by distance"),
}


@dataclass(frozen=True, repr=False)
class Pair(Result):
    a: str
    b: str
    original: Measures
    reduced: Measures | None
    headings: tuple[str, ...]
    from_subwords: list[str]

    def to_dict(self) -> Record:
        reduced = self.reduced and asdict(self.reduced)
        measures = {"original": asdict(self.original), "reduced": reduced}
        return {"a": self.a, "b": self.b, **measures, "from_subwords": self.from_subwords}

    def rows(self) -> list[Record]:
        spaces = {"original": self.original, "reduced": self.reduced}
        return [
            {"a": self.a, "b": self.b, "space": name, **asdict(one)} for name, one in spaces.items() if one
        ]

    def blocks(self) -> list[Block]:
        def table(headings: Sequence[str], records: list[Record]) -> Table:
            rows: list[list[Line]] = [
                [label, *(_shown(record[name]) for record in records)] for name, label in _LABELS.items()
            ]
            roles, _, titles = zip(*(text.rpartition(": ") for text in headings), strict=True)
            group: list[tuple[Line, int]] = [(Span(role, "strong"), 1) for role in ("", *roles)]
            return Table(["", *titles], rows, "l" + "r" * len(records), [group] if any(roles) else [])

        records = self.rows()
        stacked = [table([title], [record]) for title, record in zip(self.headings, records, strict=True)]
        blocks: list[Block] = [
            heading(f"A = {quote(self.a)}, B = {quote(self.b)}"),
            Alternatives([[table(self.headings, records)], stacked]),
            footnote("squared distance = (‖A‖ − ‖B‖)² + 2‖A‖‖B‖(1 − cos)"),
        ]
        if any(record["cosine_similarity"] is None for record in records):
            blocks.append(footnote("n/a: a zero vector has no angle.", joined=True))
        blocks += [
            footnote(f"{quote(word)} is built from subwords.", joined=True) for word in self.from_subwords
        ]
        return blocks


def _shown(value: float | None) -> str:
    return f"{value:,}" if isinstance(value, int) else number(value)


def pair(space: BaseSpace, a: QueryLike, b: QueryLike, *, reduced: BaseSpace | Pairing | None = None) -> Pair:
    """Every measure between words `a` and `b`, and each one's rank in the other's list; in `reduced` too."""
    pairing = pair_up(space, space if reduced is None else reduced)
    words = [resolve_word(pairing.before, pairing.resolve(word)) for word in (a, b)]
    return Pair(
        words[0].label,
        words[1].label,
        _measure(pairing.before, words),
        None if reduced is None else _measure(pairing.after, words),
        (space.title,) if reduced is None else pairing.headings,
        words[0].from_subwords + words[1].from_subwords,
    )


def _measure(space: BaseSpace, words: list[Query]) -> Measures:
    points = points_of(space, words, COSINE)
    lengths = lengths_of(points)
    estimates = list(space.rows.estimate_cosines(directions_of(points)))

    def rank(metric: Metric, source: int, estimate: Estimate) -> int | None:
        target = words[1 - source].own_ids
        if not target or (metric.needs_direction and not lengths[source]):
            return None
        own = np.array(words[source].own_ids, np.int64)
        place = int(
            Ranking.by_metric(space.rows, metric, points[source], estimate, own).ranks_of(np.array(target))[0]
        )
        return None if place == UNRANKED else place

    by_angle: tuple[float | None, ...] = (None,) * 5
    if lengths.all():
        cosine = COSINE.scores(COSINE.keys(points[0], points[1]))
        angle = float(degrees_of(cosine))
        by_angle = (float(cosine), 1 - float(cosine), angle, angle / 180, 1 - angle / 180)
    squared = abs(float(EUCLIDEAN.keys(points[0], points[1])))
    from_lengths = min(squared, float(length_part(lengths[0], lengths[1])))
    by_length = (squared**0.5, squared, from_lengths, squared - from_lengths, *lengths.tolist())
    ranks = [rank(metric, source, estimate) for metric in RIVALS for source, estimate in enumerate(estimates)]
    return Measures(*by_angle, float(DOT.keys(points[0], points[1])), *by_length, *ranks)  # type: ignore[arg-type, call-arg]
