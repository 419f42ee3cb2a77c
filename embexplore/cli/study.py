import io
import re
from typing import Any

import click
from click.core import ParameterSource

from embexplore._support.text import listing, quote
from embexplore.cli import options as shared
from embexplore.cli.output import emit
from embexplore.cli.sampling import sample_options
from embexplore.display.shell import command_line, flags
from embexplore.errors import OptionError
from embexplore.feedback import notice
from embexplore.reduction import METHODS
from embexplore.survival.extras import MEASURES
from embexplore.survival.results import Study
from embexplore.survival.study import study

study_options = shared.together(
    click.option(
        "--method",
        type=click.Choice(list(METHODS), case_sensitive=False),
        multiple=True,
        help="May repeat. Default: svd, pca, random and two controls.",
    ),
    click.option("--dims", metavar="N,N,…", help="The widths. Default: a ladder from 2 to full width."),
    shared.rescale_option,
    shared.k_option,
    click.option(
        "--within",
        type=int,
        metavar="N",
        help="A neighbour is kept if it stays in the N nearest. Default: k.",
    ),
    sample_options,
    click.option(
        "--measure", type=click.Choice([*MEASURES, "all"]), multiple=True, help="Add a measure. May repeat."
    ),
    shared.seed_option,
    shared.against_options,
    shared.model_options,
)


def run_study(options: shared.Options) -> Study:
    dims = None if options["dims"] is None else _widths(options["dims"])
    queries = shared.word_list(options["query_file"])
    return study(
        shared.load_space(options),
        shared.against_space(options),
        dims=dims,
        method=options["method"] or None,
        queries=queries,
        measures=options["measure"],
        **{name: options[name] for name in ("k", "within", "sample", "rescale", "seed")},
    )


def _widths(text: str) -> list[int]:
    fields = re.findall(r"[^,\s]+", text)
    if not all(re.fullmatch(r"-?[0-9]+", field) for field in fields):
        raise OptionError(
            f"is {quote(text)}: give whole numbers between commas, as in 2,10,50.", option="dims"
        )
    return list(map(int, fields))


@click.command("study")
@study_options
@shared.path_option("--plot", help="Also draw the survival curves, as .png, .svg or .pdf.")
@shared.path_option("--html", help="Also write a self-contained report.")
@shared.path_option("--per-word", help="Also write each query word's figures, as CSV.")
@shared.format_option
def command(
    plot: str | None, html: str | None, per_word: str | None, output_format: str, **options: Any
) -> None:
    """Do angles survive reduction better than distances?

    Measures how many of their nearest neighbours words keep, and how well pairs keep their order, under cosine and
    under Euclidean distance. Says which wins where, by how much, and why.

    \b
    Examples:
      embexplore study
      embexplore study -m glove.txt --method svd --dims 25,50,100 --html report.html
      embexplore study -m glove.txt --against umap.csv --measure trustworthiness
    """
    shared.check_outputs(options, figure=plot, others=[html, per_word])
    result = run_study(options)
    emit(result, output_format)
    if plot is not None:
        from embexplore.plots.saving import save_figure

        save_figure(result.plot(), plot)
    if html is not None:
        from embexplore.report import write_report

        write_report(result, html, command=_command_line(options))
    if per_word is not None:
        from embexplore._support.atomic import atomic_file
        from embexplore.display.spreadsheet import write_csv

        with atomic_file(per_word, force=True) as stream:
            text = io.TextIOWrapper(stream, "utf-8", newline="")
            write_csv(result.word_rows(), text)
            text.detach()
    if written := list(filter(None, [plot, html, per_word])):
        notice(f"Wrote {listing(written)}.")


def _command_line(options: shared.Options) -> str:
    """The options that decide the numbers, including a model that came from the environment."""
    context = click.get_current_context()
    names = [option.name for option in context.command.params if option.name in options]
    given = {
        name: options[name]
        for name in names
        if name and context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    return command_line(["study", *flags(**given)])
