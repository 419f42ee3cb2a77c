from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from embexplore._support.text import listing, quote
from embexplore.analysis.plane import SPACES
from embexplore.analysis.word_map import LAYOUTS, known_words
from embexplore.cli.figures import check_figure, write_figure
from embexplore.cli.options.models import Models, one_model_options, two_model_options
from embexplore.cli.options.parsing import (
    Command,
    k_option,
    path_option,
    refuse_unused,
    seed_option,
    together,
)
from embexplore.cli.options.queries import (
    Points,
    list_column_option,
    parse_vector,
    point_options,
    word_list,
)
from embexplore.cli.options.reducing import (
    Reducing,
    one_space,
    reducing_options,
    two_spaces,
)
from embexplore.cli.options.sampling import Sampling
from embexplore.cli.options.studying import Studying, study_options
from embexplore.queries.query import QueryLike
from embexplore.space import Space

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Kinds(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # As they are defined: the most useful first.

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            ctx.fail(
                f"{quote(args[0])} is not a kind of figure: start with {listing(list(self.commands), 'or')}."
            )
        return super().resolve_command(ctx, args)


@click.group("plot", cls=_Kinds, subcommand_metavar="KIND [ARGS]...")
def command() -> None:
    """Draw a figure, as PNG, SVG or PDF.

    \b
    Examples:
      embexplore plot plane mouse -o mouse.png
      embexplore plot plane mouse --only before -o slide.png
      embexplore plot map mouse -o senses.png
      embexplore plot toy -o toy.pdf
      embexplore plot map --arrow father mother --arrow uncle aunt -o map.svg
    """


def _kind(name: str) -> Callable[[Callable[..., "Figure"]], click.Command]:
    """A subcommand that saves the figure that its function returns."""

    def register(draw: Callable[..., "Figure"]) -> click.Command:
        @wraps(draw)
        def run(output: str, **arguments: Any) -> None:
            check_figure(output)
            write_figure(draw(**arguments), output)

        output = path_option("-o", "--output", required=True, help="A .png, .svg or .pdf file.")
        return command.command(name, cls=Command)(output(run))

    return register


_pair_options = together(reducing_options(by_default=True), two_model_options)
_query_options = together(click.argument("query", nargs=-1), point_options, k_option, _pair_options)


def _spaces_and_query(
    query: tuple[str, ...], points: Points, k: int, reducing: Reducing, models: Models
) -> tuple[Space, Space, QueryLike]:
    asked = points.only_query(query)
    if points.vector is not None:
        reducing.require_map()
    reducing.note_unused_seed()
    return *two_spaces(models, reducing, k), asked


@_kind("plane")
@click.option("--only", type=click.Choice(SPACES), help="Draw that space alone, as a 16:9 slide.")
@_query_options
def _plane(
    query: tuple[str, ...], only: str | None, points: Points, k: int, reducing: Reducing, models: Models
) -> "Figure":
    """A query's neighbours by angle and by distance.

    Before and after the reduction, each at its true angle and distance to the query.
    """
    from embexplore.plots import plane

    return plane(*_spaces_and_query(query, points, k, reducing, models), k, only=only)


@_kind("toy")
@click.option("--points", type=int, default=100, metavar="N", help="How many points. Default: 100.")
@click.option("--vector", metavar="X,Y", help="The query. Default: 2.2,1.5.")
@k_option
@seed_option
def _toy(points: int, vector: str | None, k: int, seed: int) -> "Figure":
    """The same idea on random 2-D points.

    The points are spread evenly from (0, 0) to (4, 3).
    """
    from embexplore.plots import toy

    if vector is None:
        return toy(points=points, k=k, seed=seed)
    return toy(points=points, k=k, seed=seed, vector=parse_vector(vector))


@_kind("flow")
@_query_options
def _flow(query: tuple[str, ...], points: Points, k: int, reducing: Reducing, models: Models) -> "Figure":
    """Each neighbour's rank, from before to after."""
    from embexplore.plots import flow

    return flow(*_spaces_and_query(query, points, k, reducing, models), k)


@_kind("survival")
@study_options
def _survival(studying: Studying, sampling: Sampling, models: Models) -> "Figure":
    """What each metric keeps at each width, from a study."""
    return studying.run(models, sampling).plot()


@_kind("causes")
@click.option("--controls", is_flag=True, help="A panel for every width at which cosine leads, not for one.")
@study_options
def _causes(controls: bool, studying: Studying, sampling: Sampling, models: Models) -> "Figure":
    """Why angles win under svd, from a study."""
    from embexplore.plots import causes

    # A study of named methods has no controls unless it is asked for them.
    return causes(studying.run(models, sampling, controls=controls or bool(studying.method)))


@_kind("rnx")
@study_options
def _rnx(studying: Studying, sampling: Sampling, models: Models) -> "Figure":
    """What each metric keeps of short and of long lists."""
    from embexplore.plots import rnx

    refuse_unused("within", because="on this figure, which has lists of every length")
    return rnx(studying.run(models, sampling, ["rnx"]))


@_kind("shepard")
@_pair_options
def _shepard(reducing: Reducing, models: Models) -> "Figure":
    """Random pairs' angles and distances, after against before."""
    from embexplore.plots import shepard

    return shepard(*two_spaces(models, reducing), seed=reducing.seed)


@_kind("spectrum")
@one_model_options
def _spectrum(models: Models) -> "Figure":
    """How much each principal axis holds."""
    from embexplore.plots import spectrum

    return spectrum(models.load())


@_kind("map")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option(
    "--arrow", "arrows", nargs=2, multiple=True, metavar="FROM TO", help="Join two words. May repeat."
)
@path_option("--query-file", help="More words, one a line. '-' is standard input.")
@list_column_option
@click.option("--layout", type=click.Choice(LAYOUTS), default="pca", help="How to place them. Default: pca.")
@k_option
@reducing_options(by_default=False)
@two_model_options
def _map(
    words: tuple[str, ...],
    arrows: tuple[tuple[str, str], ...],
    query_file: str | None,
    list_column: str | None,
    layout: str,
    k: int,
    reducing: Reducing,
    models: Models,
) -> "Figure":
    """One word's neighbourhood, or chosen words with analogy arrows.

    One word gives its 30 nearest, with like words together, before and after the reduction: to 50 dimensions, unless
    an option says otherwise. -k and --against are for that figure alone.

    \b
    Examples:
      embexplore plot map mouse -o senses.png
      embexplore plot map cat dog horse car bus train -o map.png
      embexplore plot map --arrow father mother --arrow uncle aunt -o map.png
    """
    from embexplore.plots.map_figure import chosen_words_figure, word_map
    from embexplore.plots.scene import MOST_LABELS

    if query_file is None:
        refuse_unused("list_column", because="without --query-file")
    listed = word_list(query_file, list_column)
    if layout != "tsne":
        reducing.note_unused_seed()
    if len(words) == 1 and not arrows and query_file is None:
        original, reduced = two_spaces(models, reducing, k)
        return word_map(original, words, layout=layout, reduced=reduced, k=k)

    refuse_unused("k", "against", because="on a map of several words: give one word, for its neighbourhood")
    space = one_space(models, reducing)
    known = known_words(space, listed, option="query_file") if listed else []
    # So many typed words that they cannot all be named are a list like any other.
    typed = len(set(words)) if len(set(words)) <= MOST_LABELS else 0
    return chosen_words_figure(
        space, [*words, *known], arrows, layout=layout, seed=reducing.seed, always_named=typed
    )
