"""What a space holds."""

from dataclasses import asdict, dataclass

import numpy as np

from embexplore._support.arrays import Float64
from embexplore._support.text import byte_size, quote
from embexplore.display.blocks import Block, Line, Paragraph, Span, Table, footnote, heading, number
from embexplore.display.result import Record, Result
from embexplore.queries.remarks import Remark, remark_blocks, remark_records, remarks_on
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import lengths_of


@dataclass(frozen=True, repr=False)
class Info(Result):
    name: str
    format: str
    words: int
    dims: int
    aliases: int
    subwords: bool
    token_table: bool
    zero_vectors: int
    shortest: float
    median_length: float
    longest: float
    mean_vector_length: float
    equal_lengths: bool
    reduction: str | None
    variance_kept: float | None
    length_kept: float | None
    first_words: list[str]
    notes: list[str]
    remarks: list[Remark]

    def to_dict(self) -> Record:
        return asdict(self) | {"remarks": remark_records(self.remarks)}

    def rows(self) -> list[Record]:
        return [{name: value for name, value in asdict(self).items() if not isinstance(value, list)}]

    def blocks(self) -> list[Block]:
        lengths = (
            f"{number(self.shortest, 2)} to {number(self.longest, 2)}, median {number(self.median_length, 2)}"
        )
        facts = {
            "format": self.format,
            "words": f"{self.words:,}",
            "dimensions": f"{self.dims:,}",
            "size as float32": byte_size(self.words * self.dims * 4),
        }
        if self.aliases:
            facts["aliases"] = f"{self.aliases:,} more keys share these rows"
        if self.subwords:
            facts["subwords"] = "unknown words get vectors from their n-grams"
        if self.token_table:
            facts["tokens"] = "a typed word finds its whole-word token"
        if self.zero_vectors:
            facts["zero vectors"] = f"{self.zero_vectors:,}"
        facts["lengths"] = lengths
        facts["mean vector"] = f"{number(self.mean_vector_length, 2)} from the origin"
        if self.reduction:
            facts["reduction"] = self.reduction
            facts["variance kept"] = f"{self.variance_kept:.1%}"
            facts["length kept"] = f"{self.length_kept:.1%} for the average word"
        rows: list[list[Line]] = [[Span(label, "faint"), fact] for label, fact in facts.items()]
        blocks: list[Block] = [heading(self.name), Table([], rows, "ll")]
        blocks.append(Paragraph([Span("First words: ", "faint"), ", ".join(map(quote, self.first_words))]))
        if self.equal_lengths:
            blocks.append(
                Paragraph(
                    "All vectors have about the same length, so cosine and distance rank them alike, "
                    "apart from near ties."
                )
            )
        return blocks + remark_blocks(self.remarks) + [footnote(note) for note in self.notes]


def describe(space: BaseSpace) -> Info:
    rows, reduction = space.rows, space.reduction
    return Info(
        name=space.name,
        format=space.model.format,
        words=len(space),
        dims=space.dims,
        aliases=space.vocabulary.alias_count,
        subwords=space.subwords is not None,
        token_table=space.vocabulary.token_scheme is not None,
        zero_vectors=len(rows.zero_ids),
        shortest=rows.length_range[0],
        median_length=_median(rows.lengths),
        longest=rows.length_range[1],
        mean_vector_length=float(lengths_of(rows.mean)),
        equal_lengths=rows.has_equal_lengths,
        reduction=str(reduction) if reduction else None,
        variance_kept=reduction.variance_kept if reduction else None,
        length_kept=reduction.length_kept if reduction else None,
        first_words=space.vocabulary[:8],
        notes=list(space.model.notes),
        remarks=list(remarks_on([], space)),
    )


def _median(values: Float64) -> float:
    """``np.median`` imports masked arrays, which takes a tenth of this command's time."""
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].mean())
