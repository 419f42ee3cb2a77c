import click

from embexplore.analysis.odd import odd
from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, format_option
from embexplore.cli.options.reducing import (
    Reducing,
    one_or_two_spaces,
    reducing_options,
)
from embexplore.cli.output import emit


@click.command("odd", cls=Command)
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@reducing_options(by_default=False)
@two_model_options
@format_option
def command(words: tuple[str, ...], reducing: Reducing, models: Models, output_format: str) -> None:
    """The odd one out, by each metric.

    \b
    Examples:
      embexplore odd breakfast lunch dinner bicycle
      embexplore odd red green blue piano --dims 10
    """
    space, second = one_or_two_spaces(models, reducing)
    emit(odd(space, words, reduced=second), output_format)
