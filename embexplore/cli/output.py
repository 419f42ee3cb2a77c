"""Results on standard output, as a table, JSON, CSV, LaTeX or Markdown."""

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

FORMATS = ("table", "json", "csv", "latex", "markdown")


def emit(result: Result, output_format: str) -> None:
    if output_format == "json":
        emit_json(result.to_dict())
    elif output_format == "csv":
        emit_csv(result.rows())
    else:
        emit_blocks(result.blocks())


def note_beside_csv(caveats: Iterable[str]) -> None:
    """CSV has no room for the sentences that must stand beside a result, so there they are notices."""
    if _asked_format() == "csv":
        for text in caveats:
            notice(text)


def _asked_format() -> str:
    context = click.get_current_context(silent=True)
    return "table" if context is None else str(context.params.get("output_format", "table"))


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
    """As --format asks: for a paper, or else for the terminal."""
    if _asked_format() == "latex":
        from embexplore.display import latex

        click.echo(latex.render(blocks), nl=False)
    elif _asked_format() == "markdown":
        from embexplore.display import markdown

        click.echo(markdown.render(blocks), nl=False)
    else:
        click.echo(terminal.render(blocks, colour=sys.stdout.isatty() and _shows_colour()))


def emit_command(purpose: str, command: str) -> None:
    """A line to paste into a shell, so it is never wrapped or escaped. In a paper it would be markup."""
    if _asked_format() == "table":
        click.echo(f"\n{purpose}:\n{visible(command)}")
    else:
        notice(f"{purpose}: {visible(command)}")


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
