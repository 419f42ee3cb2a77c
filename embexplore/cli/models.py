from dataclasses import asdict

import click

from embexplore._support.text import byte_size
from embexplore.cli.options.parsing import (
    Command,
    format_option,
)
from embexplore.cli.output import emit_listing
from embexplore.display.blocks import Alternatives, Line, Table, footnote
from embexplore.loading.sources.catalog import named_models


@click.command("models", cls=Command)
@format_option
def command(output_format: str) -> None:
    """The vector sets that -m can fetch by name.

    \b
    Example:
      embexplore compare mouse -m glove-wiki-gigaword-100
    """
    models = named_models()
    headers: list[Line] = ["name", "words", "dims", "download", "here", "trained on"]
    rows = [
        [
            m.name,
            f"{m.words:,}",
            f"{m.dims}",
            byte_size(m.download_bytes),
            "yes" if m.downloaded else "no",
            m.description,
        ]
        for m in models
    ]
    tables = [[Table(headers[:count], [row[:count] for row in rows], "lrrrll"[:count])] for count in (6, 5)]
    others = (
        "From gensim-data. -m also takes an installed spaCy model's name, and hf:owner/name for Hugging Face."
    )
    emit_listing(
        "models", [asdict(model) for model in models], [Alternatives(tables), footnote(others)], output_format
    )
