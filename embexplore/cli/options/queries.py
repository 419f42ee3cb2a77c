"""The options that say what to ask about: one point, a list, or a sample."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import click

from embexplore._support.text import quote
from embexplore.cli.options.parsing import grouped, path_option
from embexplore.errors import OptionError
from embexplore.queries.query import QueryLike


class Points(NamedTuple):
    row: int | None = None
    vector: str | None = None

    def queries(self) -> list[QueryLike]:
        queries: list[QueryLike] = [] if self.row is None else [self.row]
        return queries if self.vector is None else [*queries, parse_vector(self.vector)]

    def only_query(self, words: Sequence[str]) -> QueryLike:
        """The words make one query, so that an expression needs no quotes."""
        queries = [" ".join(words), *self.queries()] if words else self.queries()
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


def word_list(path: str | None, column: str | None) -> list[str] | None:
    if path is None:
        return None
    from embexplore.loading.tables.wordlists import read_word_list

    return read_word_list(path, word_column=column)


point_options = grouped(
    "points",
    Points,
    click.option("--row", type=int, metavar="N", help="Ask about the word in row N, counted from 0."),
    click.option("--vector", metavar="X,Y,…", help="Ask about a point, in the original space's coordinates."),
)
list_column_option = click.option(
    "--list-column",
    metavar="NAME|N",
    help="Where a list of words is a table, the column that has them. 'line' keeps whole lines.",
)
query_vectors_option = path_option(
    "--query-vectors", help="Queries that are not rows of the model: anything that -m opens, at its width."
)
