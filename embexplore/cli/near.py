from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import click

from embexplore._support.text import quote, some
from embexplore.analysis.neighbors import Neighbors, side_by_side
from embexplore.cli.options.models import Models, one_model_options
from embexplore.cli.options.parsing import (
    Command,
    format_option,
    k_option,
    path_option,
    refuse_unused,
)
from embexplore.cli.options.queries import (
    Points,
    list_column_option,
    point_options,
    query_vectors_option,
    word_list,
)
from embexplore.cli.options.reducing import (
    Reducing,
    one_space,
    reducing_options,
)
from embexplore.cli.output import emit_blocks, emit_csv, emit_json
from embexplore.errors import UnknownWordError
from embexplore.feedback import notice
from embexplore.queries.expression import OPERATORS
from embexplore.queries.query import QueryLike, unknown_words
from embexplore.reduction import method_of
from embexplore.space import Space
from embexplore.vectors.metrics import METRICS, RIVALS


@click.command("near", cls=Command)
@click.argument("queries", nargs=-1, metavar="[QUERY]...")
@point_options
@path_option("--query-file", help="One query a line. - is standard input.")
@query_vectors_option
@click.option("--all", "every_word", is_flag=True, help="Ask about every word.")
@click.option(
    "--metric",
    "metrics",
    type=click.Choice(list(METRICS), case_sensitive=False),
    multiple=True,
    help="May repeat. Default: cosine.",
)
@k_option
@path_option("--among", help="Search only the words in this file.")
@list_column_option
@click.option("--cosmul", is_flag=True, help="Multiply an expression's similarities (3CosMul).")
@reducing_options(by_default=False, metric=False)
@one_model_options
@format_option
def command(
    queries: tuple[str, ...],
    points: Points,
    query_file: str | None,
    query_vectors: str | None,
    every_word: bool,
    metrics: tuple[str, ...],
    k: int,
    among: str | None,
    list_column: str | None,
    cosmul: bool,
    reducing: Reducing,
    models: Models,
    output_format: str,
) -> None:
    """The nearest words to words, expressions or points.

    \b
    Examples:
      embexplore near coffee tea -k 5
      embexplore near "king - man + woman" --metric cosine --metric euclidean
      embexplore near --query-file words.txt --dims 50 --format csv
    """
    has_queries = bool(queries or points.queries() or query_file)
    if [has_queries, query_vectors is not None, every_word].count(True) != 1:
        raise click.UsageError(
            "Give either queries (words, --row, --vector, --query-file), or --query-vectors, or --all."
        )
    if points.vector is not None or query_vectors is not None:
        reducing.require_map()
    if query_file is None and among is None:
        refuse_unused("list_column", because="without --query-file or --among")
    reducing.note_unused_seed()
    listed, allowed = word_list(query_file, list_column) or [], word_list(among, list_column)
    space = one_space(models, _fitted_for(reducing, metrics), k)
    unknown = {text: words for text in listed if (words := unknown_words(space, text))}
    asked: list[QueryLike] = [
        *_rejoined(queries, space),
        *(text for text in listed if text not in unknown),
        *points.queries(),
    ]
    metrics = tuple(dict.fromkeys(metrics or ["cosine"]))
    lists = space.near_many(
        asked if has_queries else None,
        k,
        metric=metrics,
        among=allowed,
        cosmul=cosmul,
        query_vectors=query_vectors,
    )
    if len(metrics) > 1 and space.rows.has_equal_lengths:
        notice(
            "All vectors have about the same length, so the metrics rank a word's neighbours alike, "
            "apart from near ties."
        )

    if output_format == "json":
        for one in lists:
            emit_json(one.to_dict())
    elif output_format == "csv":
        emit_csv(row for one in lists for row in one.rows())
    else:
        _emit_tables(lists, len(metrics))
    if missing := [quote(word) for word in dict.fromkeys(chain.from_iterable(unknown.values()))]:
        raise UnknownWordError(
            f"No answer for {some(missing, 5)}, which {space.name} lacks: correct or drop those lines."
        )


def _fitted_for(reducing: Reducing, metrics: Sequence[str]) -> Reducing:
    """A method that is fitted to neighbours serves one metric where that is the only one asked for."""
    rivals = [metric.name for metric in RIVALS]
    if method_of(reducing.method).fits_neighbors and len(set(metrics)) == 1 and metrics[0] in rivals:
        return replace(reducing, metric=metrics[0])
    return reducing


def _rejoined(words: Sequence[str], space: Space) -> Sequence[str]:
    """The shell splits an unquoted ``king - man + woman`` into five."""
    operators = words[1::2]
    if len(words) % 2 == 0 or not operators or not all(word in OPERATORS for word in operators):
        return words
    if all(word in space for word in operators):
        notice("Reading the arguments as one expression. To ask about an operator as a word, put it first.")
    return [" ".join(words)]


def _emit_tables(lists: Iterator[Neighbors], metric_count: int) -> None:
    for index, one_query in enumerate(zip(*[lists] * metric_count, strict=True)):
        if index:
            click.echo()
        emit_blocks(side_by_side(one_query))
