from typing import Any

import click

from embexplore.analysis.pair import pair
from embexplore.cli import options as shared
from embexplore.cli.output import emit


@click.command("pair")
@click.argument("a")
@click.argument("b")
@shared.reduction_options(by_default=False)
@shared.against_options
@shared.model_options
@shared.format_option
def command(a: str, b: str, output_format: str, **options: Any) -> None:
    """Every measure between two words.

    Also each one's rank in the other's list, and how much of their squared distance comes from their lengths and
    how much from their angle.

    \b
    Examples:
      embexplore pair cat dog
      embexplore pair cat dog --dims 50
    """
    space = shared.load_space(options)
    emit(pair(space, a, b, reduced=shared.second_space_if_asked(space, options)), output_format)
