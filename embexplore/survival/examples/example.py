"""What all kinds of examples have in common."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from embexplore._support.arrays import Float64, Ids, Mask
from embexplore.display.blocks import Paragraph
from embexplore.display.result import Record, Result
from embexplore.queries.pairing import Pairing
from embexplore.queries.sets import WordQueries
from embexplore.reduction.method import Caveat
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.spaces.picking import may_pick
from embexplore.survival.sampling import Sample
from embexplore.survival.sweep import neighbor_lists


@dataclass(frozen=True)
class Example:
    word: str
    agreement: float  # The share of its neighbours that both metrics pick, in the original space.
    cosine_kept: float
    euclidean_kept: float
    share_as_extreme: float  # Of the measured words, those that go at least as far in the asked direction.


@dataclass(frozen=True, repr=False)
class Examples(Result):
    by: str
    k: int
    after: str
    measured: int
    examples: Sequence[Example]
    caveat: Caveat | None

    def to_dict(self) -> Record:
        return asdict(self) | {"caveat": None if self.caveat is None else self.caveat._asdict()}

    def rows(self) -> list[Record]:
        return [asdict(example) for example in self.examples]

    def caveat_blocks(self) -> list[Paragraph]:
        return [] if self.caveat is None else [Paragraph(self.caveat.text)]


def second_title(pairing: Pairing) -> str:
    return pairing.after.title if pairing.is_reduction else f"against {pairing.after.name}"


def shares_of(before: BaseSpace, after: BaseSpace, ids: Ids, k: int) -> Float64:
    """(3, word): the metrics' agreement, and the neighbours that cosine keeps and that distance keeps."""
    old, new = (neighbor_lists(space, WordQueries(before, ids), k) for space in (before, after))
    return np.vstack([overlap(*old), overlap(old, new)])


def may_show(space: BaseSpace, drawn: Sample) -> Mask:
    """For each row. Words that the user listed are not ours to skip."""
    return np.ones(len(space), np.bool_) if drawn.kind == "listed" else may_pick(space)


def furthest(reach: Float64, eligible: Mask, count: int) -> Ids:
    """The places of the eligible words with the greatest reach. Ties go in row order."""
    order = np.argsort(-reach, kind="stable")
    return order[eligible[order]][:count]


def shares_as_extreme(reach: Float64, places: Ids) -> Float64:
    return 1 - np.searchsorted(np.sort(reach), reach[places]) / len(reach)
