"""Prints the benchmarks' tables in Markdown, as the manual has them."""

from collections.abc import Sequence


def print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for cells in (headings, ["---"] * len(headings), *rows):
        print_row(cells)
    print(flush=True)
