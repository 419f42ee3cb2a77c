"""How much one page may hold. Each check is quick, and needs no model."""

from collections.abc import Iterable
from itertools import islice
from numbers import Integral

from embexplore._support.checks import whole_number
from embexplore.errors import OptionError, QueryError
from embexplore.explorer.settings import MOST_NEIGHBORS
from embexplore.queries.lookup import refuse_table
from embexplore.queries.query import Query, QueryLike

MOST_QUERIES = 50
MOST_WIDTHS = 20


def check_queries(queries: "QueryLike | Iterable[QueryLike]") -> list[QueryLike]:
    """One word, expression or row number may come without a list."""
    if isinstance(queries, str | int | Integral | Query):
        return [queries]
    refuse_table(queries, option="queries")
    listed: list[QueryLike] = list(islice(queries, MOST_QUERIES + 1))  # type: ignore[arg-type]
    if not listed:
        raise QueryError("A page needs a query: give a word or an expression.")
    if len(listed) > MOST_QUERIES:
        raise QueryError(f"A page holds at most {MOST_QUERIES} queries: share the rest as another page.")
    return listed


def check_k(k: int) -> int:
    return whole_number("k", k, 1, MOST_NEIGHBORS, why="a page's lists hold no more")


def check_widths(widths: int | Iterable[int]) -> list[int]:
    listed = list(islice(widths, MOST_WIDTHS + 1)) if isinstance(widths, Iterable) else [widths]
    if not 1 <= len(listed) <= MOST_WIDTHS:
        raise OptionError(f"takes 1 to {MOST_WIDTHS} widths, as in 10,25,50.", option="widths")
    return [whole_number("widths", dims, 1) for dims in listed]
