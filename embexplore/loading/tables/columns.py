"""How to tell a table's row and column numbers from its data."""

import re

names_row_numbers = re.compile(r"(?i)|#|id|idx|index|row|unnamed: 0").fullmatch


def counts_up(cells: list[str]) -> bool:
    """Whether these go 0, 1, 2 or 1, 2, 3, as the names that pandas and R give to rows and columns do."""
    return any(cells == [str(first + step) for step in range(len(cells))] for first in (0, 1))
