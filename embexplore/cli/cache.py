from dataclasses import asdict
from pathlib import PurePath

import click

from embexplore._support.text import byte_size, counted
from embexplore.cli.options.parsing import (
    Command,
    format_option,
    refuse_unused,
)
from embexplore.cli.output import emit_listing
from embexplore.display.blocks import Alternatives, Block, Paragraph, Table
from embexplore.loading import cache


@click.command("cache", cls=Command)
@click.argument("action", type=click.Choice(["list", "clear"]), default="list")
@click.option("--downloads", is_flag=True, help="With clear: also remove downloaded models.")
@format_option
def command(action: str, downloads: bool, output_format: str) -> None:
    """What is cached, and clearing it.

    A file is converted once, and later opens are instant. Clearing loses nothing: entries are rebuilt when needed.
    EMBEXPLORE_CACHE moves the folder.

    \b
    Examples:
      embexplore cache
      embexplore cache clear
    """
    if action != "clear":
        refuse_unused("downloads", because="on a listing, which always has them: use it with clear")
    entries = cache.clear(downloads=downloads) if action == "clear" else cache.list_entries()
    folder, total = str(cache.cache_folder()), sum(entry.bytes for entry in entries)
    amount = f"{counted(len(entries), 'model')} ({byte_size(total)})"
    blocks: list[Block] = [
        Paragraph(f"Removed {amount} from {folder}" if action == "clear" else f"{amount} in {folder}")
    ]
    if entries:
        layouts = [
            [_table(entries, [e.source for e in entries])],
            [_table(entries, [PurePath(e.source).name for e in entries])],
        ]
        blocks.append(Alternatives(layouts))
    rows = [
        asdict(e) | {"last_used": e.last_used.isoformat(timespec="seconds"), "path": str(e.path)}
        for e in entries
    ]
    emit_listing("entries", rows, blocks, output_format, folder=folder, bytes=total)


def _table(entries: list[cache.Entry], names: list[str]) -> Table:
    rows = [
        [
            name,
            entry.kind,
            f"{entry.words:,}",
            f"{entry.dims:,}",
            byte_size(entry.bytes),
            f"{entry.last_used:%Y-%m-%d}",
        ]
        for name, entry in zip(names, entries, strict=True)
    ]
    return Table(["source", "kind", "words", "dims", "size", "last used"], rows, "llrrrl")
