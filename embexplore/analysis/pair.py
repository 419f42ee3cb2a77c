"""Every measure between two words."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from embexplore._support.text import quote
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, footnote, heading, number
from embexplore.display.result import Record, Result
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import Query, QueryLike, points_of, resolve_word
from embexplore.queries.remarks import (
    Remark,
    built_from_subwords,
    remark_blocks,
    remark_column,
    remark_records,
)
from embexplore.search.ranking import UNRANKED, Ranking
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import (
    COSINE,
    DOT,
    EUCLIDEAN,
    Metric,
    degrees_of,
    directions_of,
    length_part,
    lengths_of,
)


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
    remarks: tuple[Remark, ...]

    @property
    def from_subwords(self) -> list[str]:
        return built_from_subwords(self.remarks)

    def to_dict(self) -> Record:
        reduced = None if self.reduced is None else asdict(self.reduced)
        measures = {"original": asdict(self.original), "reduced": reduced}
        return {
            "a": self.a,
            "b": self.b,
            **measures,
            "from_subwords": self.from_subwords,
            "remarks": remark_records(self.remarks),
        }

    def rows(self) -> list[Record]:
        spaces = {"original": self.original, "reduced": self.reduced}
        return [
            {"a": self.a, "b": self.b, "space": name, **asdict(one), **remark_column(self.remarks)}
            for name, one in spaces.items()
            if one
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
        return blocks + remark_blocks(self.remarks)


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
        pairing.remarks(words),
    )


def _measure(space: BaseSpace, words: list[Query]) -> Measures:
    points = points_of(space, words, COSINE)
    lengths = lengths_of(points)
    estimates = list(space.rows.estimate_cosines(directions_of(points)))

    def rank(metric: Metric, source: int) -> int | None:
        """The other word's place in the list of word number `source`."""
        target = words[1 - source].terms[0].row
        if target is None or (metric.needs_direction and not lengths[source]):
            return None
        own = np.array(words[source].own_ids, np.int64)
        ranking = Ranking.by_metric(space.rows, metric, points[source], estimates[source], own)
        place = int(ranking.ranks_of(np.array([target]))[0])
        return None if place == UNRANKED else place

    cosine = angle = None
    if lengths.all():
        similarity = COSINE.scores(COSINE.keys(points[0], points[1]))
        cosine, angle = float(similarity), float(degrees_of(similarity))
    squared = abs(float(EUCLIDEAN.keys(points[0], points[1])))
    from_lengths = min(squared, float(length_part(lengths[0], lengths[1])))
    return Measures(
        cosine_similarity=cosine,
        cosine_distance=None if cosine is None else 1 - cosine,
        angle_degrees=angle,
        angular_distance=None if angle is None else angle / 180,
        angular_similarity=None if angle is None else 1 - angle / 180,
        dot_product=float(DOT.keys(points[0], points[1])),
        euclidean_distance=squared**0.5,
        squared_distance=squared,
        length_part=from_lengths,
        angle_part=squared - from_lengths,
        length_a=float(lengths[0]),
        length_b=float(lengths[1]),
        cosine_rank_of_b=rank(COSINE, 0),
        cosine_rank_of_a=rank(COSINE, 1),
        euclidean_rank_of_b=rank(EUCLIDEAN, 0),
        euclidean_rank_of_a=rank(EUCLIDEAN, 1),
    )
