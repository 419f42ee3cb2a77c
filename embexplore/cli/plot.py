from collections.abc import Callable
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from embexplore._support.text import listing, quote
from embexplore.analysis.plane import SPACES
from embexplore.analysis.word_map import LAYOUTS, known_words
from embexplore.cli import options as shared
from embexplore.cli.study import run_study, study_options
from embexplore.feedback import notice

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
      embexplore plot toy -o toy.pdf
      embexplore plot map --arrow father mother --arrow uncle aunt -o map.svg
    """


def _kind(name: str) -> Callable[[Callable[..., "Figure"]], click.Command]:
    """A subcommand that saves the figure that its function returns."""

    def register(draw: Callable[..., "Figure"]) -> click.Command:
        @wraps(draw)
        def run(output: str, **options: Any) -> None:
            from embexplore.plots.saving import check_figure_path, save_figure

            check_figure_path(output)
            save_figure(draw(**options), output)
            notice(f"Wrote {output}.")

        output = shared.path_option("-o", "--output", required=True, help="A .png, .svg or .pdf file.")
        return command.command(name)(output(run))

    return register


_pair_options = shared.together(
    shared.reduction_options(by_default=True), shared.against_options, shared.model_options
)
_query_options = shared.together(
    click.argument("query", nargs=-1), shared.point_options, shared.k_option, _pair_options
)


def _about_one_query(
    draw: Callable[..., "Figure"], query: tuple[str, ...], options: shared.Options
) -> "Figure":
    asked = shared.one_query(query, options)
    space = shared.load_space(options)
    return draw(space, shared.second_space(space, options), asked, options["k"])


@_kind("plane")
@click.option("--only", type=click.Choice(SPACES), help="Draw that space alone, as a 16:9 slide.")
@_query_options
def _plane(query: tuple[str, ...], only: str | None, **options: Any) -> "Figure":
    """A query's neighbours by angle and by distance.

    Before and after the reduction, each at its true angle and distance to the query.
    """
    from embexplore.plots import plane

    return _about_one_query(partial(plane, only=only), query, options)


@_kind("toy")
@click.option("--points", type=int, default=100, metavar="N", help="How many points. Default: 100.")
@click.option("--vector", metavar="X,Y", help="The query. Default: 2.2,1.5.")
@shared.k_option
@shared.seed_option
def _toy(vector: str | None, **options: Any) -> "Figure":
    """The same idea on random 2-D points.

    The points are spread evenly from (0, 0) to (4, 3).
    """
    from embexplore.plots import toy

    return toy(**options) if vector is None else toy(vector=shared.parse_vector(vector), **options)


@_kind("flow")
@_query_options
def _flow(query: tuple[str, ...], **options: Any) -> "Figure":
    """Each neighbour's rank, from before to after."""
    from embexplore.plots import flow

    return _about_one_query(flow, query, options)


@_kind("survival")
@study_options
def _survival(**options: Any) -> "Figure":
    """What each metric keeps at each width, from a study."""
    return run_study(options).plot()


@_kind("rnx")
@study_options
def _rnx(**options: Any) -> "Figure":
    """What each metric keeps of short and of long lists."""
    from embexplore.plots import rnx

    return rnx(run_study(options | {"measure": ("rnx",)}))


@_kind("shepard")
@_pair_options
def _shepard(**options: Any) -> "Figure":
    """Random pairs' angles and distances, after against before."""
    from embexplore.plots import shepard

    space = shared.load_space(options)
    return shepard(space, shared.second_space(space, options), seed=options["seed"])


@_kind("spectrum")
@shared.model_options
def _spectrum(**options: Any) -> "Figure":
    """How much each principal axis holds."""
    from embexplore.plots import spectrum

    return spectrum(shared.load_space(options))


@_kind("map")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option(
    "--arrow", "arrows", nargs=2, multiple=True, metavar="FROM TO", help="Join two words. May repeat."
)
@shared.path_option("--query-file", help="More words, one a line. '-' is standard input.")
@click.option("--layout", type=click.Choice(LAYOUTS), default="pca", help="How to place them. Default: pca.")
@shared.reduction_options(by_default=False)
@shared.model_options
def _map(
    words: tuple[str, ...], arrows: tuple[tuple[str, str], ...], layout: str, **options: Any
) -> "Figure":
    """Chosen words in two dimensions, with analogy arrows.

    \b
    Examples:
      embexplore plot map cat dog horse car bus train -o map.png
      embexplore plot map --arrow father mother --arrow uncle aunt -o map.png
    """
    from embexplore import plots

    listed = shared.word_list(options["query_file"])
    space = shared.final_space(options)
    known = known_words(space, listed, option="query_file") if listed else []
    return plots.map(space, [*words, *known], arrows=arrows, layout=layout, seed=options["seed"])
