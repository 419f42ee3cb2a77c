from typing import Any

import click

from embexplore.cli import options as shared
from embexplore.cli.output import emit
from embexplore.cli.sampling import sample_options
from embexplore.survival.examples import ORDERS, examples


@click.command("examples")
@click.option("--by", type=click.Choice(list(ORDERS)), default="disagreement", help="Default: disagreement.")
@click.option("--count", type=int, default=10, metavar="N", help="How many words to show. Default: 10.")
@shared.k_option
@sample_options
@shared.reduction_options(by_default=True)
@shared.against_options
@shared.model_options
@shared.format_option
def command(output_format: str, **options: Any) -> None:
    """Words worth looking at, and how unusual they are.

    \b
    Examples:
      embexplore examples --by typical
      embexplore examples --by cosine-wins --sample all --dims 25
    """
    queries = shared.word_list(options["query_file"])
    space = shared.load_space(options)
    settings = {name: options[name] for name in ("by", "count", "k", "sample", "seed")}
    emit(examples(space, shared.second_space(space, options), queries=queries, **settings), output_format)
