from collections.abc import Sequence

import click

from embexplore.analysis.compare import Comparison, compare
from embexplore.cli.figures import check_figure, write_figure
from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import (
    Command,
    format_option,
    k_option,
    path_option,
    refuse_unused,
    whole_numbers,
)
from embexplore.cli.options.queries import Points, list_column_option, point_options, word_list
from embexplore.cli.options.reducing import Reducing, reducing_options, two_spaces
from embexplore.cli.output import emit, emit_csv
from embexplore.feedback import notice
from embexplore.queries.expression import OPERATORS
from embexplore.queries.query import QueryLike


@click.command("compare", cls=Command)
@click.argument("query", nargs=-1)
@point_options
@k_option
@path_option("--among", help="Search only the words in this file. An axis is then shown from both ends.")
@list_column_option
@path_option("--plot", help="Also draw the figure, as .png, .svg or .pdf.")
@path_option("--html", help="Also write an interactive page that needs no server. It takes several queries.")
@click.option(
    "--widths",
    metavar="N,N,…",
    callback=whole_numbers,
    help="The widths on the page's slider, beside --dims.",
)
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
    html: str | None,
    widths: tuple[int, ...] | None,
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
      embexplore compare mouse bank "king - man + woman" --html lesson.html
      embexplore compare mouse --dtype binary
      embexplore compare bank -m glove.txt --against word2vec.bin
    """
    if html is None:
        refuse_unused("widths", because="without --html")
        queries = [points.only_query(query)]
    else:
        queries = [*_separate(query), *points.queries()]
        _check_page(html, queries, k, widths)
    if plot is not None and len(queries) > 1:
        raise click.UsageError(f"--plot draws one query, not {len(queries)}: run it once for each.")
    if points.vector is not None:
        reducing.require_map()
    if among is None:
        refuse_unused("list_column", because="without --among")
    reducing.note_unused_seed()
    listed = word_list(among, list_column)
    check_figure(plot)

    spaces = two_spaces(models, reducing, k)
    if html is None:
        comparisons = [compare(*spaces, queries[0], k, among=listed)]
    else:
        from embexplore.explorer.sharing import compare_page

        page = compare_page(*spaces, queries, k, among=listed, widths=widths)
        page.save(html)
        comparisons = page.comparisons
    if plot is not None:
        write_figure(comparisons[0].plot(), plot)
    _emit_all(comparisons, output_format)
    if html is not None:
        notice(f"Wrote {html}.")


def _separate(arguments: Sequence[str]) -> list[str]:
    """Each argument is a query, but the shell splits an unquoted ``king - man + woman`` into five."""
    queries: list[str] = []
    is_open = False  # The last query ends in an operator.
    for argument in arguments:
        is_operator = argument in OPERATORS and not is_open
        if queries and (is_open or is_operator):
            queries[-1] += f" {argument}"
        else:
            queries.append(argument)
        is_open = is_operator
    return queries


def _check_page(path: str, queries: list[QueryLike], k: int, widths: Sequence[int] | None) -> None:
    """Fail before a model is loaded or fitted."""
    from embexplore.explorer.sharing.limits import check_k, check_queries, check_widths
    from embexplore.explorer.sharing.page import check_page_path

    check_queries(queries)
    check_k(k)
    if widths is not None:
        check_widths(widths)
    check_page_path(path)


def _emit_all(comparisons: list[Comparison], output_format: str) -> None:
    if output_format == "csv":  # One table, so every row has the remarks' column if any has.
        rows = [row for comparison in comparisons for row in comparison.rows()]
        has_remarks = any("remarks" in row for row in rows)
        emit_csv(row | {"remarks": row.get("remarks", "")} if has_remarks else row for row in rows)
        return
    for place, comparison in enumerate(comparisons):
        if place and output_format != "json":
            click.echo()
        emit(comparison, output_format)
