import click

from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import Command, format_option, path_option, refuse_unused
from embexplore.cli.options.reducing import (
    Reducing,
    one_or_two_spaces,
    reducing_options,
)
from embexplore.cli.output import emit
from embexplore.survival.evaluate.benchmarks import read_benchmarks
from embexplore.survival.evaluate.evaluation import evaluate_on


@click.command("evaluate", cls=Command)
@path_option("--pairs", multiple=True, help="Two words and a rating on each line. May repeat.")
@click.option("--rating-column", metavar="NAME|N", help="The column of ratings, in the files of --pairs.")
@path_option("--analogies", multiple=True, help="Four words on each line. May repeat.")
@reducing_options(by_default=False)
@two_model_options
@format_option
def command(
    pairs: tuple[str, ...],
    rating_column: str | None,
    analogies: tuple[str, ...],
    reducing: Reducing,
    models: Models,
    output_format: str,
) -> None:
    """Scores on human benchmarks, under both metrics.

    Without files of your own, the benchmarks are WordSim-353, SimLex-999 and the Google analogies, which are
    in English. With --dims or --against, both spaces are scored on the same items.

    \b
    Examples:
      embexplore evaluate --dims 50
      embexplore evaluate -m cbow_s300.txt --pairs pares.csv
      embexplore evaluate --analogies questions.txt --format json
    """
    if not pairs:
        refuse_unused("rating_column", because="without --pairs")
    # A mistake in these should not wait for a large model.
    benchmarks = read_benchmarks(pairs, analogies, rating_column=rating_column)
    emit(evaluate_on(benchmarks, *one_or_two_spaces(models, reducing)), output_format)
