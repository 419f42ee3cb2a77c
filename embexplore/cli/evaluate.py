import click

from embexplore.cli.figures import check_figure, write_figure
from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import (
    Command,
    NameIn,
    format_option,
    k_option,
    path_option,
    refuse_unused,
    seed_option,
    whole_numbers,
)
from embexplore.cli.options.reducing import (
    Reducing,
    fitted_metric_option,
    refuse_unused_metric,
    rescale_option,
)
from embexplore.cli.options.sampling import Sampling, sampling_options
from embexplore.cli.output import emit, note_beside_csv
from embexplore.codecs import CODECS
from embexplore.reduction import DEFAULT_METHOD, METHODS
from embexplore.survival.evaluate.benchmarks import read_benchmarks
from embexplore.survival.evaluate.evaluation import evaluate_on
from embexplore.survival.evaluate.lineup import line_up
from embexplore.survival.evaluate.tables import caveat_texts


@click.command("evaluate", cls=Command)
@path_option("--pairs", multiple=True, help="Two words and a rating on each line. May repeat.")
@click.option("--rating-column", metavar="NAME|N", help="The column of ratings, in the files of --pairs.")
@path_option("--analogies", multiple=True, help="Four words on each line. May repeat.")
@click.option(
    "--dims", metavar="N,N,…", callback=whole_numbers, help="Reduce to these widths. Default: do not reduce."
)
@click.option(
    "--method",
    type=NameIn(METHODS),
    multiple=True,
    help=f"How to reduce. May repeat. Default: {DEFAULT_METHOD.name}.",
)
@rescale_option
@fitted_metric_option
@click.option("--dtype", type=NameIn(CODECS), help="Round the vectors as a file of this type would.")
@click.option("--bytes", type=int, metavar="N", help="Bytes a word, for a dtype that comes in any size.")
@k_option
@sampling_options
@seed_option
@two_model_options
@path_option("--plot", help="Also draw neighbours kept beside the scores, as .png, .svg or .pdf.")
@format_option
def command(
    *,
    pairs: tuple[str, ...],
    rating_column: str | None,
    analogies: tuple[str, ...],
    dims: tuple[int, ...] | None,
    method: tuple[str, ...],
    rescale: str | None,
    metric: str | None,
    dtype: str | None,
    bytes: int | None,
    k: int,
    sampling: Sampling,
    seed: int,
    models: Models,
    plot: str | None,
    output_format: str,
) -> None:
    """Scores on human benchmarks, under both metrics.

    Without files of your own, the benchmarks are WordSim-353, SimLex-999 and the Google analogies, which are
    in English. With --dims or --against, every space is scored on the same items, beside the neighbours that it
    keeps. Each score and each difference has a 95% interval.

    \b
    Examples:
      embexplore evaluate --dims 50
      embexplore evaluate --method svd --method whiten --dims 25,50,100 --plot scores.pdf
      embexplore evaluate -m cbow_s300.txt --pairs pares.csv --format latex
    """
    if not pairs:
        refuse_unused("rating_column", because="without --pairs")
    first = Reducing(dims[0] if dims else None, method[0] if method else None, rescale, dtype=dtype)
    first.check(models, by_default=False)
    refuse_unused_metric(list(method))
    if dims is None and dtype is None and models.against is None:
        because = "without a second space: add --dims N or --against"
        refuse_unused("k", "sample", "query_file", "plot", because=because)
        first.note_unused_seed()
    # A mistake in these should not wait for a large model.
    check_figure(plot)
    queries = sampling.words()
    benchmarks = read_benchmarks(pairs, analogies, rating_column=rating_column)

    lineup = line_up(
        models.load(),
        models.load_against(),
        dims=dims,
        method=method or None,
        rescale=rescale,
        metric=metric,
        dtype=dtype,
        bytes=bytes,
        k=k,
        seed=seed,
    )
    result = evaluate_on(benchmarks, lineup, k=k, sample=sampling.sample, queries=queries, seed=seed)
    note_beside_csv(caveat_texts(result))
    emit(result, output_format)
    if plot is not None:
        write_figure(result.plot(), plot)
