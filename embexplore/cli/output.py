"""Results on standard output, as a table, JSON or CSV."""

import json
import os
import sys
from collections.abc import Iterable

import click

from embexplore._support.text import visible
from embexplore.display import terminal
from embexplore.display.blocks import Block
from embexplore.display.result import Record, Result
from embexplore.feedback import notice


def emit(result: Result, output_format: str) -> None:
    if output_format == "json":
        emit_json(result.to_dict())
    elif output_format == "csv":
        emit_csv(result.rows())
    else:
        emit_blocks(result.blocks())


def note_beside_csv(caveats: Iterable[str]) -> None:
    """CSV has no room for the sentences that must stand beside a result, so there they are notices."""
    context = click.get_current_context(silent=True)
    if context is not None and context.params.get("output_format") == "csv":
        for text in caveats:
            notice(text)


def emit_json(record: Record) -> None:
    sys.stdout.write(json.dumps(record, allow_nan=False) + "\n")


def emit_csv(rows: Iterable[Record]) -> None:
    from embexplore.display.spreadsheet import write_csv

    if sys.stdout.isatty():
        rows = (
            {key: visible(cell) if isinstance(cell, str) else cell for key, cell in r.items()} for r in rows
        )
    write_csv(rows, sys.stdout)


def emit_blocks(blocks: Iterable[Block]) -> None:
    click.echo(terminal.render(blocks, colour=sys.stdout.isatty() and _shows_colour()))


def _shows_colour() -> bool:
    # Windows's old console prints the codes as they are. Its newer terminals announce themselves.
    able = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM"))
    return able and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def emit_listing(
    key: str, rows: list[Record], blocks: Iterable[Block], output_format: str, **facts: object
) -> None:
    """A list that is not a result of the library's. In JSON it stands under `key`, beside `facts`."""
    if output_format == "json":
        emit_json({**facts, key: rows})
    elif output_format == "csv":
        emit_csv(rows)
    else:
        emit_blocks(blocks)
