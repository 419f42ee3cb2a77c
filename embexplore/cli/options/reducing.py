"""The options that make a second space from the first: a reduction, fewer bits, or both."""

from dataclasses import dataclass

import click

from embexplore._support.text import listing
from embexplore.cli.options.models import Models
from embexplore.cli.options.parsing import Decorator, NameIn, grouped, is_given, refuse_unused, seed_option
from embexplore.cli.output import note_beside_csv
from embexplore.codecs import CODECS
from embexplore.errors import OptionError
from embexplore.feedback import notice
from embexplore.reduction import DEFAULT_METHOD, METHODS, method_of, no_map_message
from embexplore.reduction.rescaling import RESCALINGS
from embexplore.space import Space
from embexplore.vectors.metrics import RIVALS


@dataclass(frozen=True, eq=False, repr=False)
class Reducing:
    dims: int | None = None
    method: str | None = None
    rescale: str | None = None
    metric: str | None = None  # The one that a method is fitted to keep the neighbours of.
    dtype: str | None = None
    bytes: int | None = None
    seed: int = 0

    def require_map(self) -> None:
        """Refuse a method that cannot carry new vectors now, and not after its long fit."""
        if not (method := method_of(self.method)).has_map:
            raise OptionError(no_map_message(method))

    def note_unused_seed(self) -> None:
        """For commands in which only the method could use it. A loop over methods may well give it to all."""
        if is_given("seed") and not method_of(self.method).uses_seed:
            notice("--seed has no effect, since nothing here is random.")

    def check(self, models: Models, *, by_default: bool) -> None:
        """Refuse options that would go unused. `by_default`, a command reduces even without --dims."""
        if models.against is not None:
            refuse_beside_against()
        if self.dtype is None:
            refuse_unused("bytes", because="without --dtype")
        if self.metric is not None:
            refuse_unused_metric([self.method])
        if self.dims is None and not by_default:
            for name, value in (("method", self.method), ("rescale", self.rescale)):
                if value is not None:
                    raise OptionError(f"{value} describes a reduction: add --dims N.", option=name)

    def reduced(self, space: Space, k: int = 10) -> Space:
        reduced = space.reduce(
            self.dims, self.method, seed=self.seed, rescale=self.rescale, k=k, metric=self.metric
        )
        note_beside_csv([reduced.caveat.text] if reduced.caveat else [])
        return reduced

    def applied_to(self, space: Space, k: int = 10) -> Space:
        """`space` reduced and then rounded, as far as the options ask for either."""
        if any(option is not None for option in (self.dims, self.method, self.rescale)):
            space = self.reduced(space, k)
        return space if self.dtype is None else space.rounded(self.dtype, bytes=self.bytes)


def refuse_beside_against() -> None:
    for name in filter(is_given, ("dims", "method", "rescale", "metric", "dtype", "bytes")):
        raise OptionError("and --against both make the second space: give only one of them.", option=name)


def refuse_unused_metric(methods: list[str | None]) -> None:
    if not any(method_of(method).fits_neighbors for method in methods):
        fitted = listing([name for name, method in METHODS.items() if method.fits_neighbors], "or")
        refuse_unused("metric", because=f"here: it says which neighbours --method {fitted} is to keep")


def two_spaces(models: Models, reducing: Reducing, k: int = 10) -> tuple[Space, Space]:
    """The model, and what to compare it with: by default, its reduction."""
    reducing.check(models, by_default=True)
    space = models.load()
    second = models.load_against() or reducing.applied_to(space, k)
    return space, reducing.reduced(space, k) if second is space else second


def one_or_two_spaces(models: Models, reducing: Reducing, k: int = 10) -> tuple[Space, Space | None]:
    """The model, and a second space only if the options ask for one."""
    reducing.check(models, by_default=False)
    reducing.note_unused_seed()
    space = models.load()
    second = models.load_against() or reducing.applied_to(space, k)
    return space, None if second is space else second


def one_space(models: Models, reducing: Reducing, k: int = 10) -> Space:
    """The model, reduced or rounded if the options say so."""
    reducing.check(models, by_default=False)
    return reducing.applied_to(models.load(), k)


def dims_option(default: str) -> Decorator:
    return click.option("--dims", type=int, metavar="N", help=f"Reduce to N dimensions. Default: {default}.")


def metric_option(description: str) -> Decorator:
    return click.option("--metric", type=click.Choice([metric.name for metric in RIVALS]), help=description)


method_option = click.option(
    "--method", type=NameIn(METHODS), help=f"How to reduce. Default: {DEFAULT_METHOD.name}."
)
rescale_option = click.option(
    "--rescale", type=click.Choice(list(RESCALINGS)), help="Set each word's length after the reduction."
)
fitted_metric_option = metric_option("For a method that is fitted to neighbours: serve this metric alone.")
_STORAGE = (
    click.option("--dtype", type=NameIn(CODECS), help="Round the vectors as a file of this type would."),
    click.option("--bytes", type=int, metavar="N", help="Bytes a word, for a dtype that comes in any size."),
)


def reducing_options(*, by_default: bool, metric: bool = True) -> Decorator:
    """Leave out `metric` where the command has an option of that name of its own."""
    dims = dims_option("50, or half the width if that is less" if by_default else "do not reduce")
    fitted = [fitted_metric_option] if metric else []
    return grouped("reducing", Reducing, dims, method_option, rescale_option, *fitted, *_STORAGE, seed_option)
