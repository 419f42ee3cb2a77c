"""The options that commands share, and the spaces that they describe."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from embexplore._support.text import quote
from embexplore.errors import OptionError
from embexplore.queries.query import QueryLike
from embexplore.reduction import METHODS
from embexplore.reduction.rescaling import RESCALINGS
from embexplore.space import Space, load

Command = TypeVar("Command", bound=Callable[..., Any])
Options = dict[str, Any]

_INPUTS = ("model", "labels", "against", "against_labels", "query_file")


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def path_option(*names: str, metavar: str = "FILE", **settings: Any) -> Callable[[Command], Command]:
    """The type makes shells complete file names. The library checks the file, and has better messages."""
    return click.option(*names, type=click.Path(readable=False), metavar=metavar, **settings)


model_options = together(
    path_option(
        "-m",
        "--model",
        metavar="SOURCE",
        envvar="EMBEXPLORE_MODEL",
        help="A vector file, folder or model name. Default: $EMBEXPLORE_MODEL, or the bundled sample.",
    ),
    path_option("--labels", help="The words, for a matrix that has none."),
    click.option("--limit", type=int, metavar="N", help="Load only the first N words."),
    click.option("--encoding", metavar="NAME", help="The model's text encoding, if not UTF-8."),
    click.option("--center", is_flag=True, help="Subtract the mean vector on loading."),
    click.option("--normalize", is_flag=True, help="Scale each vector to length 1 on loading."),
)
seed_option = click.option("--seed", type=int, default=0, metavar="N", help="For random choices. Default: 0.")
rescale_option = click.option(
    "--rescale", type=click.Choice(list(RESCALINGS)), help="Set each word's length after the reduction."
)
against_options = together(
    path_option("--against", metavar="SOURCE", help="A second model, in the reduction's place."),
    path_option("--against-labels", help="The second model's words, if it has none."),
    click.option("--against-encoding", metavar="NAME", help="The second model's encoding, if not UTF-8."),
)
k_option = click.option("-k", type=int, default=10, metavar="N", help="How many neighbours. Default: 10.")
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    help="Default: table.",
)
point_options = together(
    click.option("--row", type=int, metavar="N", help="Ask about the word in row N, counted from 0."),
    click.option("--vector", metavar="X,Y,…", help="Ask about a point, in the original space's coordinates."),
)


def reduction_options(*, by_default: bool) -> Callable[[Command], Command]:
    default = "50, or half the width if that is less" if by_default else "do not reduce"
    return together(
        click.option("--dims", type=int, metavar="N", help=f"Reduce to N dimensions. Default: {default}."),
        click.option(
            "--method",
            type=click.Choice(list(METHODS), case_sensitive=False),
            help="How to reduce. Default: svd.",
        ),
        rescale_option,
        seed_option,
    )


def load_space(options: Options) -> Space:
    return _load(
        options,
        options["model"],
        labels=options["labels"],
        encoding=options["encoding"],
        limit=options["limit"],
    )


def against_space(options: Options) -> Space | None:
    if options.get("against") is None:
        if options.get("against_labels") is not None:
            raise OptionError(
                "names a second model's words: give that model with --against.", option="against_labels"
            )
        return None
    for name in ("dims", "method", "rescale"):
        if options.get(name) not in (None, ()):
            raise OptionError("and --against both make the second space: give only one of them.", option=name)
    return _load(
        options, options["against"], labels=options["against_labels"], encoding=options["against_encoding"]
    )


def _load(options: Options, source: str | None, **own: Any) -> Space:
    return load(source, normalize=options["normalize"], center=options["center"], **own)


def second_space(space: Space, options: Options) -> Space:
    """What to compare `space` with: the --against model, or else its reduction."""
    if (against := against_space(options)) is not None:
        return against
    return space.reduce(
        options["dims"], options["method"] or "svd", seed=options["seed"], rescale=options["rescale"]
    )


def second_space_if_asked(space: Space, options: Options) -> Space | None:
    if options["dims"] is not None or options.get("against") is not None or options.get("against_labels"):
        return second_space(space, options)
    for name in ("method", "rescale"):
        if options[name] is not None:
            raise OptionError(f"{options[name]} describes a reduction: add --dims N.", option=name)
    return None


def final_space(options: Options) -> Space:
    """The model, reduced if --dims says so."""
    space = load_space(options)
    return second_space_if_asked(space, options) or space


def point_queries(options: Options) -> list[QueryLike]:
    queries: list[QueryLike] = [] if options["row"] is None else [options["row"]]
    return queries if options["vector"] is None else [*queries, parse_vector(options["vector"])]


def one_query(words: Sequence[str], options: Options) -> QueryLike:
    """The words make one query, so that an expression needs no quotes."""
    queries: list[QueryLike] = [*([" ".join(words)] if words else []), *point_queries(options)]
    if len(queries) != 1:
        raise click.UsageError(
            f"Give one query, not {len(queries)}: a word or an expression, --row or --vector."
        )
    return queries[0]


def parse_vector(text: str) -> list[float]:
    """Numbers between commas or spaces, as Python and NumPy print them."""
    numbers = []
    for field in re.split(r"\s*,\s*|\s+", text.strip("[]() \t\r\n").replace("−", "-")):
        try:
            numbers.append(float(field))
        except ValueError:
            message = f"holds {quote(field)}, which is not a number: write it as 0.1,0.2,0.3."
            raise OptionError(message, option="vector") from None
    return numbers


def word_list(path: str | None) -> list[str] | None:
    if path is None:
        return None
    from embexplore.loading.tables.wordlists import read_word_list

    return read_word_list(path)


def check_outputs(options: Options, *, figure: str | None, others: Sequence[str | None] = ()) -> None:
    """Fail on a bad name before the work, and not after it. These files replace others, but never an input."""
    if figure is not None:
        from embexplore.plots.saving import check_figure_path

        check_figure_path(figure)
    inputs = [Path(name).expanduser() for key in _INPUTS if (name := options.get(key))]
    for name in filter(None, others):
        from embexplore._support.atomic import writable_path

        target = writable_path(name, force=True)
        if target.exists() and any(path.exists() and path.samefile(target) for path in inputs):
            raise OptionError(f"{quote(name)} is one of the files being read: write to another name.")
