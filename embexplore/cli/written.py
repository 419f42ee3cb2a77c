"""What `reduce` wrote."""

from dataclasses import asdict, dataclass
from pathlib import Path

from embexplore._support.text import byte_size, counted, listing
from embexplore.display.blocks import Block, Paragraph
from embexplore.display.result import Record, Result
from embexplore.reduction.method import Caveat
from embexplore.space import Space


@dataclass(frozen=True, repr=False)
class Written(Result):
    files: list[str]
    bytes: int  # of all the files
    words: int
    dims: int
    dtype: str
    method: str | None
    variance_kept: float | None
    length_kept: float | None
    caveat: Caveat | None

    @classmethod
    def of(cls, space: Space, dtype: str, files: list[Path], caveat: Caveat | None) -> "Written":
        reduction = space.reduction
        return cls(
            files=[str(path) for path in files],
            bytes=sum(path.stat().st_size for path in files),
            words=len(space),
            dims=space.dims,
            dtype=dtype,
            method=reduction.method.name if reduction else None,
            variance_kept=reduction.variance_kept if reduction else None,
            length_kept=reduction.length_kept if reduction else None,
            caveat=caveat,
        )

    def to_dict(self) -> Record:
        record = asdict(self)
        del record["caveat"]
        return record if self.caveat is None else record | {"caveat": self.caveat._asdict()}

    def rows(self) -> list[Record]:
        caveat = {} if self.caveat is None else {"caveat": self.caveat.text}
        return [self.to_dict() | {"files": " ".join(self.files)} | caveat]

    def blocks(self) -> list[Block]:
        text = (
            f"Wrote {listing(self.files)} ({byte_size(self.bytes)}): "
            f"{counted(self.words, 'word')}, {counted(self.dims, 'dimension')}, {self.dtype}."
        )
        if self.caveat is not None:
            text += f" {self.caveat.text}"
        elif self.method is not None:
            text += f" {self.method} kept {self.variance_kept:.0%} of the variance,"
            text += f" {self.length_kept:.0%} of the length."
        return [Paragraph(text)]
