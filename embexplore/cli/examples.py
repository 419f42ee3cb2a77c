import click

from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, format_option, k_option
from embexplore.cli.options.reducing import (
    Reducing,
    reducing_options,
    two_spaces,
)
from embexplore.cli.options.sampling import Sampling, sampling_options
from embexplore.cli.output import emit
from embexplore.survival.examples import ORDERS, examples


@click.command("examples", cls=Command)
@click.option("--by", type=click.Choice(list(ORDERS)), default="disagreement", help="Default: disagreement.")
@click.option("--count", type=int, default=10, metavar="N", help="How many words to show. Default: 10.")
@k_option
@sampling_options
@reducing_options(by_default=True)
@two_model_options
@format_option
def command(
    by: str, count: int, k: int, sampling: Sampling, reducing: Reducing, models: Models, output_format: str
) -> None:
    """Words worth looking at, and how unusual they are.

    \b
    Examples:
      embexplore examples --by typical
      embexplore examples --by cosine-wins --sample all --dims 25
    """
    queries = sampling.words()
    if queries is not None:
        reducing.note_unused_seed()
    spaces = two_spaces(models, reducing, k)
    found = examples(
        *spaces, by=by, count=count, k=k, sample=sampling.sample, queries=queries, seed=reducing.seed
    )
    emit(found, output_format)
