from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import click

from embexplore._support.text import quote, some
from embexplore.analysis.near import Neighbors, side_by_side
from embexplore.cli import options as shared
from embexplore.cli.output import emit_blocks, emit_csv, emit_json
from embexplore.errors import UnknownWordError
from embexplore.feedback import notice
from embexplore.queries.expression import OPERATORS
from embexplore.queries.query import QueryLike, unknown_words
from embexplore.space import Space
from embexplore.vectors.metrics import METRICS


@click.command("near")
@click.argument("queries", nargs=-1, metavar="[QUERY]...")
@shared.point_options
@shared.path_option("--query-file", help="One query a line. - is standard input.")
@click.option("--all", "every_word", is_flag=True, help="Ask about every word.")
@click.option(
    "--metric",
    type=click.Choice(list(METRICS), case_sensitive=False),
    multiple=True,
    help="May repeat. Default: cosine.",
)
@shared.k_option
@shared.path_option("--among", help="Search only the words in this file.")
@click.option("--cosmul", is_flag=True, help="Multiply an expression's similarities (3CosMul).")
@shared.reduction_options(by_default=False)
@shared.model_options
@shared.format_option
def command(
    queries: tuple[str, ...], every_word: bool, metric: tuple[str, ...], output_format: str, **options: Any
) -> None:
    """The nearest words to words, expressions or points.

    \b
    Examples:
      embexplore near coffee tea -k 5
      embexplore near "king - man + woman" --metric cosine --metric euclidean
      embexplore near --query-file words.txt --dims 50 --format csv
    """
    points = shared.point_queries(options)
    if every_word == bool(queries or points or options["query_file"]):
        raise click.UsageError("Give either queries (words, --row, --vector, --query-file) or --all.")
    listed = shared.word_list(options["query_file"]) or []
    among = shared.word_list(options["among"])
    space = shared.final_space(options)
    unknown = {text: words for text in listed if (words := unknown_words(space, text))}
    asked: list[QueryLike] = [
        *_rejoined(queries, space),
        *(text for text in listed if text not in unknown),
        *points,
    ]
    metrics = list(dict.fromkeys(metric or ["cosine"]))
    lists = space.near_many(
        None if every_word else asked, options["k"], metric=metrics, among=among, cosmul=options["cosmul"]
    )
    if len(metrics) > 1 and space.rows.has_equal_lengths:
        notice("All vectors have the same length, so the metrics rank a word's neighbours alike.")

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
