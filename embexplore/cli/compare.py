import click

from embexplore.analysis.compare import compare
from embexplore.cli.figures import check_figure, write_figure
from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, format_option, k_option, path_option, refuse_unused
from embexplore.cli.options.queries import Points, list_column_option, point_options, word_list
from embexplore.cli.options.reducing import Reducing, reducing_options, two_spaces
from embexplore.cli.output import emit


@click.command("compare", cls=Command)
@click.argument("query", nargs=-1)
@point_options
@k_option
@path_option("--among", help="Search only the words in this file. An axis is then shown from both ends.")
@list_column_option
@path_option("--plot", help="Also draw the figure, as .png, .svg or .pdf.")
@reducing_options(by_default=True)
@two_model_options
@format_option
def command(
    query: tuple[str, ...],
    points: Points,
    k: int,
    among: str | None,
    list_column: str | None,
    plot: str | None,
    reducing: Reducing,
    models: Models,
    output_format: str,
) -> None:
    """Cosine and Euclidean neighbours, before and after.

    Shows four lists side by side, marks the words that the metrics disagree on and those that the reduction lost
    or brought in, and says why.

    \b
    Examples:
      embexplore compare mouse --plot mouse.png
      embexplore compare "king - man + woman" --dims 20 --method pca
      embexplore compare "she - he" --among jobs.txt
      embexplore compare mouse --dtype binary
      embexplore compare bank -m glove.txt --against word2vec.bin
    """
    asked = points.only_query(query)
    if points.vector is not None:
        reducing.require_map()
    if among is None:
        refuse_unused("list_column", because="without --among")
    reducing.note_unused_seed()
    listed = word_list(among, list_column)
    check_figure(plot)
    comparison = compare(*two_spaces(models, reducing, k), asked, k, among=listed)
    if plot is not None:
        write_figure(comparison.plot(), plot)
    emit(comparison, output_format)
