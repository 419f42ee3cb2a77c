"""Tools for declaring options, and for making sure that none is ignored."""

import re
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from embexplore._support.text import quote
from embexplore.cli.output import FORMATS
from embexplore.errors import OptionError

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

# It makes shells complete file names. The library checks the file, and has better messages.
# Options share it, since making one sends click looking for translations on the disk.
_PATH = click.Path(readable=False)


class Command(click.Command):
    """Refuses a repeated option that takes one value, where click would keep the last."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if count > 1 and takes_one and not ctx.resilient_parsing:
                ctx.fail(f"{option.opts[-1]} is given {count} times, but takes one value here: give it once.")
        return super().parse_args(ctx, args)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def grouped(argument: str, kind: type[Any], *options: Decorator) -> Decorator:
    """Declare `options`, and pass their values as `argument`: one `kind`, whose fields have their names."""

    def gather(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def run(**values: Any) -> Any:
            declared = click.command()(together(*options)(lambda: None)).params
            group = kind(**{str(option.name): values.pop(str(option.name)) for option in declared})
            return command(**values, **{argument: group})

        return run

    return together(*options, gather)


def is_given(name: str) -> bool:
    """Whether the user typed this option, even with its default value."""
    context = click.get_current_context(silent=True)
    return context is not None and context.get_parameter_source(name) is ParameterSource.COMMANDLINE


def refuse_unused(*names: str, because: str) -> None:
    """Stop if the user typed one of these options, which would have no effect."""
    for name in filter(is_given, names):
        raise OptionError(f"has no effect {because}.", option=name)


def path_option(*names: str, metavar: str = "FILE", **settings: Any) -> Decorator:
    return click.option(*names, type=_PATH, metavar=metavar, **settings)


class NameIn(click.Choice[str]):
    """A name from a registry, as that is when the command runs."""

    def __init__(self, registry: dict[str, Any]) -> None:
        self._registry = registry
        self.case_sensitive = False

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self._registry)


def whole_numbers(
    _context: click.Context, option: click.Parameter, text: str | None
) -> tuple[int, ...] | None:
    if text is None:
        return None
    parts = re.findall(r"[^,\s]+", text)
    if not all(re.fullmatch(r"-?[0-9]+", part) for part in parts):
        raise OptionError(
            f"is {quote(text)}: give whole numbers between commas, as in 2,10,50.", option=option.name or ""
        )
    return tuple(map(int, parts))


k_option = click.option("-k", type=int, default=10, metavar="N", help="How many neighbours. Default: 10.")
seed_option = click.option("--seed", type=int, default=0, metavar="N", help="For random choices. Default: 0.")
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(FORMATS),
    default="table",
    help="Default: table.",
)
within_option = click.option(
    "--within", type=int, metavar="N", help="A neighbour is kept if it stays in the N nearest. Default: k."
)
