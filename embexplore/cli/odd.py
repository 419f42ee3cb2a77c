from typing import Any

import click

from embexplore.analysis.odd import odd
from embexplore.cli import options as shared
from embexplore.cli.output import emit


@click.command("odd")
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@shared.reduction_options(by_default=False)
@shared.against_options
@shared.model_options
@shared.format_option
def command(words: tuple[str, ...], output_format: str, **options: Any) -> None:
    """The odd one out, by each metric.

    \b
    Examples:
      embexplore odd breakfast lunch dinner bicycle
      embexplore odd red green blue piano --dims 10
    """
    space = shared.load_space(options)
    emit(odd(space, words, reduced=shared.second_space_if_asked(space, options)), output_format)
