"""Why cosine keeps more neighbours under svd: its lead, split between two causes and a remainder."""

from dataclasses import dataclass

from embexplore._support.arrays import Float64
from embexplore.display.result import Record
from embexplore.survival.statistics import Interval, mean_interval


@dataclass(frozen=True)
class Causes:
    """At one width. The causes are undone in turn, so the last three intervals' means add up to the lead."""

    dims: int
    cosine: float  # Neighbours kept by cosine, which neither control changes.
    euclidean: float  # By distance: as svd leaves the words,
    lengths_restored: float  # with their original lengths,
    angles_widened: float  # and with their angles widened again as well.
    lead: Interval
    shortening: Interval
    narrowing: Interval
    remainder: Interval

    @classmethod
    def of(cls, dims: int, kept: Float64, population: int | None) -> "Causes":
        """From each query's share of neighbours kept (4, query), in the order of the fields."""
        cosine, euclidean, restored, widened = kept
        steps = (cosine - euclidean, restored - euclidean, widened - restored, cosine - widened)
        return cls(dims, *kept.mean(axis=1).tolist(), *(mean_interval(step, population) for step in steps))

    @property
    def parts(self) -> dict[str, Interval]:
        return {"shortening": self.shortening, "narrowing": self.narrowing, "remainder": self.remainder}

    def share(self, part: Interval) -> float | None:
        """A part over the whole lead. It can pass 1 or fall below 0, and is None where cosine has no clear lead."""
        return part.mean / self.lead.mean if self.lead.low > 0 else None

    def to_dict(self) -> Record:
        shares = ("cosine", "euclidean", "lengths_restored", "angles_widened")
        return {
            "dims": self.dims,
            "neighbors_kept": {name: getattr(self, name) for name in shares},
            "lead": self.lead.to_dict(),
            **{name: part.to_dict() | {"share": self.share(part)} for name, part in self.parts.items()},
        }
