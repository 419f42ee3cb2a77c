"""The answer to "how small can I go?", with the trade-off behind it."""

from dataclasses import dataclass
from typing import NamedTuple

from embexplore._support.text import counted, listing
from embexplore.codecs import codec_named
from embexplore.display.blocks import Block, Line, Paragraph, Span, Table, footnote, heading
from embexplore.display.result import Record, Result
from embexplore.space import Space
from embexplore.survival.statistics import Interval
from embexplore.vectors.metrics import METRICS, RIVALS


class Recipe(NamedTuple):
    dims: int
    method: str | None  # None keeps every dimension as it is.
    dtype: str

    @property
    def bytes_per_word(self) -> int:
        return codec_named(self.dtype).sizes(self.dims)[0]

    def __str__(self) -> str:
        shape = (
            f"{self.method} to {counted(self.dims, 'dimension')}"
            if self.method
            else f"all {self.dims:,} dimensions"
        )
        return f"{shape} in {self.dtype}"


@dataclass(frozen=True)
class Option:
    recipe: Recipe
    kept: dict[str, Interval]  # by metric, after rounding
    meets_target: bool

    def to_dict(self) -> Record:
        record: Record = self.recipe._asdict() | {"bytes_per_word": self.recipe.bytes_per_word}
        for metric, kept in self.kept.items():
            record |= {f"{metric}_kept": kept.mean, f"{metric}_low": kept.low}
        return record | {"meets_target": self.meets_target}


@dataclass(frozen=True, repr=False)
class Advice(Result):
    keep: float | None
    size: float | None
    metrics: list[str]
    dtypes: list[str]  # Those that `choice` could have.
    k: int
    judged_on: int
    words: int
    dims: int
    options: list[Option]  # best first
    choice: Option | None
    space: Space | None  # The choice, not yet rounded: save it with the choice's dtype.

    @property
    def summary(self) -> str:
        under = "both metrics" if len(self.metrics) > 1 else METRICS[self.metrics[0]].title
        stored = listing(self.dtypes, "or")
        if self.keep is None:
            goal = f"{100 * (self.size or 0):g}% of the size"
            return (
                f"The best that fits {goal}: {self.choice.recipe}."
                if self.choice
                else f"Nothing in {stored} fits {goal}."
            )
        goal = f"{100 * self.keep:g}% of neighbours under {under}"
        if self.choice is None:
            return f"Nothing smaller in {stored} can be shown to keep {goal}."
        return f"To keep {goal}: {self.choice.recipe}, {self._share(self.choice):.0%} of the size."

    def to_dict(self) -> Record:
        settings = {name: getattr(self, name) for name in ("keep", "size", "metrics", "k", "judged_on")}
        return {
            "summary": self.summary,
            **settings,
            "choice": self.choice and self.choice.to_dict(),
            "rows": self.rows(),
        }

    def rows(self) -> list[Record]:
        return [option.to_dict() | {"chosen": option is self.choice} for option in self.options]

    def blocks(self) -> list[Block]:
        headers: list[Line] = ["dtype", "method", "dims", "bytes/word", "size"]
        headers += [*(Span(metric.title, metric.name) for metric in RIVALS), ""]
        groups: list[tuple[Line, int]] = [("", 5), ("Neighbours kept, %", 2), ("", 1)]
        blocks: list[Block] = [
            heading(self.summary),
            Table(headers, list(map(self._cells, self.options)), "llrrrrrl", [groups]),
        ]
        best = self.options[0]
        keeps_more = self.choice is None or self._worst(best) > self._worst(self.choice)
        if best.meets_target and best is not self.choice and (self.keep is not None or keeps_more):
            gain = "keeps more" if self.keep is None else f"does it in {self._share(best):.0%} of the size"
            blocks.append(
                Paragraph(
                    f"Another precision does better: {best.recipe} {gain}. Ask for it with --dtype {best.recipe.dtype}"
                    + (" and an .npz or .safetensors file." if best.recipe.dtype != "float32" else ".")
                )
            )
        method = (
            f"Each word's {self.k:,} nearest among all {self.words:,}, after rounding, for {self.judged_on:,} words "
            "that the search did not use. ± is a 95% interval"
        )
        return [
            *blocks,
            footnote(
                f"{method}." if self.keep is None else f"{method}, whose lower end must meet the target."
            ),
        ]

    def _worst(self, option: Option) -> float:
        return min(option.kept[metric].mean for metric in self.metrics)

    def _share(self, option: Option) -> float:
        return option.recipe.bytes_per_word / (4 * self.dims)

    def _cells(self, option: Option) -> list[Line]:
        dims, method, dtype = option.recipe
        kept = [f"{100 * mean:.1f}±{100 * margin:.1f}" for mean, margin in option.kept.values()]
        shortfall = "too few" if self._worst(option) < (self.keep or 0) else "unproven"
        mark = (
            Span("chosen", "strong")
            if option is self.choice
            else Span("" if option.meets_target else shortfall, "faint")
        )
        return [
            dtype,
            method or "none",
            f"{dims:,}",
            f"{option.recipe.bytes_per_word:,}",
            f"{self._share(option):.0%}",
            *kept,
            mark,
        ]
