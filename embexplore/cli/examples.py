from dataclasses import replace

import click

from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, format_option, is_given, k_option
from embexplore.cli.options.reducing import (
    Reducing,
    reducing_options,
    two_spaces,
)
from embexplore.cli.options.sampling import Sampling, sampling_options
from embexplore.cli.output import emit
from embexplore.errors import OptionError
from embexplore.reduction import method_of
from embexplore.survival.examples import CHANGED, ORDERS, examples
from embexplore.vectors.metrics import RIVALS


@click.command("examples", cls=Command)
@click.option("--by", type=click.Choice(list(ORDERS)), default="disagreement", help="Default: disagreement.")
@click.option("--count", type=int, default=10, metavar="N", help="How many words to show. Default: 10.")
@k_option
@sampling_options
@reducing_options(by_default=True, metric=False)
@click.option(
    "--metric",
    "metric_name",  # Not the reduction's own option, which --against would refuse.
    type=click.Choice([metric.name for metric in RIVALS]),
    help="The one that --by changed ranks by (default: cosine), and that a method is fitted to keep.",
)
@two_model_options
@format_option
def command(
    by: str,
    count: int,
    k: int,
    sampling: Sampling,
    reducing: Reducing,
    metric_name: str | None,
    models: Models,
    output_format: str,
) -> None:
    """Words worth looking at, and how unusual they are.

    --by changed ranks every word, and not a sample, by how much its neighbours differ between the two spaces.

    \b
    Examples:
      embexplore examples --by typical
      embexplore examples --by cosine-wins --sample all --dims 25
      embexplore examples --by changed -m 1990.vec --against 2020.vec
    """
    queries = sampling.words()
    sample = sampling.sample if is_given("sample") else None
    if queries is not None or (by == CHANGED and sample is None):
        reducing.note_unused_seed()
    if method_of(reducing.method).fits_neighbors:
        reducing = replace(reducing, metric=metric_name)
    elif metric_name is not None and by != CHANGED:
        raise OptionError(
            "has no effect here: it is for --by changed, or a method that is fitted to neighbours.",
            option="metric",
        )
    found = examples(
        *two_spaces(models, reducing, k),
        by=by,
        count=count,
        k=k,
        metric=metric_name if by == CHANGED else None,
        sample=sample,
        queries=queries,
        seed=reducing.seed,
    )
    emit(found, output_format)
