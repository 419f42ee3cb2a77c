import click

from embexplore.analysis.pair import pair
from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, format_option
from embexplore.cli.options.reducing import (
    Reducing,
    one_or_two_spaces,
    reducing_options,
)
from embexplore.cli.output import emit


@click.command("pair", cls=Command)
@click.argument("a")
@click.argument("b")
@reducing_options(by_default=False)
@two_model_options
@format_option
def command(a: str, b: str, reducing: Reducing, models: Models, output_format: str) -> None:
    """Every measure between two words.

    Also each one's rank in the other's list, and how much of their squared distance comes from their lengths and
    how much from their angle.

    \b
    Examples:
      embexplore pair cat dog
      embexplore pair cat dog --dims 50
    """
    space, second = one_or_two_spaces(models, reducing)
    emit(pair(space, a, b, reduced=second), output_format)
