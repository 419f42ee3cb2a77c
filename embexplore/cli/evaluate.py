from typing import Any

import click

from embexplore.cli import options as shared
from embexplore.cli.output import emit
from embexplore.survival.evaluate.benchmarks import read_benchmarks
from embexplore.survival.evaluate.evaluation import evaluate_on


@click.command("evaluate")
@shared.path_option("--pairs", multiple=True, help="Two words and a rating on each line. May repeat.")
@shared.path_option("--analogies", multiple=True, help="Four words on each line. May repeat.")
@shared.reduction_options(by_default=False)
@shared.against_options
@shared.model_options
@shared.format_option
def command(pairs: tuple[str, ...], analogies: tuple[str, ...], output_format: str, **options: Any) -> None:
    """Scores on human benchmarks, under both metrics.

    Without files of your own, the benchmarks are WordSim-353, SimLex-999 and the Google analogies, which are
    in English. With --dims or --against, both spaces are scored on the same items.

    \b
    Examples:
      embexplore evaluate --dims 50
      embexplore evaluate -m cbow_s300.txt --pairs pares.csv
      embexplore evaluate --analogies questions.txt --format json
    """
    benchmarks = read_benchmarks(pairs, analogies)  # A mistake in these should not wait for a large model.
    space = shared.load_space(options)
    emit(evaluate_on(benchmarks, space, shared.second_space_if_asked(space, options)), output_format)
