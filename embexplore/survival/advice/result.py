"""The answer to "how small can I go?", with the trade-off behind it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embexplore.display.blocks import Block
from embexplore.display.result import Record, Result
from embexplore.feedback import progress
from embexplore.reduction.method import Caveat
from embexplore.space import Space
from embexplore.survival.advice.measuring import Evaluator
from embexplore.survival.advice.recipes import Family, Recipe
from embexplore.survival.advice.text import advice_blocks, summary_of
from embexplore.survival.statistics import Interval
from embexplore.vectors.metrics import Metric

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS_PER_CURVE = 8
_SMALLEST_DRAWN = 0.01  # Of the float32 size, unless the choice is smaller still.


class Target(NamedTuple):
    """Exactly one of these is set."""

    keep: float | None
    size: float | None
    bytes: int | None


@dataclass(frozen=True)
class Option:
    family: Family = field(repr=False)
    recipe: Recipe
    kept: dict[str, Interval]  # by metric, after rounding
    total_bytes: int  # Every word's code, and the codec's tables.
    share: float  # Of the original's float32 bytes.
    meets_target: bool
    caveat: Caveat | None

    def to_dict(self) -> Record:
        record: Record = self.recipe._asdict() | {"total_bytes": self.total_bytes, "size": self.share}
        for metric, kept in self.kept.items():
            record |= {f"{metric}_kept": kept.mean, f"{metric}_low": kept.low}
        return record | {"meets_target": self.meets_target}


@dataclass(frozen=True, repr=False, eq=False)
class Advice(Result):
    target: Target
    options: list[Option]  # Each family's best, and the best of all first.
    judge: Evaluator

    @property
    def choice(self) -> Option | None:
        """None where nothing meets the target."""
        return self.options[0] if self.options[0].meets_target else None

    @cached_property
    def space(self) -> Space | None:
        """The chosen vectors, as they will come back from a file. Save them with the choice's dtype."""
        return None if self.choice is None else Space(self.judge.maker.make(self.choice.recipe))

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """Those that count for the target."""
        return self.judge.maker.options.metrics

    @property
    def summary(self) -> str:
        return summary_of(self)

    def curves(self) -> dict[str, list[Recipe]]:
        """For each family, recipes from small to large, which `judge` has measured. No slow fit is started."""
        maker = self.judge.maker
        smallest = min(_SMALLEST_DRAWN * 4 * maker.space.dims, self.options[0].recipe.bytes_per_word / 2)
        curves = {}
        with progress("Measuring the curves", len(self.options)) as advance:
            for option in self.options:
                recipes = [one for one in option.family.recipes if one.bytes_per_word >= smallest]
                recipes = _spread(list(filter(maker.is_fitted, recipes)))
                curves[option.family.title] = sorted({*recipes, option.recipe}, key=_size_of)
                for recipe in recipes:
                    self.judge.kept(recipe)
                advance(1)
        return curves

    def plot(self) -> Figure:
        """Neighbours kept against bytes, with a curve for each family."""
        from embexplore.plots.size_figure import size_figure

        return size_figure(self)

    def to_dict(self) -> Record:
        record = {
            "summary": self.summary,
            "keep": self.target.keep,
            "size": self.target.size,
            "bytes_per_word": self.target.bytes,
            "metrics": [metric.name for metric in self.metrics],
            "k": self.judge.maker.options.k,
            "within": self.judge.within,
            "judged_on": len(self.judge.queries),
            "choice": None if self.choice is None else self.choice.to_dict(),
            "rows": self.rows(),
        }
        if caveats := [option.caveat for option in self.options if option.caveat]:
            record["caveat"] = caveats[0]._asdict()
        return record

    def rows(self) -> list[Record]:
        return [option.to_dict() | {"chosen": option is self.choice} for option in self.options]

    def blocks(self) -> list[Block]:
        return advice_blocks(self)


def _size_of(recipe: Recipe) -> int:
    return recipe.bytes_per_word


def _spread(recipes: list[Recipe]) -> list[Recipe]:
    """A few of them, at about even steps on a logarithmic scale of size."""
    if not recipes:
        return []
    sizes = list(map(_size_of, recipes))
    wanted = np.geomspace(sizes[0], sizes[-1], _POINTS_PER_CURVE).round()
    return [recipes[place] for place in np.unique(np.searchsorted(sizes, wanted))]
