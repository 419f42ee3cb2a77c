from typing import Any

import click

from embexplore.cli import options as shared
from embexplore.cli.output import emit


@click.command("info")
@click.argument("source", required=False, type=click.Path(readable=False))
@shared.reduction_options(by_default=False)
@shared.model_options
@shared.format_option
def command(source: str | None, output_format: str, **options: Any) -> None:
    """What a vector file holds.

    With --dims, also the variance and the length that the reduction keeps. SOURCE is the same as -m.

    \b
    Examples:
      embexplore info glove.6B.300d.txt
      embexplore info --dims 50 --method pca
    """
    emit(shared.final_space(options | {"model": source or options["model"]}).info(), output_format)
