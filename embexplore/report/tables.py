"""A result's blocks as the report's HTML. Each table is laid out for a wide page and for a phone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from markupsafe import Markup

from embexplore.display import markup
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Table, spans_of

# The characters of a table that fit across a printed page and across a phone, with a gap of 2 after each column.
_WIDE, _NARROW = 92, 46


def blocks_html(blocks: Iterable[Block]) -> Markup:
    """The page's style sheet shows either the "wide" or the "narrow" version of a table."""
    parts = []
    for block in blocks:
        if isinstance(block, Paragraph):
            parts.append(_html([block]))
            continue
        options = block.options if isinstance(block, Alternatives) else [[block]]
        wide, narrow = fitted(options, _WIDE), fitted(options, _NARROW)
        if wide == narrow:
            parts.append(_tables("any", wide))
        else:
            parts += [_tables("wide", wide), _tables("narrow", narrow)]
    return Markup("\n").join(parts)


def _html(blocks: Iterable[Block]) -> Markup:
    return Markup(markup.render(blocks))  # The renderer escapes every word.


def _tables(screen: str, tables: Sequence[Table]) -> Markup:
    return Markup('<div class="tables {}">{}</div>').format(screen, _html(tables))


def fitted(options: Sequence[Sequence[Table]], room: int) -> list[Table]:
    """The first of the options that fits in `room` characters, or else the last one in parts."""
    for tables in options:
        if all(sum(_column_widths(table)) <= room for table in tables):
            return list(tables)
    return [part for table in options[-1] for part in _split(table, room)]


def _split(table: Table, room: int) -> list[Table]:
    """Each part repeats the columns that name the rows. Columns under one heading stay together."""
    widths, names = _column_widths(table), range(_naming_columns(table))
    parts = [[*names]]
    for columns in _inseparable_columns(table, len(names)):
        is_full = sum(widths[column] for column in (*parts[-1], *columns)) > room
        if is_full and len(parts[-1]) > len(names):
            parts.append([*names])
        parts[-1] += columns
    return [_with_columns(table, columns) for columns in parts]


def _naming_columns(table: Table) -> int:
    """How many of the first columns it takes to tell apart the rows between two headings."""
    sections = [list(rows) for _, rows in groupby(table.rows, len)]
    for count in range(1, len(table.align)):
        if all(len({repr(row[:count]) for row in rows}) == len(rows) for rows in sections):
            return count
    return 1


def _length(line: Line) -> int:
    return sum(len(span.text) for span in spans_of(line))


def _column_widths(table: Table) -> list[int]:
    rows = [row for row in (table.headers, *table.rows) if len(row) == len(table.align)]
    widths = [max(map(_length, cells)) + 2 for cells in zip(*rows, strict=True)]
    # A heading over several columns may be wider than they are together.
    for headings in table.groups:
        for title, columns in _covered(headings):
            widths[columns[-1]] += max(0, _length(title) + 2 - sum(widths[column] for column in columns))
    return widths


def _covered(headings: Sequence[tuple[Line, int]]) -> Iterator[tuple[Line, range]]:
    """Each heading, with the columns under it."""
    for (title, count), end in zip(headings, accumulate(count for _, count in headings), strict=True):
        yield title, range(end - count, end)


def _inseparable_columns(table: Table, first: int) -> list[list[int]]:
    """The columns from `first` on: those under each of the lowest headings, or else one by one."""
    headings = table.groups[-1] if table.groups else [("", len(table.align))]
    runs: list[list[int]] = []
    for title, covered in _covered(headings):
        columns = [column for column in covered if column >= first]
        runs += [columns] if _length(title) else [[column] for column in columns]
    return [columns for columns in runs if columns]


def _with_columns(table: Table, columns: Sequence[int]) -> Table:
    def chosen(row: Sequence[Line]) -> Sequence[Line]:
        is_whole_row = len(row) == len(table.align)  # Otherwise it is a heading across the table.
        return [row[column] for column in columns] if is_whole_row else row

    def over_chosen(headings: Sequence[tuple[Line, int]]) -> list[tuple[Line, int]]:
        counted = [(title, len(set(covered) & set(columns))) for title, covered in _covered(headings)]
        return [(title, count) for title, count in counted if count]

    return table._replace(
        headers=chosen(table.headers),
        rows=[chosen(row) for row in table.rows],
        align="".join(table.align[column] for column in columns),
        groups=[over_chosen(headings) for headings in table.groups],
    )
