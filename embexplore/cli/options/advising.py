"""The options that ask for advice on size."""

from collections.abc import Sequence
from dataclasses import dataclass

import click

from embexplore._support.text import listing, quote
from embexplore.cli.options.parsing import grouped, is_given, k_option, within_option
from embexplore.cli.options.queries import query_vectors_option
from embexplore.cli.options.reducing import Reducing
from embexplore.errors import OptionError
from embexplore.space import Space
from embexplore.survival.advice.result import Advice
from embexplore.survival.advice.shrink import shrink
from embexplore.survival.sampling import DEFAULT_SAMPLE


@dataclass(frozen=True)
class Advising:
    keep: float | None
    size: float | None
    bytes: int | None
    k: int
    within: int | None
    sample: int
    query_vectors: str | None

    def __post_init__(self) -> None:
        if len(targets := [f"--{name}" for name in ("keep", "size", "bytes") if is_given(name)]) > 1:
            raise click.UsageError(f"{listing(targets)} each set a target: give one of them.")

    @property
    def has_target(self) -> bool:
        return any(target is not None for target in (self.keep, self.size, self.bytes))

    def advise(self, space: Space, reducing: Reducing, dtypes: Sequence[str] | None) -> Advice:
        return shrink(
            space,
            keep=self.keep,
            size=self.size,
            bytes=self.bytes,
            dims=reducing.dims,
            method=reducing.method,
            metric=reducing.metric,
            dtype=dtypes,
            rescale=reducing.rescale,
            k=self.k,
            within=self.within,
            sample=self.sample,
            query_vectors=self.query_vectors,
            seed=reducing.seed,
        )


def _share(_context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0.0
    if not 0 < share <= 1:
        raise OptionError(
            f"is {quote(text)}: give a share up to 100%, such as 0.5 or 50%.", option=option.name or ""
        )
    return share


advising_options = grouped(
    "advising",
    Advising,
    click.option(
        "--keep", callback=_share, metavar="SHARE", help="The smallest that keeps this share of neighbours."
    ),
    click.option(
        "--size", callback=_share, metavar="SHARE", help="The best that fits this share of the float32 size."
    ),
    click.option("--bytes", type=int, metavar="N", help="The best that fits N bytes a word."),
    k_option,
    within_option,
    click.option(
        "--sample",
        type=int,
        default=DEFAULT_SAMPLE,
        metavar="N",
        help=f"Queries to search on, and as many to judge on. Default: {DEFAULT_SAMPLE}.",
    ),
    query_vectors_option,
)
