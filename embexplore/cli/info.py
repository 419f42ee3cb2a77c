from dataclasses import replace

import click

from embexplore.cli.options.models import Models, one_model_options
from embexplore.cli.options.parsing import (
    Command,
    format_option,
    refuse_unused,
)
from embexplore.cli.options.reducing import (
    Reducing,
    one_space,
    reducing_options,
)
from embexplore.cli.output import emit


@click.command("info", cls=Command)
@click.argument("source", required=False, type=click.Path(readable=False))
@reducing_options(by_default=False)
@one_model_options
@format_option
def command(source: str | None, reducing: Reducing, models: Models, output_format: str) -> None:
    """What a vector file holds.

    With --dims, also the variance and the length that the reduction keeps. SOURCE is the same as -m.

    \b
    Examples:
      embexplore info glove.6B.300d.txt
      embexplore info --dims 50 --method pca
    """
    if source is not None:
        refuse_unused("model", because="beside SOURCE: name the model once")
        models = replace(models, model=source)
    reducing.note_unused_seed()
    emit(one_space(models, reducing).info(), output_format)
