"""What a study found."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from embexplore._support.arrays import Float64, Ids
from embexplore._support.ledger import Inputs
from embexplore.display.blocks import Block, Paragraph, heading
from embexplore.display.result import Record, Result
from embexplore.reduction.method import Caveat
from embexplore.survival.best import Best
from embexplore.survival.causes import Causes
from embexplore.survival.extras import position_bands, rnx_sizes
from embexplore.survival.plan import SHORTENING
from embexplore.survival.prose import detail_paragraphs
from embexplore.survival.statistics import Contest
from embexplore.survival.summary import summary_blocks
from embexplore.survival.tables import measure_tables, study_tables
from embexplore.survival.verdict import verdict_paragraphs

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class StudyRow:
    """One reduction at one width."""

    method: str  # Also "svd+rescale" for the shortening control, "svd+int8", "int8", and "against".
    dims: int
    rescale: str | None
    control: str | None  # "shortening" or "centring" where the row isolates that cause
    dtype: str | None
    bytes_per_word: int | None
    changes_nothing: bool
    seeds: int
    caveat: Caveat | None  # With one, the row has no say in the verdict.
    neighbors_kept: Contest
    pair_correlation: Contest
    lengths_alone: float  # Euclidean pair correlation with the directions shuffled.
    agreement: float  # The share of neighbours that both metrics pick, after.
    # By measure, then by metric: a number, or a list that follows `Study.rnx_sizes` or `Study.position_bands`.
    extras: dict[str, dict[str, Any]]
    by_word: Float64 = field(repr=False)  # (3, query): kept by cosine, kept by distance, agreement

    def to_dict(self) -> Record:
        return {
            "method": self.method,
            "dims": self.dims,
            "rescale": self.rescale,
            "control": self.control,
            "dtype": self.dtype,
            "bytes_per_word": self.bytes_per_word,
            "neighbors_kept": asdict(self.neighbors_kept),
            "pair_correlation": asdict(self.pair_correlation) | {"lengths_alone": self.lengths_alone},
            "agreement": self.agreement,
            **self.extras,
        }


@dataclass(frozen=True, repr=False, eq=False)
class Study(Result):
    name: str
    files: Inputs  # What the models were read from, which a report must not replace.
    against: str | None
    words: int
    dims: int
    k: int
    within: int
    seed: int
    sampling: str  # "random", "all" or "listed"
    queries_are_words: bool  # Otherwise they are new vectors, and `query_words` holds their labels.
    equal_lengths: bool
    tied: float  # The share of original neighbours that tie with a different vector.
    lengths_alone: float  # As in a row, for the original lengths.
    measures: tuple[str, ...]
    results: list[StudyRow]
    best: list[Best]  # For each width and metric.
    causes: list[Causes]  # For the widths at which both controls ran.
    query_words: list[str]
    query_ids: Ids
    agreement_by_word: Float64  # in the original space
    hubness: dict[str, float] | None  # in the original space
    shows_details: bool = False

    @property
    def agreement(self) -> float:
        """The share of neighbours that both metrics pick, in the original space."""
        return float(self.agreement_by_word.mean())

    @property
    def by_method(self) -> dict[str, list[StudyRow]]:
        methods = dict.fromkeys(row.method for row in self.results)
        return {method: [row for row in self.results if row.method == method] for method in methods}

    @property
    def rivals(self) -> list[StudyRow]:
        """The rows that a user could choose between, which the shortening control's are not."""
        return [row for row in self.results if row.control != SHORTENING]

    @property
    def rnx_sizes(self) -> list[int]:
        return rnx_sizes(self.words)

    @property
    def position_bands(self) -> list[range]:
        return position_bands(self.words)

    @property
    def verdict(self) -> str:
        return "\n\n".join(verdict_paragraphs(self))

    def plot(self) -> Figure:
        """The survival curves."""
        from embexplore.plots.survival_figure import study_figure

        return study_figure(self)

    def to_dict(self) -> Record:
        settings = (
            "name",
            "against",
            "words",
            "dims",
            "k",
            "within",
            "seed",
            "sampling",
            "agreement",
            "hubness",
        )
        record: Record = {"verdict": self.verdict, "details": "\n\n".join(detail_paragraphs(self))}
        record |= {name: getattr(self, name) for name in settings}
        record["best"] = [best.to_dict() for best in self.best]
        record["causes"] = [causes.to_dict() for causes in self.causes]
        record |= {"queries": len(self.query_words), "lengths_alone": self.lengths_alone, "tied": self.tied}
        if "rnx" in self.measures:
            record["rnx_sizes"] = self.rnx_sizes
        if "position" in self.measures:
            record["position_bands"] = [[band.start, band.stop] for band in self.position_bands]
        rows = [
            row.to_dict() | ({"caveat": row.caveat._asdict()} if row.caveat else {}) for row in self.results
        ]
        return record | {"rows": rows}

    def rows(self) -> list[Record]:
        labels = {"rnx": self.rnx_sizes, "position": [band.start for band in self.position_bands]}

        def flattened(row: StudyRow) -> Iterator[tuple[str, Any]]:
            for name, value in row.to_dict().items():
                for key, cell in value.items() if isinstance(value, dict) else [("", value)]:
                    column = f"{name}_{key}" if key else name
                    if isinstance(cell, list):
                        yield from zip((f"{column}_{label}" for label in labels[name]), cell, strict=True)
                    else:
                        yield column, cell

        return [dict(flattened(row)) for row in self.results]

    def word_rows(self) -> Iterator[Record]:
        """One row for each reduction and query word."""
        words = list(
            zip(self.query_words, self.query_ids.tolist(), self.agreement_by_word.tolist(), strict=True)
        )
        for result in self.results:
            for (word, row, before), (cosine, euclidean, after) in zip(
                words, result.by_word.T.tolist(), strict=True
            ):
                yield {
                    "word": word,
                    "row": row,
                    "method": result.method,
                    "dims": result.dims,
                    "cosine_kept": cosine,
                    "euclidean_kept": euclidean,
                    "agreement_before": before,
                    "agreement_after": after,
                }

    def details(self) -> Study:
        """The same study, which prints its full prose, pair correlation and the controls."""
        return replace(self, shows_details=True)

    def summary(self, hint: str = "") -> list[Block]:
        """The compact table, with its key. A `hint` ends the key."""
        return summary_blocks(self, hint)

    def tables(self) -> list[Block]:
        """All the figures."""
        return [*study_tables(self), *measure_tables(self)]

    def blocks(self) -> list[Block]:
        headline, answer, *caveats = verdict_paragraphs(self)
        verdict = [heading(headline), Paragraph(answer, joined=True), *map(Paragraph, caveats)]
        if self.shows_details:
            return [*verdict, *map(Paragraph, detail_paragraphs(self)), *self.tables()]
        return [*verdict, *self.summary(hint="--details says more."), *measure_tables(self)]
